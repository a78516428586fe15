package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
)

// Vendor implements host.Answerer.
func (Host) Vendor() string { return "anthropic" }

// KnowsModel implements host.Answerer.
func (Host) KnowsModel(name string) bool {
	return slices.ContainsFunc([]string{"claude", "haiku", "sonnet", "opus", "fable"}, func(family string) bool {
		return strings.Contains(name, family)
	})
}

// Answer implements host.Answerer with safe mode, which drops hooks, MCP servers,
// skills and CLAUDE.md, and unlike bare mode keeps a subscription's login.
func (h Host) Answer(ctx context.Context, q host.Question) (host.Answer, error) {
	system, err := q.SystemFile()
	if err != nil {
		return host.Answer{}, err
	}
	answer := host.Answer{Model: cmp.Or(q.Model, "haiku")}
	tools, turns := "", "8" // the client allows five tries at the schema
	if q.Dir != "" {
		tools, turns = "Read,Grep,Glob", "30"
	}
	argv := []string{h.Name(), "-p", "--output-format", "stream-json", "--verbose",
		"--safe-mode", "--no-session-persistence",
		"--setting-sources", "user", "--strict-mcp-config", "--disable-slash-commands", "--permission-mode", "dontAsk",
		"--settings", `{"permissions":{"blockReadsOutsideWorkingDirectories":true}}`, // whatever the user's rules allow
		"--tools", tools, "--max-turns", turns, "--model", answer.Model, "--system-prompt-file", system}
	if len(q.Schema) > 0 {
		argv = append(argv, "--json-schema", string(q.Schema))
	}
	var result answerLine
	spent := map[string]int64{} // by message, for a run that ends without a result
	// With attachments on, "@path" in the prompt would send that file.
	failure, err := q.Put(ctx, argv, []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}, func(line []byte) {
		var event answerLine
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
		said := cmp.Or(result.Result, strings.Join(result.Errors, "; "), failure, result.Subtype)
		return answer, host.Complaint{Said: said, Login: "claude auth login"}
	case result.Stop == "refusal":
		return answer, host.ErrDeclined
	case result.Stop == "" && result.Structured == nil, result.Stop == "max_tokens":
		return answer, host.ErrCutOff
	}
	answer.Text = cmp.Or(string(result.Structured), result.Result)
	return answer, nil
}

// An answerLine holds the members of the lines that the client prints for a Question.
type answerLine struct {
	Type, Subtype, Model, Result string
	Errors                       []string
	Failed                       bool            `json:"is_error"`
	Stop                         string          `json:"stop_reason"`
	Structured                   json.RawMessage `json:"structured_output"`
	Cost                         float64         `json:"total_cost_usd"`
	Usage                        usage
	Message                      struct {
		ID    string
		Usage usage
	}
}
