//go:build linux

package storage_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

var updateFixture = flag.Bool("fixture.update", false, "add what this build stores to testdata/stored")

// fixtureRoot is the same on every machine, since belay knows a clone by its
// path, and a fixture that had to be rewritten would prove nothing.
const fixtureRoot = "/tmp/belay-fixture"

// fixtureWorld is an empty fixtureRoot, which is locked against other tests.
func fixtureWorld(t *testing.T) *scenario.World {
	w := scenario.NewWorld(t)
	unlock, err := proc.Lock(context.Background(), fixtureRoot+".lock", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(fixtureRoot); unlock() })
	w.Sh("rm -rf " + fixtureRoot + " && mkdir -m 700 " + fixtureRoot + " && cp -r ../home " + fixtureRoot +
		" && mkdir " + fixtureRoot + "/project")
	w.Dir, w.Home = fixtureRoot+"/project", fixtureRoot+"/home"
	w.Env = append(w.Env, "HOME="+w.Home)
	return w
}

// fixtureTasks are named after their states.
var fixtureTasks = []task.State{task.Done, task.Dropped, task.Blocked, task.Claimed, task.Approved, task.Planned,
	task.Active}

// TestMakeStoredFixture stores one of everything through real commands. The
// fixtures of earlier builds stay.
func TestMakeStoredFixture(t *testing.T) {
	if !*updateFixture {
		t.Skip("only with -fixture.update")
	}
	w := fixtureWorld(t)
	w.Sh("cp '" + w.Exe + "' ../belay && git init -q -b main --template=")
	w.Exe, w.Env = fixtureRoot+"/belay", append(w.Env, "PATH=/usr/bin:/bin")
	w.Commit(scenario.ShShop)
	w.Belay(0, "init", "--yes", "--host", "claude")
	w.Belay(0, "config", "--user", "history", "10y")
	w.Remembered("The staging database listens on port 6543")
	w.Remembered("배포는 금요일에 하지 않는다", "--kind", "solution", "--file", "src/tax.c")
	w.Belay(0, "memory", "forget", w.Remembered("Walruses keep the ledger"))
	w.AddRule("Indent with tabs")
	w.AddRule("Use pnpm", "--project", "--command", "npm", "--bad", "npm i", "--good", "pnpm i")
	w.Belay(0, "profile", "--communication", "brief")
	w.Belay(0, "notes", "decision", "add", "Store money as cents", "--body", "Floats drifted.")
	w.Belay(0, "notes", "term", "add", "Loan", "One tool lent out.")
	w.Belay(0, "team", "token", "create", "ana")
	for _, state := range fixtureTasks {
		slug := string(state)
		w.Write(testkit.Files{".belay/tasks/" + slug + ".md": "# " + slug + "\n\n## Cases\n- It is " + slug + " ::test " +
			slug + "\n"})
		if state != task.Planned {
			w.Belay(0, "approve", slug, "--yes")
		}
		switch state {
		case task.Done:
			w.Belay(0, "task", "start", slug)
			w.AddTest(slug)
			w.Belay(0, "task", "done", "--retro", "Fees are whole cents.")
			w.Commit()
		case task.Dropped:
			w.Belay(0, "task", "drop", slug)
		case task.Blocked:
			w.Belay(0, "task", "block", slug, "no key")
		case task.Claimed:
			w.Sh("mv .belay/tasks/claimed.md .belay/done")
		case task.Active:
			w.Write(testkit.Files{"src/draft.c": "never committed\n"}) // so that its base is a snapshot
			w.Belay(0, "task", "start", slug)
		}
	}
	c := w.Chat("fixture")
	c.Prompts("Where do pelicans round the fee?")
	c.Asks("git push --force origin main")
	c.Writes("src/tax.c", "bad\n")
	c.IsSentBack("tax")
	scenario.Connect(t, w, nil).Call(true, "remember",
		scenario.Fields{"card": scenario.Fields{"next": "Round in src/tax.c"}})
	w.Belay(0, "export", "../export.jsonl")

	name, _ := filepath.Abs("testdata/stored/" + time.Now().Format(time.DateOnly) + ".tar.gz")
	user, _ := os.UserHomeDir()
	scenario.Lacks(t, w.Sh("cd .. && tar -c home/.belay project export.jsonl"), testkit.ModuleRoot(), user+"/",
		os.TempDir()+"/Test")
	w.Sh("mkdir -p '" + filepath.Dir(name) + "' && cd .. && tar --owner=0 --group=0 --numeric-owner -czf '" + name +
		"' home/.belay project export.jsonl")
}

func TestStoredFixturesOpenWhole(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "tar")
	names, _ := filepath.Glob(filepath.Join(testkit.ModuleRoot(), "test/storage/testdata/stored/*.tar.gz"))
	if len(names) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			w := fixtureWorld(t)
			if out, err := exec.Command("tar", "--no-same-owner", "-xmzf", name, "-C",
				fixtureRoot).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			findsAllStored(w)
		})
	}
}

func findsAllStored(w *scenario.World) {
	for _, state := range fixtureTasks {
		w.IsIn(string(state), state)
	}
	for command, wants := range map[string][]string{
		"status":              {"tax", "no key"},
		"task show done":      {"verified: It is done", "Approved by dev", "whole cents"},
		"recall staging":      {"port 6543"},
		"recall 배포":           {"금요일", "src/tax.c"},
		"recall pelicans":     {"round the fee"},
		"rule list":           {"Indent with tabs", "Use pnpm"},
		"profile show":        {"brief"},
		"notes decision list": {"Store money as cents"},
		"notes term list":     {"One tool lent out"},
		"guard log":           {"git push --force"},
		"team token list":     {"ana"},
		"config history":      {"3650d"},
	} {
		scenario.Contains(w.T, w.Belay(0, strings.Fields(command)...), wants...)
	}
	counted := scenario.Decode[struct{ Guard struct{ Stops int } }](w.T, w.Belay(0, "stats", "--json"))
	db, err := store.Open(store.Home(w.Home + "/.belay"))
	if err != nil {
		w.T.Fatal(err)
	}
	defer db.Close()
	var runs, cards int // both expire, so no command is sure to show them
	if err := db.QueryRow(`SELECT count(*), (SELECT count(*) FROM cards) FROM verdict_runs`).Scan(&runs,
		&cards); err != nil || runs < 2 || cards != 1 || counted.Guard.Stops != 1 {
		w.T.Errorf("%d runs, %d cards, %d stops: %v", runs, cards, counted.Guard.Stops, err)
	}
	if err := db.Sound(); err != nil {
		w.T.Error(err)
	}

	// The session goes on where it was: its rules hold, and the task's base is still there.
	c := &scenario.Chat{World: w, ID: "fixture", Continued: true}
	scenario.Contains(w.T, c.Asks("npm i"), "Use pnpm")
	c.Writes("src/tax.c", "still bad\n")
	c.IsSentBack("tax")
	w.Write(testkit.Files{"src/tax.c": "ok\n"})
	w.AddTest("active")
	scenario.Contains(w.T, w.Run("", "check").Stdout, "verified: It is active")
	w.IsIn("active", task.Verified)

	other := scenario.NewWorld(w.T, scenario.ShShop)
	other.Belay(0, "import", fixtureRoot+"/export.jsonl", "--yes")
	scenario.Contains(w.T, other.Belay(0, "export"), "port 6543", "Indent with tabs", "brief")
	scenario.Lacks(w.T, other.Belay(0, "export"), "Walruses")
}
