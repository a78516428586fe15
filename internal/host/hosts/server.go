package hosts

import (
	"cmp"
	"slices"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
)

// AboveServer tells an MCP server who is at the other end of its streams.
// Client is the Name of the host that started it directly, or empty for any
// other program. Agent is as in [InAgent], leaving out that one host: it is not
// empty if the client may itself have been started by an agent.
func AboveServer(home store.Home) (client, agent string) {
	chain := proc.Ancestors()
	if len(chain) == 0 || program(chain[0].Args) == "" {
		agent, _ = InAgent(home)
		return "", agent
	}
	return aboveHost(chain, home)
}

func aboveHost(chain []proc.Ancestor, home store.Home) (client, agent string) {
	client, above := program(chain[0].Args), chain[1:]
	// One client is up to three processes: a launcher starts the program, which may start a daemon.
	h, _ := Named(client)
	traits := host.TraitsOf(h)
	sameAbove := func() bool { return len(above) > 0 && program(above[0].Args) == client }
	if traits.DaemonFlag != "" && sameAbove() && slices.Contains(chain[0].Args, traits.DaemonFlag) {
		above = above[1:]
	}
	if traits.HasLauncher && sameAbove() && program(above[0].Args[:1]) == "" {
		above = above[1:]
	}
	// A client sets its markers only for what it starts, so a marker on the client itself is another agent's.
	for _, own := range chain[:len(chain)-len(above)] {
		agent = cmp.Or(agent, marked(own.Env))
	}
	return client, cmp.Or(agent, agentAmong(above, home))
}

// CallerIn reads the ids of the tool call and of the session from an MCP
// request's _meta. Each is empty if no client has put it there.
func CallerIn(meta map[string]any) (call, session string) {
	member := func(key string) string {
		if value, ok := meta[key].(string); ok && key != "" {
			return value
		}
		return ""
	}
	for _, h := range All() {
		traits := h.Traits()
		call, session = cmp.Or(call, member(traits.MetaCall)), cmp.Or(session, member(traits.MetaSession))
	}
	return call, session
}
