package jsonedit

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// Servers is the host.ServerEditor for {"mcpServers": {NAME: SERVER}}.
type Servers struct{ Original *host.Original }

// Server implements host.ServerEditor.
func (Servers) Server(data []byte) (*host.Server, error) {
	_, text := SplitBOM(data)
	if Blank(text) {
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
	servers := root.Get("mcpServers")
	if root.Kind != '{' || servers.Kind != 0 && servers.Kind != '{' {
		return nil, i18n.Errorf("the file and its \"mcpServers\" must be JSON objects")
	}
	for _, n := range []Node{root, servers} {
		for _, item := range n.Items {
			if (item.Key == "mcpServers" || item.Key == host.ServerName) && n.Get(item.Key).Start != item.Start {
				return nil, i18n.Errorf("%q appears twice", item.Key)
			}
		}
	}
	entry := servers.Get(host.ServerName)
	if entry.Kind == 0 {
		return nil, nil
	}
	server := &host.Server{Command: entry.Get("command").StringIn(text)}
	for _, arg := range entry.Get("args").Items {
		server.Args = append(server.Args, arg.StringIn(text))
	}
	return server, nil
}

// SetServer implements host.ServerEditor.
func (j Servers) SetServer(data []byte, server *host.Server) ([]byte, error) {
	d := Open(data, "servers", j.Original)
	nodes := d.Walk("mcpServers", host.ServerName)
	switch {
	case server == nil:
		d.Remove(nodes)
	case len(nodes) < 3:
		args, err := json.Marshal(server.Args)
		if err != nil {
			return nil, err
		}
		d.Add(`{"type":"stdio","command":`+text.Quote(server.Command)+`,"args":`+string(args)+`}`, "mcpServers",
			host.ServerName)
	default:
		if command := nodes[2].Get("command"); command.StringIn(d.Text) != server.Command {
			d.Text = command.Replace(d.Text, text.Quote(server.Command))
		}
	}
	return d.Bytes(), nil
}
