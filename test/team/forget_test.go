//go:build unix

package team_test

import (
	"net"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// teammates returns two people who are logged in to one server, and have clones of one project.
func teammates(t *testing.T) (ana, ben *scenario.World) {
	host := scenario.NewWorld(t, scenario.ShShop)
	ana, ben = scenario.NewWorld(t, scenario.ShShop), scenario.NewWorld(t, scenario.ShShop)
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	testkit.NoError(t, listener.Close())
	tokens := map[*scenario.World]string{}
	for name, w := range map[string]*scenario.World{"ana": ana, "ben": ben} {
		tokens[w] = host.Run("", "team", "token", "create", name).Stdout
	}
	server := host.Command(testkit.Binary(t), "team", "serve", "--listen", address)
	testkit.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	for w, token := range tokens {
		w.Sh("git remote add origin https://example.com/acme/shop")
		scenario.Eventually(t, "login", func() bool {
			w.Run(token, "team", "login", "http://"+address)
			return strings.Contains(w.Belay(0, "status"), "not synced yet")
		})
	}
	return ana, ben
}

func TestForgettingTakesEveryEarlierWording(t *testing.T) {
	t.Parallel()
	ana, ben := teammates(t)
	edit := func(id, words string) string { return ana.Remembered("--supersedes", id, words) }
	second := edit(ana.Remembered("The quokka rack is first"), "The quokka rack is second")
	pruned := edit(second, "The quokka rack is last")
	ana.Remembered("Invoices are mailed on Fridays")
	ana.Belay(0, "team", "share", "ben", "--writer")
	ana.Belay(0, "team", "sync")
	ben.Belay(0, "team", "sync", "--join", "ana")
	scenario.Contains(t, ben.Belay(0, "export"), "quokka rack is first")
	ana.Belay(0, "memory", "prune")

	// Two memories are edited into one.
	joined := edit(ana.Remembered("The quokka host is alpha"), "The quokka host is gamma")
	edit(edit(ana.Remembered("The quokka host is beta"), "The quokka host is delta"), "The quokka host is gamma")
	ana.Belay(0, "memory", "forget", pruned, joined)
	scenario.Lacks(t, ana.Sh(`grep -rl quokka "$HOME/.belay" || true`), "belay")
	for _, w := range []*scenario.World{ana, ben, ana} {
		w.Belay(0, "team", "sync")
		all := w.Belay(0, "export")
		scenario.Lacks(t, all, "quokka")
		scenario.Contains(t, all, "Fridays")
	}
}
