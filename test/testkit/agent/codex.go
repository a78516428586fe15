package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// codex speaks the Responses API to the Codex CLI.
type codex struct{}

func (codex) path() string { return "/v1/responses" }

// The settings are options, so that config.toml holds only what a test or belay
// wrote. /tmp is closed to the sandbox because the scratch home is in it.
func (c codex) command(a *Agent, prompt, session string) []string {
	sandbox := "workspace-write"
	if a.FullAccess {
		sandbox = "danger-full-access"
	}
	argv := []string{"codex", "exec", "--json", "--skip-git-repo-check", "-s", sandbox}
	for _, setting := range c.settings(a) {
		argv = append(argv, "-c", setting)
	}
	argv = slices.Concat(argv, a.Args)
	if session != "" {
		argv = append(argv, "resume", session)
	}
	return append(argv, "--", prompt)
}

func (codex) settings(a *Agent) []string {
	return []string{
		`model_provider="scripted"`,
		`model_providers.scripted={name="scripted",base_url="` + a.url +
			`/v1",wire_api="responses",env_key="OPENAI_API_KEY",request_max_retries=0,stream_max_retries=0}`,
		"analytics.enabled=false",
		"check_for_update_on_startup=false",
		"sandbox_workspace_write.exclude_slash_tmp=true",
	}
}

func (codex) env(*Agent) []string { return []string{"OPENAI_API_KEY=" + Key} }

func (codex) answer(a *Agent, turn Turn, request []byte, n int) []object {
	spent := turn.spent()
	switch {
	case turn.shell != "": // the longest wait, so that the next turn sees it finished
		turn = Tool("exec_command", object{"cmd": turn.shell, "yield_time_ms": 30000})
	case turn.path != "":
		lines := strings.ReplaceAll(strings.TrimSuffix(turn.text, "\n"), "\n", "\n+")
		turn = Tool("apply_patch", "*** Begin Patch\n*** Add File: "+a.abs(turn.path)+"\n+"+lines+"\n*** End Patch")
	}
	item := object{"type": "message", "id": fmt.Sprint("msg_", n), "role": "assistant", "phase": "final_answer",
		"content": []object{{"type": "output_text", "text": turn.text}}}
	if turn.tool != "" {
		item = toolCall(turn, request)
		item["call_id"] = fmt.Sprint("call_", n)
	}
	id := fmt.Sprint("resp_", n)
	created := object{"type": "response.created", "response": object{"id": id}}
	if turn.cut {
		item["content"] = []object{}
		return []object{created, {"type": "response.output_item.added", "item": item},
			{"type": "response.output_text.delta", "delta": turn.text}}
	}
	response := object{"id": id}
	if spent != (usage{}) {
		response["usage"] = object{
			"input_tokens": spent.input + spent.cached, "input_tokens_details": object{"cached_tokens": spent.cached},
			"output_tokens": spent.output, "total_tokens": spent.input + spent.cached + spent.output,
		}
	}
	return []object{created, {"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response}}
}

// toolCall calls a tool directly if the request offers it, and otherwise from a
// JavaScript cell, as the default model does.
func toolCall(turn Turn, request []byte) object {
	namespaces := offered(request)
	if _, direct := namespaces[turn.tool]; !direct {
		turn = Tool("exec",
			fmt.Sprintf("// @exec: {\"yield_time_ms\": 120000}\ntext(await tools.%s(%s));", turn.tool, encode(turn.input)))
	}
	item := object{"type": "function_call", "name": turn.tool, "arguments": encode(turn.input)}
	if text, ok := turn.input.(string); ok {
		item = object{"type": "custom_tool_call", "name": turn.tool, "input": text}
	}
	if namespace := namespaces[turn.tool]; namespace != "" {
		item["namespace"] = namespace
	}
	return item
}

// offered maps each tool in a request to its namespace.
func offered(request []byte) map[string]string {
	type tool struct {
		Name  string
		Tools []tool
	}
	var body struct{ Tools, Input []tool }
	_ = json.Unmarshal(request, &body) // an unreadable request offers nothing
	for _, item := range body.Input {
		body.Tools = append(body.Tools, item.Tools...)
	}
	namespaces := map[string]string{}
	for _, outer := range body.Tools {
		if outer.Tools == nil {
			namespaces[outer.Name] = ""
		}
		for _, inner := range outer.Tools {
			namespaces[inner.Name] = outer.Name
		}
	}
	return namespaces
}
