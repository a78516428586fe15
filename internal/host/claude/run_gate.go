package claude

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host/rights"
)

// A request is a question from the client.
type request struct {
	Subtype  string
	Callback string `json:"callback_id"`
	Tool     string `json:"tool_name"`
	Reason   string `json:"decision_reason"`
	Input    json.RawMessage
}

// input holds what tools say about their target.
type input struct {
	Command, Path, Pattern, URL, Query, Description, Isolation string

	File     string `json:"file_path"`
	Notebook string `json:"notebook_path"`
}

func (r *run) answer(q request) any {
	switch {
	case q.Subtype == "hook_callback" && q.Callback == "gate":
		return r.gate(q.Input)
	case q.Subtype == "hook_callback":
		return r.relayEvent(q.Callback, q.Input)
	case q.Subtype != "can_use_tool":
		return object{"action": "decline"} // a form needs a person
	}
	question := describe(q.Tool, q.Input)
	if q.Reason != "" && q.Reason != notAllowed {
		question += " (" + q.Reason + ")"
	}
	if r.Ask(question) {
		return object{"behavior": "allow", "updatedInput": q.Input}
	}
	return object{"behavior": "deny", "message": notAllowed + " Go on without it, or say what you need."}
}

const notAllowed = "This unattended run does not allow that call."

// gate decides on every call, as a hook. A hook's "ask" outranks the user's
// allow rules and permission mode, while the user's deny rules and the guard
// outrank its "allow".
func (r *run) gate(payload []byte) object {
	var e struct {
		Cwd     string
		Event   string `json:"hook_event_name"`
		Session string `json:"session_id"`
		Tool    string `json:"tool_name"`
		Input   input  `json:"tool_input"`
	}
	_ = json.Unmarshal(payload, &e) // what is missing matches no rule
	decision := object{"hookEventName": e.Event, "permissionDecision": "allow"}
	if !r.permits(e.Tool, e.Input, cmp.Or(e.Cwd, r.Job.Dir), e.Session) {
		decision["permissionDecision"], decision["permissionDecisionReason"] = "ask", notAllowed
	}
	return object{"hookSpecificOutput": decision}
}

func (r *run) permits(tool string, in input, cwd, session string) bool {
	path := rights.Absolute(cwd, cmp.Or(in.File, in.Notebook, in.Path))
	switch tool {
	case "Read", "Grep", "Glob":
		if tool == "Glob" {
			path = rights.Absolute(path, in.Pattern)
		}
		// The client keeps long results in a folder named after the session.
		own := slices.Contains(strings.Split(filepath.ToSlash(path), "/"), session) && session != ""
		return own || r.rights.Read(path, tool)
	case "StructuredOutput":
		return true
	}
	if r.Job.ReadOnly {
		return false
	}
	switch tool {
	case "Edit", "Write", "NotebookEdit":
		return r.rights.Edit(path)
	case "Bash":
		return r.rights.Shell(in.Command, cwd)
	case "WebFetch":
		u, err := url.Parse(in.URL)
		return err == nil && r.rights.Domain(u.Hostname())
	case "Agent", "Task": // the subagent's own calls come here too
		return in.Isolation == "" || r.rights.Tool(tool)
	case "Skill", "ToolSearch", "TodoWrite", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList", "TaskStop":
		return true
	}
	return r.rights.Tool(tool)
}

// describe names a call, such as "Bash: go test ./...".
func describe(tool string, raw []byte) string {
	var in input
	_ = json.Unmarshal(raw, &in) // other inputs are shown as they are
	if strings.HasPrefix(tool, "mcp__") {
		in = input{}
	}
	return tool + ": " +
		cmp.Or(in.Command, in.File, in.Notebook, in.URL, in.Query, in.Pattern, in.Description, string(raw))
}
