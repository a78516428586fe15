package hosts

import (
	"cmp"
	"slices"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
)

// AboveServer tells an MCP server who is at the other end of its streams.
// Client is the Name of the host that started it directly, or empty for any
// other program. Agent is as in [InAgent], leaving out that one host: it is not
// empty if an agent could be playing the client.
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
	// One Codex is up to three processes: npm's script starts the program, which
	// for its terminal interface starts a daemon.
	codexAbove := func() bool { return client == "codex" && len(above) > 0 && program(above[0].Args) == client }
	if codexAbove() && slices.Contains(chain[0].Args, "--managed-daemon") {
		above = above[1:]
	}
	if codexAbove() && program(above[0].Args[:1]) == "" {
		above = above[1:]
	}
	// A host marks what it starts, so a mark on the host itself is another's.
	for _, own := range chain[:len(chain)-len(above)] {
		agent = cmp.Or(agent, marked(own.Env))
	}
	return client, cmp.Or(agent, agentAmong(above, home))
}
