package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host/rights"
)

// answer responds to a request for more than the sandbox gives. A check gets no
// more without a rule, since the agent can edit the code that it runs.
func (r *run) answer(l line) object {
	var p struct {
		ItemID, Command, ServerName, Message string

		Permissions            json.RawMessage
		NetworkApprovalContext struct{ Host string }
		Meta                   struct {
			Kind string `json:"codex_approval_kind"`
		} `json:"_meta"`
	}
	_ = json.Unmarshal(l.Params, &p) // what is missing matches no rule
	decide := func(allowed bool, request string) string {
		if allowed && !r.Job.ReadOnly || r.Ask(request) {
			return "accept"
		}
		return "decline"
	}
	var result object
	switch l.Method {
	case "item/commandExecution/requestApproval":
		if domain := p.NetworkApprovalContext.Host; domain != "" {
			result = object{"decision": decide(r.rights.Domain(domain), "WebFetch: "+domain)}
			break
		}
		command := rights.Unwrap(p.Command)
		result = object{"decision": decide(r.rights.Command(command), "Bash: "+command)}
	case "item/fileChange/requestApproval":
		paths := r.open[p.ItemID].paths()
		allowed := len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !r.rights.Edit(path) })
		result = object{"decision": decide(allowed, "Edit: "+strings.Join(paths, ", "))}
	case "item/permissions/requestApproval":
		result = object{"permissions": object{}}
		if r.Ask("Permissions: " + string(p.Permissions)) {
			result["permissions"] = p.Permissions
		}
	case "mcpServer/elicitation/request":
		result = object{"action": "decline"} // a server's own form needs a person
		if p.Meta.Kind == "mcp_tool_call" {
			result["action"] = decide(r.toolCall(p.ServerName, p.Message))
		}
	case "item/tool/requestUserInput":
		result = object{"answers": object{}}
	default:
		return object{"id": l.ID, "error": object{"code": -32601, "message": "belay does not answer " + l.Method}}
	}
	return object{"id": l.ID, "result": result}
}

// toolCall finds the MCP call that a question is about, which only the
// question's text names.
func (r *run) toolCall(server, question string) (allowed bool, request string) {
	var found []item
	for _, call := range r.open {
		if call.Server == server && strings.Contains(question, `"`+call.Tool+`"`) {
			found = append(found, call)
		}
	}
	if len(found) == 0 {
		return r.rights.Tool("mcp__" + server + "__"), question
	}
	var requests []string
	for _, call := range found {
		requests = append(requests, call.describe())
	}
	slices.Sort(requests)
	return r.rights.Tool(found[0].toolName()), strings.Join(requests, " or ")
}
