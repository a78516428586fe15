//go:build unix

package turns_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestEveryToolMayWrite(t *testing.T) {
	all := map[string]func(*scenario.World){}
	for _, tool := range []string{"replace_string_in_file", "mcp__db__fetch_x"} {
		calls := func(w *scenario.World, command string) *scenario.Chat {
			c := writesProse(w.Chat("s"))
			c.Tool(tool, map[string]any{"what": 1}, func() { w.Sh(command) })
			return c
		}
		all[tool+" guts a test"] = func(w *scenario.World) {
			calls(w, breakTotalAndGutTest).StopsWithNotice("review", "total (rewritten)")
			w.Chat("later")
			w.Expect("review: rewritten total")
		}
		all[tool+" breaks the code"] = func(w *scenario.World) {
			calls(w, breakTotal).IsSentBack("regressed: total")
			w.Chat("later")
			w.Expect("fail: regressed total")
		}
	}
	all["whose start was missed"] = func(w *scenario.World) {
		c := afterOneTurn(w)
		w.Sh(breakTotal)
		c.Send("PostToolUse", map[string]any{"tool_name": "Bash", "tool_input": map[string]any{"command": "make"}})
		c.IsSentBack("regressed: total")
	}
	stories(t, all)
}

func TestAnOpenTurnHoldsTheBaseline(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	a := w.Chat("a")
	end := beginsCall(a, map[string]any{"command": "make"})
	writesProse(w.Chat("b")).StopsQuietly()
	w.Sh(breakTotal)
	w.Chat("c")
	w.Expect("fail: regressed total")
	end()
	a.IsSentBack("regressed: total")
}

func TestOverlappingCommandsSendNoInnocentSessionBack(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	a, b := w.Chat("a"), w.Chat("b")
	beginsCall(a, map[string]any{"command": "make"})
	b.Tool("Bash", map[string]any{"command": "lint"}, func() { w.Sh(breakTotal) })
	b.StopsWithNotice("not traced to this session", "total")
}

func TestThirtySessionsAtOnceForgiveNothing(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	var sessions sync.WaitGroup
	for i := range 30 {
		sessions.Go(func() {
			c := w.Chat(strconv.Itoa(i))
			if i%10 == 3 {
				c.Shell(breakTotal)
			} else {
				c.Shell("echo more > src/more" + c.ID + ".c")
			}
		})
	}
	sessions.Wait()
	w.Chat("last")
	w.Expect("fail: regressed total")
}

func TestASessionIsSilentOnAnothersUnfinishedTurn(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	a, b := w.Chat("a"), w.Chat("b")
	a.Shell(changeTaxAndItsTest + "echo 0 > src/total.c")
	writesProse(b).StopsQuietly()
	a.IsSentBack("regressed: total")
	writesProse(b).StopsQuietly()
	a.StopsWithNotice("NOT DONE", "tax (rewritten)")
	writesProse(b).StopsWithNotice("not traced to this session", "total")
}

// from runs a command in a session whose folder is another, under a home that holds the project as p.
func from(w *scenario.World, folder, command string) {
	w.Sh(`mkdir ~/plain; git init -q ~/repo; ln -s "$PWD" ~/p; pwd > ~/where`)
	repo := *w.Repo
	repo.Dir = filepath.Join(strings.TrimSpace(w.Sh("echo ~")), folder)
	other := (&scenario.World{Repo: &repo, T: w.T, Exe: w.Exe}).Chat("other")
	other.Shell(command)
	other.Stop()
}

func TestAnAgentInAnotherFolderIsNotTakenForTheUser(t *testing.T) {
	testkit.Slow(t)
	story := func(folder, command string) func(*scenario.World) {
		return func(w *scenario.World) {
			c := afterOneTurn(w)
			from(w, folder, command)
			writesProse(c).Stop()
			w.Expect("review: rewritten total")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"by a tilde":           story("repo", "cd ~/p;"+breakTotalAndGutTest),
		"by a variable":        story("repo", `p=$HOME/p; echo 0 > $p/src/total.c; echo true > "$p"/tests/cases/total.sh`),
		"by an unknown folder": story("repo", `cd "$(cat ~/where)";`+breakTotalAndGutTest),
		"by a script":          story("plain", `echo 'cd ~/p;`+breakTotalAndGutTest+`' > gut; chmod +x gut; ./gut`),
		"nor the user for such an agent": func(w *scenario.World) {
			c := afterOneTurn(w)
			from(w, "plain", `cd "$(cat ~/nowhere || echo .)"; touch notes`)
			w.LetFilesAge()
			writesProse(personRuns(c, skipTaxTest)).StopsQuietly()
		},
	})
}

func TestATurnThatHasNoStop(t *testing.T) {
	testkit.Slow(t)
	deploy := map[string]any{"command": "make deploy"}
	stories(t, map[string]func(*scenario.World){
		"is checked at the next one, though that wrote nothing": func(w *scenario.World) {
			c := w.Chat("s")
			beginsCall(c, deploy)
			personRuns(c, breakTotal).IsSentBack("regressed: total")
		},
		"ends with its session": func(w *scenario.World) {
			c := w.Chat("s")
			beginsCall(c, deploy)
			c.Send("SessionEnd", map[string]any{})
			w.Sh(skipTaxTest)
			writesProse(w.Chat("later")).StopsQuietly()
		},
		"holds the baseline after a kill, until a day has passed and a check clears it": func(w *scenario.World) {
			w.Chat("killed").Shell("echo more >> src/tax.c")
			c := afterOneTurn(w)
			writesProse(personRuns(c, skipTaxTest)).Stop()
			w.Expect("review: skipped tax")
			w.Sh("git checkout -q tests; touch -t 202001010000 ~/.belay/sessions/*/turn-*")
			writesProse(c).StopsQuietly()
			writesProse(personRuns(c, changeTaxAndItsTest)).StopsQuietly()
		},
	})
}

func TestABackgroundJobKeepsItsTurnOpen(t *testing.T) {
	testkit.Slow(t)
	none, one := []any{}, []any{map[string]string{"type": "shell", "status": "running"}}
	stops := func(c *scenario.Chat, tasks any) { c.Send("Stop", map[string]any{"background_tasks": tasks}) }
	story := func(command string, tasks any, want string) func(*scenario.World) {
		return func(w *scenario.World) {
			c := w.Chat("s")
			c.Tool("Bash", map[string]any{"command": command, "run_in_background": true}, func() {})
			stops(c, tasks)
			w.Sh(breakTotalAndGutTest)
			writesProse(w.Chat("other")).Stop()
			stops(writesProse(c), none)
			w.Expect(want)
		}
	}
	stories(t, map[string]func(*scenario.World){
		"until the host lists none": story("watch", none, "pass"),
		"while it lists one":        story("watch", one, "review: rewritten total"),
		"or has no list":            story("watch", nil, "review: rewritten total"),
		"or cannot know of it":      story("watch &", none, "review: rewritten total"),
		"as a command without an end may in Codex": func(w *scenario.World) {
			c := w.Chat("s")
			call := map[string]any{"tool_name": "Bash", "tool_input": map[string]any{"command": "make"}, "tool_use_id": "1"}
			w.Run(c.Payload("PreToolUse", call), "hook", "codex")
			c.StopsQuietly()
			writesProse(personRuns(c, breakTotalAndGutTest)).StopsWithNotice("total (rewritten)")
		},
	})
}

func TestASlowCheckKeepsItsOwnBaseline(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	w.Belay(0, "config", "checks.e2e.run", "! test -f src/new.c")
	w.Belay(0, "config", "checks.e2e.slow", "true")
	c := w.Chat("s")
	c.Writes("src/new.c", "")
	c.StopsQuietly()
	w.Sh(skipTaxTest)
	writesProse(w.Chat("later")).StopsQuietly()
	w.Expect("fail: regressed e2e")
	w.Sh("rm src/new.c")
	w.Expect("pass")
}
