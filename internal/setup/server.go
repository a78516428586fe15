package setup

import (
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// A serverPlan is the edit to a host's list of MCP servers.
type serverPlan struct {
	fileEdit
	found   *host.Server // the entry named belay, before the edit
	foreign bool         // that entry is somebody else's, and stays
}

// planServer registers the belay at exe, or with an empty exe removes the entry.
func planServer(h host.Host, exe string, receipt *hookReceipt) (plan serverPlan, err error) {
	if plan.path, err = h.ServerFile(); err != nil {
		return plan, err
	}
	if plan.old, err = readOptional(plan.path); err != nil {
		return plan, err
	}
	editor, ok := h.(host.ServerEditor)
	if !ok {
		editor = jsonServers{receipt}
	}
	plan.next = plan.old
	if plan.found, err = editor.Server(plan.old); err == nil {
		plan.foreign = plan.found != nil && !ownsServer(*plan.found, exe, receipt.Server)
		if exe != "" && !plan.foreign {
			plan.next, err = editor.SetServer(plan.old, &host.Server{Command: exe, Args: []string{"mcp"}})
		} else if plan.found != nil && !plan.foreign {
			plan.next, err = editor.SetServer(plan.old, nil)
		}
	}
	if err != nil {
		return plan, i18n.Errorf("%s: %w; correct the file and try again", plan.path, err)
	}
	return plan, nil
}

// ownsServer recognises belay's entry wherever the binary was.
func ownsServer(s host.Server, known ...string) bool {
	name := strings.ToLower(path.Base(filepath.ToSlash(s.Command)))
	return s.Command != "" && slices.Equal(s.Args, []string{"mcp"}) &&
		(name == "belay" || name == "belay.exe" || slices.Contains(known, s.Command))
}

// jsonServers is the host.ServerEditor for {"mcpServers": {NAME: SERVER}}.
type jsonServers struct{ receipt *hookReceipt }

func (jsonServers) Server(data []byte) (*host.Server, error) {
	text := strings.TrimPrefix(string(data), "\ufeff")
	if strings.Trim(text, " \t\r\n") == "" {
		return nil, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, i18n.Errorf("line %d: %w", 1+strings.Count(text[:max(0, syntax.Offset-1)], "\n"), syntax)
	}
	value, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, i18n.Errorf("not JSON in UTF-8") // the parser's message may quote a credential
	}
	root := nodeOf(value)
	servers := root.get("mcpServers")
	if root.kind != '{' || servers.kind != 0 && servers.kind != '{' {
		return nil, i18n.Errorf("the file and its \"mcpServers\" must be JSON objects")
	}
	for _, n := range []jsonNode{root, servers} {
		for _, item := range n.items {
			if (item.key == "mcpServers" || item.key == host.ServerName) && n.get(item.key).start != item.start {
				return nil, i18n.Errorf("%q appears twice", item.key)
			}
		}
	}
	entry := servers.get(host.ServerName)
	if entry.kind == 0 {
		return nil, nil
	}
	server := &host.Server{Command: host.String([]byte(entry.get("command").in(text)))}
	for _, arg := range entry.get("args").items {
		server.Args = append(server.Args, host.String([]byte(arg.in(text))))
	}
	return server, nil
}

func (j jsonServers) SetServer(data []byte, server *host.Server) ([]byte, error) {
	d := openJSON(data, "servers", j.receipt)
	nodes := d.walk("mcpServers", host.ServerName)
	switch {
	case server == nil:
		d.remove(nodes)
	case len(nodes) < 3:
		args, err := json.Marshal(server.Args)
		if err != nil {
			return nil, err
		}
		d.add(`{"type":"stdio","command":`+text.Quote(server.Command)+`,"args":`+string(args)+`}`, "mcpServers",
			host.ServerName)
	default:
		if command := nodes[2].get("command"); host.String([]byte(command.in(d.text))) != server.Command {
			d.text = command.replace(d.text, text.Quote(server.Command))
		}
	}
	return d.bytes(), nil
}

// planRule adds or removes the rule that lets belay's tools run without a
// prompt. A rule that the user had before belay came is theirs, and stays.
func planRule(f hookFile, install bool, receipt *hookReceipt) (fileEdit, error) {
	edit := fileEdit{f.path, f.saved, f.saved}
	permitter, ok := f.host.(host.Permitter)
	if !ok || !install && !receipt.Rule {
		return edit, nil
	}
	d := openJSON(f.saved, "rule", receipt)
	nodes, at := d.walk("permissions", "allow"), -1
	if len(nodes) == 3 {
		if nodes[2].kind != '[' {
			return edit, i18n.Errorf("%s: permissions.allow must be a list; correct the file and try again", f.path)
		}
		at = slices.IndexFunc(nodes[2].items, func(n jsonNode) bool {
			return host.String([]byte(n.in(d.text))) == permitter.ServerRule()
		})
	}
	if install && at < 0 {
		d.add(text.Quote(permitter.ServerRule()), "permissions", "allow", "")
		receipt.Rule = true
	} else if !install && at >= 0 {
		d.remove(append(nodes, nodes[2].items[at]))
	}
	edit.next = d.bytes()
	return edit, nil
}
