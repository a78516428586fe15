//go:build unix

package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3/driver"

	"github.com/belay/belay/internal/platform/store"
)

// bytesUnder maps each file and folder at or under path to its content.
func bytesUnder(t testing.TB, path string) map[string]string {
	t.Helper()
	all := map[string]string{}
	if err := filepath.WalkDir(path, func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(name)
		all[name] = string(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return all
}

func (w *world) alter(database, statement string) {
	w.t.Helper()
	db, err := driver.Open(store.URI(filepath.Join(w.Home, ".belay", database), "_pragma=busy_timeout(15000)"))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(statement)
	}
	if err != nil {
		w.t.Fatal(err)
	}
}

func TestANewerStoreIsRefusedAndUntouched(t *testing.T) {
	t.Parallel()
	const refusal = "newer belay: upgrade belay"
	for name, c := range map[string]struct {
		path    string
		upgrade func(*world)
	}{
		"home":     {"../home/.belay", func(w *world) { w.Write(files{"../home/.belay/format": "2\n"}) }},
		"project":  {".belay", func(w *world) { w.Write(files{".belay/format": "\ufeff2\r\n"}) }},
		"database": {"../home/.belay/belay.db", func(w *world) { w.alter("belay.db", "PRAGMA user_version = 2") }},
		"a feature": {"../home/.belay/belay.db", func(w *world) {
			w.alter("belay.db", "INSERT OR REPLACE INTO migrations VALUES ('show', 9)")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := watchedWorld(t, shShop)
			w.Env = append(w.Env, "TMPDIR="+t.TempDir())
			w.planned("It works ::manual")
			w.addRule("Indent with tabs")
			c.upgrade(w)
			before := bytesUnder(t, filepath.Join(w.Dir, c.path))

			commands := []string{"status", "check", "remember fees", "recall fees", "rule add Be-brief", "task list",
				"task drop fee", "approve --all --yes",
				"export", "doctor", "doctor --fix", "init --yes --host claude"}
			if !strings.HasSuffix(c.path, ".db") {
				commands = append(commands, "notes term add Loan Lent", "config plan off")
			}
			for _, command := range commands {
				if out := w.run("", strings.Fields(command)...); out.exit == 0 ||
					!strings.Contains(out.stdout+out.stderr, refusal) {
					t.Errorf("%s: %+v", command, out)
				}
			}
			tools := connect(t, w, nil)
			contains(t, tools.call(false, "remember", fields{"items": []fields{{"text": "Fees are whole cents"}}}), refusal)
			contains(t, tools.call(false, "task", fields{"action": "add", "plan": feePlan}), refusal)

			session := &chat{world: w, id: "one"}
			contains(t, session.send("SessionStart", fields{"source": "startup"}).SystemMessage, refusal)
			contains(t, session.prompt().SystemMessage, refusal)
			for range 3 {
				r := session.send("PreToolUse",
					fields{"tool_name": "Bash", "tool_input": fields{"command": "ls"}, "tool_use_id": "1"})
				if r != (reply{}) {
					t.Errorf("a tool call after the user was told: %+v", r)
				}
			}
			contains(t, session.asks("rm -rf src .git"), "would delete")
			session.write("src/tax.c", "bad")
			session.stopsWithNotice(refusal)
			if !maps.Equal(before, bytesUnder(t, filepath.Join(w.Dir, c.path))) {
				t.Errorf("%s has changed", c.path)
			}
		})
	}
}

func TestANewerTeamDatabaseOrExportIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.belay(0, "team", "token", "create", "ana")
	w.alter("team.db", "INSERT INTO migrations VALUES ('board', 99)")
	w.remembered("Fees are whole cents")
	w.Write(files{"../newer.jsonl": strings.Replace(w.run("", "export").stdout, `"version":1`, `"version":2`, 1) +
		`{"type":"hologram"}` + "\n"})
	before := bytesUnder(t, filepath.Join(w.Home, ".belay"))
	for _, command := range []string{"team token create ben", "team serve --listen 127.0.0.1:0",
		"import ../newer.jsonl --yes"} {
		said := w.belay(2, strings.Fields(command)...)
		contains(t, said, "newer belay: upgrade belay")
		lacks(t, said, "needs")
	}
	if !maps.Equal(before, bytesUnder(t, filepath.Join(w.Home, ".belay"))) {
		t.Error("belay's folder has changed")
	}
}

func TestWhatNothingWillComeBackForIsSwept(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.Sh("git worktree add -q ../gone && git worktree add -q ../lately && echo bad | tee src/tax.c ../gone/src/tax.c " +
		"../lately/src/tax.c")
	home := filepath.Join(w.Home, ".belay")
	w.belay(1, "check")
	w.belay(1, "-C", "../gone", "check")
	w.Sh(`cd ~/.belay && mkdir -p lifts sessions/old sessions/callers && touch .belay-PARTIAL lifts/unused sessions/old/trail &&
		for i in $(seq 10 29); do mkdir -p backups/codex-200101$i-000000-1; done`)
	old := time.Now().Add(-31 * 24 * time.Hour)
	for path := range bytesUnder(t, home) {
		_ = os.Chtimes(path, old, old)
	}
	w.belay(1, "-C", "../lately", "check")
	w.Sh("rm -rf ../gone ../lately")
	w.run((&chat{world: w, id: "one"}).payload("SessionStart", fields{"source": "startup"}), "hook-worker", "claude")
	lacks(t, w.Sh("cat ~/.belay/worktrees/*/root"), "gone")
	contains(t, w.Sh("cat ~/.belay/worktrees/*/root"), "project", "lately")
	contains(t, w.Sh("ls -d ~/.belay/worktrees/*/scratch | wc -l"), "1")
	w.expect("fail: regressed tax")
	w.chat("one")
	kept := w.Sh("cd ~/.belay && find . -maxdepth 2")
	lacks(t, kept, "PARTIAL", "unused", "sessions/old", "20010111", "20010119")
	contains(t, kept, "20010110", "20010120", "20010129")
}
