package codex

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/text"
)

// confine is a hook that keeps every command in the sandbox, by putting `: $HOME;`
// before it. Codex runs a command without expansions outside its sandbox if one of
// the user's rules allows it, and the app server cannot ignore those rules.
const confine = `sed -E 's/.*"tool_input":[{]"command":"(([^"\\]|\\.)*)".*/` +
	`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow",` +
	`"updatedInput":{"command":": $HOME; \1"}}}/'`

// hookOptions adds the Job's hooks for this process alone.
func hookOptions(job host.Job) (options []string) {
	const group = `{%shooks=[{type="command",command=%s,timeout=%d}]}`
	for _, hook := range (Host{}).Hooks() {
		var groups []string
		if job.Belay != "" {
			groups = append(groups, fmt.Sprintf(group, "", text.Quote(host.HookCommand(Host{}, job.Belay)), hook.Timeout))
		}
		if job.ReadOnly && hook.Event == "PreToolUse" {
			groups = append(groups, fmt.Sprintf(group, `matcher="Bash",`, text.Quote(confine), hook.Timeout))
		}
		if groups != nil {
			options = append(options, "-c", "hooks."+hook.Event+"=["+strings.Join(groups, ",")+"]")
		}
	}
	if options != nil {
		options = append(options, "-c", "features.hooks=true")
	}
	return options
}

// settings is the part of the client's merged configuration that a Job overrides.
type settings struct {
	Config struct {
		Servers map[string]struct {
			Tools object
		} `json:"mcp_servers"`
	}
	Layers []struct { // the strongest first
		Name           struct{ Type string }
		DisabledReason string
		Config         struct{ Features struct{ Hooks *bool } }
	}
}

// hooksOff reports whether hooks would be off without hookOptions.
func (s settings) hooksOff() bool {
	for _, layer := range s.Layers {
		if on := layer.Config.Features.Hooks; on != nil && layer.Name.Type != "sessionFlags" && layer.DisabledReason == "" {
			return !*on
		}
	}
	return false
}

// thread gives the request that starts or resumes the Job's thread. It names no
// folder, since Codex would save that one as trusted in the user's config.
func (r *run) thread() (method string, params object, ok bool) {
	var s settings
	if !r.call("config/read", object{"cwd": r.Job.Dir, "includeLayers": true}, &s) {
		return "", nil, false
	}
	state, ok := r.hookState(r.Job.ReadOnly || s.hooksOff())
	network := !r.Job.ReadOnly && (r.rights.Tool("WebFetch") || r.rights.Tool("WebSearch"))
	config := object{
		"hooks.state": state, "mcp_servers": r.servers(s), "web_search": "disabled", "features.apps": false,
		"sandbox_workspace_write.network_access": network, "sandbox_workspace_write.writable_roots": []string{},
	}
	if network {
		config["web_search"] = "live"
	}
	params = object{"config": config, "sandbox": "workspace-write", "approvalPolicy": "on-request",
		"approvalsReviewer": "user"}
	if r.Job.ReadOnly {
		params["sandbox"], params["approvalPolicy"], config["features.plugins"] = "read-only", "never", false
	}
	if r.Job.Model != "" {
		params["model"] = r.Job.Model
	}
	if r.Job.Resume == "" {
		return "thread/start", params, ok
	}
	params["threadId"] = r.Job.Resume
	return "thread/resume", params, ok
}

// hookState trusts the hooks of hookOptions and switches installed copies off,
// for one thread. With alone, all other hooks are switched off too.
func (r *run) hookState(alone bool) (state object, ok bool) {
	var list struct {
		Data []struct {
			Hooks []struct{ Key, Command, Source, CurrentHash string }
		}
	}
	if !r.call("hooks/list", object{"cwds": []string{r.Job.Dir}}, &list) {
		return nil, false
	}
	state, trusted := object{}, 0
	for _, entry := range list.Data {
		for _, hook := range entry.Hooks {
			_, ours := host.HookProgram(Host{}, hook.Command, r.Job.Belay)
			ours = ours && r.Job.Belay != ""
			switch {
			case hook.Source == "sessionFlags":
				state[hook.Key] = object{"enabled": true, "trusted_hash": hook.CurrentHash}
				trusted++
			case ours || alone:
				state[hook.Key] = object{"enabled": false}
			}
		}
	}
	if r.Job.Belay != "" && trusted < len(Host{}.Hooks()) {
		r.fail(failure{Message: "Codex did not load belay's hooks; an administrator's policy may allow only managed ones"})
		return nil, false
	}
	return state, true
}

// servers makes every MCP call but belay's ask first. Servers run outside the
// sandbox, so a ReadOnly agent gets none.
func (r *run) servers(s settings) object {
	servers := object{}
	for name, server := range s.Config.Servers {
		tools := object{}
		for tool := range server.Tools {
			tools[tool] = object{"approval_mode": "prompt"}
		}
		if r.Job.ReadOnly {
			servers[name] = object{"enabled": false}
		} else if name != host.ServerName {
			servers[name] = object{"default_tools_approval_mode": "prompt", "tools": tools}
		}
	}
	if !r.Job.ReadOnly && r.Job.Belay != "" {
		// Codex passes a server only the variables that are named, and checks need them all.
		names := map[string]bool{}
		for _, pair := range (Host{}).Credentials(r.Job.Env) {
			if name, _, _ := strings.Cut(pair, "="); name != "" {
				names[name] = true
			}
		}
		servers[host.ServerName] = object{"command": r.Job.Belay, "args": []string{"mcp"}, "enabled": true,
			"env_vars": slices.Sorted(maps.Keys(names)), "default_tools_approval_mode": "approve"}
	}
	return servers
}
