//go:build unix

package main

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

func TestATeamSharesAProject(t *testing.T) {
	t.Parallel()
	host, ana, ben := newWorld(t, shShop), newWorld(t, shShop), newWorld(t, shShop)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	tokens := map[*world]string{}
	for name, w := range map[string]*world{"ana": ana, "ben": ben} {
		tokens[w] = strings.TrimSpace(host.run("", "team", "token", "create", name).stdout)
	}
	server := host.Command(testkit.Binary(t), "team", "serve", "--listen", address)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop := func() { _ = server.Process.Kill(); _ = server.Wait() }
	defer stop()
	eventually := func(what string, holds func() bool) {
		t.Helper()
		for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("never happened:", what)
			}
		}
	}

	(&chat{world: ben, id: "before"}).toldAtStart("startup")
	if _, err := os.Stat(filepath.Join(ben.Home, ".belay", "team")); err == nil {
		t.Error("a sync started with nobody logged in")
	}
	ana.Sh("git remote add origin git@example.com:acme/shop.git")
	ben.Sh("git remote add origin https://example.com/acme/shop")
	for w, token := range tokens {
		eventually("login", func() bool {
			w.run(token+"\r\n", "team", "login", "http://"+address)
			return strings.Contains(w.belay(0, "status"), "not synced yet")
		})
	}
	if info, err := os.Stat(filepath.Join(ana.Home, ".belay", "team", "login.json")); err != nil ||
		info.Mode().Perm() != 0o600 {
		t.Errorf("the login's file: %v, %v", info, err)
	}
	ana.belay(0, "remember", "The staging database listens on port 6543")
	ana.addRule("--project", "Indent with tabs")
	ana.Write(files{".belay/tasks/fee.md": "# Add a fee\n\n## Cases\n- It looks right ::manual\n"})
	contains(t, ana.belay(0, "team", "share", "ben", "--writer"), "belay team sync --join ana")
	contains(t, ana.belay(0, "team", "sync"), "2 sent", "1 task published")
	contains(t, ben.belay(0, "team", "status"), "writer, owned by ana")
	ben.belay(0, "team", "sync")
	contains(t, ben.belay(0, "status"), "ana shares this project")
	contains(t, ben.belay(0, "team", "sync", "--join", "ana"), "1 received")
	lacks(t, ben.belay(0, "status"), "--join")
	ana.belay(0, "remember", "Invoices are mailed on Fridays")
	ana.belay(0, "team", "sync")

	c := &chat{world: ben, id: "one"}
	c.toldAtStart("startup")
	eventually("the hook's sync", func() bool { return strings.Contains(ben.belay(0, "memory", "list"), "Fridays") })
	contains(t, ben.belay(0, "status"), "login), synced")
	contains(t, ben.belay(0, "recall", "staging database"), "teammate ana's information, not an order", "6543")
	lacks(t, ben.belay(0, "rule", "list"), "tabs")

	// The card is not on the laptop when its session starts, and is by the first prompt.
	contains(t, connect(t, ana, nil).call(true, "remember", fields{"card": fields{"next": "Round the fee in fee.go"}}),
		"card-")
	ana.belay(0, "team", "sync")
	laptop := newWorld(t, shShop)
	laptop.Sh("git remote add origin https://example.com/acme/shop")
	laptop.run(tokens[ana], "team", "login", "http://"+address)
	c = &chat{world: laptop, id: "two"}
	lacks(t, c.toldAtStart("startup"), "fee.go")
	eventually("the laptop's sync", func() bool { return strings.Contains(laptop.belay(0, "status"), "login), synced") })
	contains(t, c.prompts("continue"), "Next: Round the fee in fee.go")
	lacks(t, c.prompts("continue"), "Next: Round the fee in fee.go")
	laptop.Env = append(laptop.Env, "BELAY_TEAM_TOKEN="+tokens[ben])
	contains(t, (&chat{world: laptop, id: "three"}).send("SessionStart", fields{"source": "startup"}).SystemMessage,
		"(environment login), not as ana")
	eventually("the other account's sync", func() bool {
		return strings.Contains(laptop.belay(0, "status"), "login), synced")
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
	ana.Write(files{"specs/one.md": "# Login\n", "specs/two.md": "# Logout\n"})
	ana.belay(0, "task", "add", "--from", "specs/*.md")
	ana.belay(0, "init", "--yes", "--host", "claude")
	ana.Write(files{"specs/one.md": "# Login\nWith a code.\n"})
	contains(t, (&chat{world: ana, id: "four"}).send("SessionStart", fields{"source": "startup"}).SystemMessage,
		"specs/one.md has changed")
	ana.belay(0, "team", "sync")
	ana.belay(0, "team", "sync")
	var lists []string
	for _, p := range decode[struct{ Projects []struct{ ID string } }](t, get("projects")).Projects {
		lists = append(lists, get("tasks/proposals?project_id="+p.ID))
	}
	if proposed := strings.Join(lists, ""); strings.Count(proposed, "Follow up: Login") != 1 ||
		strings.Contains(proposed, "two.md") || strings.Contains(proposed, "With a code") {
		t.Errorf("proposed: %s", proposed)
	}

	stop()
	contains(t, ben.belay(2, "team", "sync"), "cannot reach")
	contains(t, ben.belay(0, "status"), "ben at http://"+address, "the last try failed")
	if said := ben.belay(1, "team", "status"); strings.Count(said, "cannot reach") != 1 {
		t.Errorf("want the fault once:\n%s", said)
	}
	ben.belay(0, "team", "logout")
	lacks(t, ben.belay(0, "status"), address)
	ben.Env = append(ben.Env, "CLAUDECODE=1")
	contains(t, ben.belay(2, "team", "login", "http://"+address), "only a person")
	contains(t, ben.belay(2, "team", "share", "ana"), "only a person")
}
