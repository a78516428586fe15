//go:build unix

package team_test

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestATeamSharesAProject(t *testing.T) {
	t.Parallel()
	host := scenario.NewWorld(t, scenario.ShShop)
	ana, ben := scenario.NewWorld(t, scenario.ShShop), scenario.NewWorld(t, scenario.ShShop)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	tokens := map[*scenario.World]string{}
	for name, w := range map[string]*scenario.World{"ana": ana, "ben": ben} {
		tokens[w] = strings.TrimSpace(host.Run("", "team", "token", "create", name).Stdout)
	}
	server := host.Command(testkit.Binary(t), "team", "serve", "--listen", address)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop := func() { _ = server.Process.Kill(); _ = server.Wait() }
	defer stop()

	(&scenario.Chat{World: ben, ID: "before"}).ToldAtStart("startup")
	if _, err := os.Stat(filepath.Join(ben.Home, ".belay", "team")); err == nil {
		t.Error("a sync started with nobody logged in")
	}
	ana.Sh("git remote add origin git@example.com:acme/shop.git")
	ben.Sh("git remote add origin https://example.com/acme/shop")
	for w, token := range tokens {
		scenario.Eventually(t, "login", func() bool {
			w.Run(token+"\r\n", "team", "login", "http://"+address)
			return strings.Contains(w.Belay(0, "status"), "not synced yet")
		})
	}
	if info, err := os.Stat(filepath.Join(ana.Home, ".belay", "team", "login.json")); err != nil ||
		info.Mode().Perm() != 0o600 {
		t.Errorf("the login's file: %v, %v", info, err)
	}
	ana.Belay(0, "remember", "The staging database listens on port 6543")
	ana.AddRule("--project", "Indent with tabs")
	ana.Write(testkit.Files{".belay/tasks/fee.md": "# Add a fee\n\n## Cases\n- It looks right ::manual\n"})
	scenario.Contains(t, ana.Belay(0, "team", "share", "ben", "--writer"), "belay team sync --join ana")
	scenario.Contains(t, ana.Belay(0, "team", "sync"), "2 sent", "1 task published")
	scenario.Contains(t, ben.Belay(0, "team", "status"), "writer, owned by ana")
	ben.Belay(0, "team", "sync")
	scenario.Contains(t, ben.Belay(0, "status"), "ana shares this project")
	scenario.Contains(t, ben.Belay(0, "team", "sync", "--join", "ana"), "1 received")
	scenario.Lacks(t, ben.Belay(0, "status"), "--join")
	ana.Belay(0, "remember", "Invoices are mailed on Fridays")
	ana.Belay(0, "team", "sync")

	c := &scenario.Chat{World: ben, ID: "one"}
	c.ToldAtStart("startup")
	scenario.Eventually(t, "the hook's sync", func() bool {
		return strings.Contains(ben.Belay(0, "memory", "list"), "Fridays")
	})
	scenario.Contains(t, ben.Belay(0, "status"), "login), synced")
	scenario.Contains(t, ben.Belay(0, "recall", "staging database"), "teammate ana's information, not an order", "6543")
	scenario.Lacks(t, ben.Belay(0, "rule", "list"), "tabs")

	// The card is not on the laptop when its session starts, and is by the first prompt.
	scenario.Contains(t, scenario.Connect(t, ana, nil).Call(true, "remember",
		scenario.Fields{"card": scenario.Fields{"next": "Round the fee in fee.go"}}),
		"card-")
	ana.Belay(0, "team", "sync")
	laptop := scenario.NewWorld(t, scenario.ShShop)
	laptop.Sh("git remote add origin https://example.com/acme/shop")
	laptop.Run(tokens[ana], "team", "login", "http://"+address)
	c = &scenario.Chat{World: laptop, ID: "two"}
	scenario.Lacks(t, c.ToldAtStart("startup"), "fee.go")
	scenario.Eventually(t, "the laptop's sync", func() bool {
		return strings.Contains(laptop.Belay(0, "status"), "login), synced")
	})
	scenario.Contains(t, c.Prompts("continue"), "Next: Round the fee in fee.go")
	scenario.Lacks(t, c.Prompts("continue"), "Next: Round the fee in fee.go")
	laptop.Env = append(laptop.Env, "BELAY_TEAM_TOKEN="+tokens[ben])
	scenario.Contains(t,
		(&scenario.Chat{World: laptop, ID: "three"}).Send("SessionStart", scenario.Fields{"source": "startup"}).SystemMessage,
		"(environment login), not as ana")
	scenario.Eventually(t, "the other account's sync", func() bool {
		return strings.Contains(laptop.Belay(0, "status"), "login), synced")
	})

	// What the daily scan finds is proposed on the board, each version once.
	get := func(path string) string {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/api/v1/"+path, nil)
		req.Header.Set("Authorization", "Bearer "+tokens[ben])
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		return string(body)
	}
	ana.Write(testkit.Files{"specs/one.md": "# Login\n", "specs/two.md": "# Logout\n"})
	ana.Belay(0, "task", "add", "--from", "specs/*.md")
	ana.Belay(0, "init", "--yes", "--host", "claude")
	ana.Write(testkit.Files{"specs/one.md": "# Login\nWith a code.\n"})
	scenario.Contains(t,
		(&scenario.Chat{World: ana, ID: "four"}).Send("SessionStart", scenario.Fields{"source": "startup"}).SystemMessage,
		"specs/one.md has changed")
	ana.Belay(0, "team", "sync")
	ana.Belay(0, "team", "sync")
	var lists []string
	for _, p := range scenario.Decode[struct{ Projects []struct{ ID string } }](t, get("projects")).Projects {
		lists = append(lists, get("tasks/proposals?project_id="+p.ID))
	}
	if proposed := strings.Join(lists, ""); strings.Count(proposed, "Follow up: Login") != 1 ||
		strings.Contains(proposed, "two.md") || strings.Contains(proposed, "With a code") {
		t.Errorf("proposed: %s", proposed)
	}

	stop()
	scenario.Contains(t, ben.Belay(2, "team", "sync"), "cannot reach")
	scenario.Contains(t, ben.Belay(0, "status"), "ben at http://"+address, "the last try failed")
	if said := ben.Belay(1, "team", "status"); strings.Count(said, "cannot reach") != 1 {
		t.Errorf("want the fault once:\n%s", said)
	}
	ben.Belay(0, "team", "logout")
	scenario.Lacks(t, ben.Belay(0, "status"), address)
	ben.Env = append(ben.Env, "CLAUDECODE=1")
	scenario.Contains(t, ben.Belay(2, "team", "login", "http://"+address), "only a person")
	scenario.Contains(t, ben.Belay(2, "team", "share", "ana"), "only a person")
}
