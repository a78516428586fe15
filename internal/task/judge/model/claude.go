package model

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/proc"
)

// askClaude uses safe mode, which drops hooks, MCP servers, skills and
// CLAUDE.md, and unlike bare mode keeps a subscription's login.
func askClaude(ctx context.Context, ask Ask, empty string) (Answer, error) {
	system := filepath.Join(empty, "system.txt")
	if err := os.WriteFile(system, []byte(cmp.Or(ask.System, "Answer the question.")), 0o600); err != nil {
		return Answer{}, err
	}
	answer := Answer{Model: cmp.Or(ask.Model, "haiku")}
	tools, turns := "", "8" // the client allows five tries at the schema
	if ask.Dir != "" {
		tools, turns = "Read,Grep,Glob", "30"
	}
	argv := []string{"claude", "-p", "--output-format", "stream-json", "--verbose", "--safe-mode",
		"--no-session-persistence",
		"--setting-sources", "user", "--strict-mcp-config", "--disable-slash-commands", "--permission-mode", "dontAsk",
		"--settings", `{"permissions":{"blockReadsOutsideWorkingDirectories":true}}`, // whatever the user's rules allow
		"--tools", tools, "--max-turns", turns, "--model", answer.Model, "--system-prompt-file", system}
	if len(ask.Schema) > 0 {
		argv = append(argv, "--json-schema", string(ask.Schema))
	}
	var result claudeEvent
	spent := map[string]int64{} // by message, for a run that ends without a result
	// With attachments on, "@path" in the prompt would send that file.
	cmd := proc.Cmd{Argv: argv, Dir: cmp.Or(ask.Dir, empty), Stdin: strings.NewReader(ask.Prompt),
		Env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}}
	failure, err := run(ctx, cmd, func(line []byte) {
		var event claudeEvent
		_ = json.Unmarshal(line, &event) // other events have other shapes
		switch event.Type {
		case "system":
			answer.Model = cmp.Or(event.Model, answer.Model)
		case "assistant":
			spent[event.Message.ID] = event.Message.Usage.total()
		case "result":
			result = event
		}
	})
	for _, tokens := range spent {
		answer.Usage.Tokens += tokens
	}
	answer.Usage = host.Usage{Tokens: max(answer.Usage.Tokens, result.Usage.total()), Cost: result.Cost}
	switch {
	case err != nil:
		return answer, err
	case result.Failed || failure != "":
		return answer, clientError(cmp.Or(result.Result, strings.Join(result.Errors, "; "), failure, result.Subtype),
			"claude auth login")
	case result.Stop == "refusal":
		return answer, errDeclined
	case result.Stop == "" && result.Structured == nil, result.Stop == "max_tokens":
		return answer, errCutOff
	}
	answer.Text = cmp.Or(string(result.Structured), result.Result)
	return answer, nil
}

type claudeEvent struct {
	Type, Subtype, Model, Result string
	Errors                       []string
	Failed                       bool            `json:"is_error"`
	Stop                         string          `json:"stop_reason"`
	Structured                   json.RawMessage `json:"structured_output"`
	Cost                         float64         `json:"total_cost_usd"`
	Usage                        messageUsage
	Message                      struct {
		ID    string
		Usage messageUsage
	}
}
