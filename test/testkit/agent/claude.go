package agent

import (
	"fmt"
	"slices"
)

// claude speaks the Messages API to Claude Code.
type claude struct{}

func (claude) path() string { return "/v1/messages" }

// The tools are allowed by name, since bypass mode refuses to run as root.
func (claude) command(a *Agent, prompt, session string) []string {
	argv := []string{"claude", "--allowedTools", "Bash,Monitor,Read,Write,Edit,NotebookEdit,Agent,Skill,mcp__belay",
		"-p", "--output-format", "stream-json", "--verbose"}
	if session != "" {
		argv = append(argv, "--resume", session)
	}
	last := []string{"--", prompt}
	if a.Dialog != nil {
		last = []string{"--input-format", "stream-json", "--permission-prompt-tool", "stdio"}
	}
	return slices.Concat(argv, a.Args, last)
}

func (claude) env(a *Agent) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + a.url, "ANTHROPIC_API_KEY=" + Key, "CLAUDE_CODE_TMPDIR=" + a.temp,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
	}
}

func (claude) answer(a *Agent, turn Turn, _ []byte, n int) []object {
	spent := turn.spent()
	switch {
	case turn.structured:
		turn = Tool("StructuredOutput", turn.input)
	case turn.shell != "":
		turn = Tool("Bash", object{"command": turn.shell})
	case turn.path != "":
		turn = Tool("Write", object{"file_path": a.abs(turn.path), "content": turn.text})
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": turn.text}, "end_turn"
	if turn.tool != "" {
		block = object{"type": "tool_use", "id": fmt.Sprintf("toolu_%024d", n), "name": turn.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(turn.input)}, "tool_use"
	}
	// As in the real API, the output is counted only at the end of the stream.
	first := object{"input_tokens": spent.input, "output_tokens": min(spent.output, 1),
		"cache_read_input_tokens": spent.cached}
	last := object{"output_tokens": spent.output}
	if spent == (usage{}) {
		first, last = object{}, object{}
	}
	events := []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprintf("msg_%024d", n), "type": "message", "role": "assistant", "model": "scripted",
			"content": []any{}, "usage": first,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": last},
		{"type": "message_stop"},
	}
	if turn.cut {
		return events[:3]
	}
	return events
}
