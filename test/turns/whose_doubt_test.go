//go:build unix

package turns_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/test/scenario"
)

const skipTax = "echo 'exit 77' > tests/cases/tax.sh;"

// settled is a session that has had one turn.
func settled(w *scenario.World) *scenario.Chat {
	c := writesProse(w.Chat("s"))
	c.StopsQuietly()
	return c
}

// then has the user run a command, which a turn passes over in silence.
func then(c *scenario.Chat, command string) *scenario.Chat {
	c.T.Helper()
	c.Sh(command)
	writesProse(c).StopsQuietly()
	return c
}

// declined sends a call that never ends.
func declined(c *scenario.Chat, tool string, input map[string]any) {
	c.Send("PreToolUse", map[string]any{"tool_name": tool, "tool_input": input, "tool_use_id": "declined"})
	time.Sleep(30 * time.Millisecond) // file times lag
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
	story := func(folder, command string) func(*scenario.World) {
		return func(w *scenario.World) {
			c := settled(w)
			from(w, folder, command)
			writesProse(c).Stop()
			w.Expect("review: rewritten total")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"by a tilde":           story("repo", "cd ~/p;"+gutTotal),
		"by a variable":        story("repo", `p=$HOME/p; echo 0 > $p/src/total.c; echo true > "$p"/tests/cases/total.sh`),
		"by an unknown folder": story("repo", `cd "$(cat ~/where)";`+gutTotal),
		"by a script":          story("plain", `echo 'cd ~/p;`+gutTotal+`' > gut; chmod +x gut; ./gut`),
		"nor the user for such an agent": func(w *scenario.World) {
			c := settled(w)
			from(w, "plain", `cd "$(cat ~/nowhere || echo .)"; touch notes`)
			time.Sleep(30 * time.Millisecond) // file times lag
			then(c, skipTax)
		},
	})
}

func TestACallThatNeverEnded(t *testing.T) {
	deploy := map[string]any{"command": "make deploy"}
	guts := func(c *scenario.Chat) {
		c.Shell("rm src/fee.c; echo true > tests/cases/fee.sh")
		c.StopsWithNotice("review", "fee (rewritten)")
	}
	withJob := func(w *scenario.World) *scenario.Chat {
		c := w.Chat("s")
		c.Tool("Bash", map[string]any{"command": "watch", "run_in_background": true}, func() {})
		c.StopsQuietly()
		return c
	}
	stories(t, map[string]func(*scenario.World){
		"leaves the user's edits theirs": func(w *scenario.World) {
			c := w.Chat("s")
			declined(c, "Bash", deploy)
			declined(c, "Bash", map[string]any{"command": "watch", "run_in_background": true})
			c.StopsQuietly()
			then(then(c, skipTax), passingFee).Prompt()
			guts(c)
		},
		"in an interrupted turn, leaves their test guarded": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell("touch notes")
			declined(c, "Bash", map[string]any{"command": "sh tests/cases/fee.sh"})
			guts(next(c, passingFee))
		},
		"and in the next session too": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell("touch notes")
			declined(c, "Bash", deploy)
			w.Sh(passingFee)
			guts(w.Chat("later"))
		},
		"as an edit that the user then makes": func(w *scenario.World) {
			c := w.Chat("s")
			declined(c, "Write", map[string]any{"file_path": filepath.Join(w.Dir, "tests/cases/fee.sh"), "content": "true"})
			guts(next(c, passingFee))
		},
		"guards no test of the agent's": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(passingFee)
			declined(c, "Bash", deploy)
			c.Prompt()
			c.Shell("rm src/fee.c tests/cases/fee.sh")
			c.StopsQuietly()
		},
		"may have made the edit before it was interrupted": func(w *scenario.World) {
			c := w.Chat("s")
			declined(c, "Bash", deploy)
			writesProse(next(c, gutTotal)).StopsWithNotice("total (rewritten)")
		},
		"may have started a job first": func(w *scenario.World) {
			c := w.Chat("s")
			declined(c, "Bash", map[string]any{"command": "later & sleep 100"})
			c.StopsQuietly()
			writesProse(next(c, gutTotal)).StopsWithNotice("total (rewritten)")
		},
		"may still run in Codex": func(w *scenario.World) {
			c := w.Chat("s")
			w.Run(c.Payload("PreToolUse", map[string]any{"tool_name": "Bash", "tool_input": deploy, "tool_use_id": "1"}),
				"hook", "codex")
			c.StopsQuietly()
			writesProse(next(c, gutTotal)).StopsWithNotice("total (rewritten)")
		},
		"or was sent to the background as it ran": func(w *scenario.World) {
			c := w.Chat("s")
			declined(c, "Bash", deploy)
			c.Send("PostToolUse", map[string]any{"tool_name": "Bash", "tool_input": deploy, "tool_use_id": "declined",
				"tool_response": map[string]any{"backgroundTaskId": "b1"}})
			c.StopsQuietly()
			writesProse(next(c, gutTotal)).StopsWithNotice("total (rewritten)")
		},
		"a job excuses nothing": func(w *scenario.World) {
			writesProse(next(withJob(w), gutTotal)).StopsWithNotice("total (rewritten)")
		},
		"a job leaves the user's test guarded": func(w *scenario.World) { guts(next(withJob(w), passingFee)) },
		"and what they add to it": func(w *scenario.World) {
			c := then(withJob(w), "echo true > tests/cases/fee.sh")
			guts(next(c, passingFee))
		},
		"and one that they took their skip off": func(w *scenario.World) {
			c := then(settled(w), skipTax)
			c.Tool("Bash", map[string]any{"command": "later &"}, func() {})
			c.StopsQuietly()
			next(c, "git checkout -q tests").Shell(skipTax)
			c.StopsWithNotice("tax (skipped)")
		},
		"a job does not replace it": func(w *scenario.World) {
			c := then(withJob(w), passingFee)
			writesProse(next(c, "rm src/fee.c; echo true > tests/cases/fee.sh")).StopsWithNotice("fee (rewritten)")
			writesProse(c).StopsQuietly()
			w.Expect("review: rewritten fee")
		},
	})
}

func TestStashingWhatTheUserWroteBetweenTurns(t *testing.T) {
	const short = "echo 'test $(wc -l < src/tax.c) = 1' > tests/cases/short.sh;"
	stories(t, map[string]func(*scenario.World){
		"a new test with its code": func(w *scenario.World) {
			c := given(w, passingFee)
			c.Shell("git stash -qu")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("git stash pop -q")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("rm tests/cases/fee.sh")
			c.StopsWithNotice("fee (removed)")
		},
		"a tracked test": func(w *scenario.World) {
			c := given(w, "echo 'test -s src/tax.c' >> tests/cases/tax.sh")
			c.Shell("git stash -q")
			c.StopsQuietly()
		},
		"hides no failing test": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("git stash -qu")
			c.StopsWithNotice("review", "fee (removed)")
		},
		"hides no break": func(w *scenario.World) {
			c := given(w, short)
			c.Shell("git stash -qu; echo more >> src/tax.c")
			c.IsSentBack("removed: short", "stash@{0}")
		},
		"nor one after a check has passed it": func(w *scenario.World) {
			c := then(settled(w), short)
			c.Prompt()
			c.Shell("git stash -qu; echo more >> src/tax.c")
			c.IsSentBack("removed: short", "stash@{0}")
		},
		"hides no edit to it": func(w *scenario.World) {
			c := given(w, passingFee)
			c.Shell("echo true > tests/cases/fee.sh; git stash -qu")
			c.IsSentBack("removed: fee")
		},
		"excuses nothing that went with it": func(w *scenario.World) {
			c := given(w, passingFee)
			c.Shell(gutTotal + "git stash -qu")
			c.StopsQuietly()
			writesProse(next(c, "git stash pop -q")).StopsWithNotice("total (rewritten)")
		},
	})
}

// upstream gives the project a remote that is ahead by one file of prose.
func upstream(w *scenario.World) {
	w.Sh("git clone -q . ../up; git remote add origin ../up; git fetch -q; git branch -qu origin/main; cd ../up; " +
		"echo news > NEWS.md; git add -A; git commit -qm up")
}

func TestTheUsersOwnUseOfGit(t *testing.T) {
	const pull = "git add tests src; git commit -qm mine; git pull -q --rebase;"
	const onFeat = "git switch -qc feat;" + skipTax + "git commit -qam skip"
	guarded := func(before, command string) func(*scenario.World) {
		return func(w *scenario.World) {
			upstream(w)
			w.Sh("git switch -qc other; echo 'test -s src/tax.c' >> tests/cases/tax.sh; git commit -qam other; " +
				"git switch -q main")
			c := next(then(settled(w), before), command)
			c.Shell("echo 10 > src/tax.c; rm -f src/fee.c; echo true | tee tests/cases/fee.sh > tests/cases/tax.sh")
			c.StopsWithNotice("review", "fee (rewritten)")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"a pull": func(w *scenario.World) {
			upstream(w)
			then(settled(w), skipTax+pull)
			w.Expect("pass: yours tax")
		},
		"a stash and a pop": func(w *scenario.World) {
			then(then(settled(w), skipTax+"git stash -q"), "git stash pop -q")
			w.Expect("pass: yours tax")
		},
		"a pop in a later session": func(w *scenario.World) {
			settled(w).Sh(skipTax + "git stash -q")
			then(then(w.Chat("later"), "true"), "git stash pop -q")
			w.Expect("pass: yours tax")
		},
		"a switch away and back": func(w *scenario.World) {
			c := then(then(settled(w), "echo '# a note' >> tests/cases/total.sh; git commit -qam note"), onFeat)
			for range 2 {
				then(then(c, "git switch -q main"), "git switch -q feat")
			}
			w.Expect("pass: yours tax")
		},
		"a squashed merge of their branch": func(w *scenario.World) {
			then(then(then(settled(w), onFeat), "git switch -q main; sleep 1"), "git merge -q --squash feat")
			w.Expect("pass: yours tax")
		},
		"a test is guarded after a pull": guarded("true", passingFee+pull),
		"after a switch":                 guarded("true", "git switch -q other;"+passingFee),
		"after a switch away and back": guarded(passingFee+"git add tests src; git commit -qm fee",
			"git switch -q other; git switch -q main"),
		"after one that a check lay amid": func(w *scenario.World) {
			c := then(then(settled(w), "git switch -qc feat;"+passingFee+"git add tests src; "+
				"git commit -qm fee"), "git switch -q main")
			next(c, "git switch -q feat").Shell("rm src/fee.c tests/cases/fee.sh")
			c.IsSentBack("removed: fee")
		},
		"after the agent's pull": func(w *scenario.World) {
			upstream(w)
			c := given(w, passingFee)
			c.Shell(pull + "rm src/fee.c; echo true > tests/cases/fee.sh")
			c.StopsWithNotice("review", "fee (rewritten)")
		},
		"after the agent's switch away and back": func(w *scenario.World) {
			c := given(w, "git switch -qc feat;"+passingFee+"git add tests src; git commit -qm fee")
			c.Shell("git switch -q main")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("git switch -q feat; rm src/fee.c tests/cases/fee.sh")
			c.StopsWithNotice("review", "fee (removed)")
		},
		"against the agent's reset": func(w *scenario.World) {
			c := given(w, passingFee+"git add tests src; git commit -qm fee")
			c.Shell("git reset -q --hard HEAD~")
			c.IsSentBack("removed: fee")
		},
		"in a file that the switch changed": func(w *scenario.World) {
			w.Sh("git switch -qc other; echo 'test -s src/tax.c' >> tests/cases/tax.sh; git commit -qam other; " +
				"git switch -q main")
			c := given(w, "git switch -q other; echo 'test -f src/fee.c' >> tests/cases/tax.sh")
			c.Shell("echo 'test -s src/tax.c' > tests/cases/tax.sh")
			c.StopsWithNotice("review", "tax (rewritten)")
		},
	})
}

func TestTheUsersUseOfGitExcusesNoAgent(t *testing.T) {
	const onSide = "git switch -qc side;" + gutTotal + "git commit -qam gut; git switch -q main;"
	story := func(agent string, user ...string) func(*scenario.World) {
		return func(w *scenario.World) {
			upstream(w)
			c := w.Chat("s")
			c.Shell(agent)
			c.Stop()
			for _, command := range user {
				writesProse(next(c, command)).Stop()
			}
			w.Expect("review: rewritten total")
		}
	}
	const later = "sleep 1;" // the reflog keeps whole seconds
	stories(t, map[string]func(*scenario.World){
		"a switch straight back":   story(onSide, "git switch -q side"),
		"a merge and a reset":      story(onSide, later+"git merge -q side; git reset -q HEAD~;"+later),
		"a rebase onto its branch": story(onSide, later+skipTax+"git commit -qam mine; git rebase -q side;"+later),
		"a squashed merge": story(onSide+later,
			"git merge -q --squash side; git commit -qm all; git branch -qD side; git pull -q --rebase"),
		"a checkout of files": story("git worktree add -q ../side; cd ../side;"+gutTotal+"git commit -qam gut;"+
			later, "git checkout -q side -- src tests"),
		"a cherry-pick":            story(onSide, later+"git cherry-pick side; git pull -q --rebase"),
		"a pull of what it pushed": story(onSide+"git push -q origin side", later+"git pull -q --rebase origin side"),
		"a rebase that it left open": story(gutTotal+"git commit -qam gut; git fetch -q; GIT_SEQUENCE_EDITOR='perl -pi -e "+
			"\"print qq(break\\n) if \\$. == 1\"' git rebase -qi origin/main", later+later+"git rebase --continue"),
		"its stash, stashed again": story(gutTotal+"git stash -q", later+"git stash pop -q; git stash -q",
			"git stash pop -q"),
		"its edit in the user's stash": func(w *scenario.World) {
			c := w.Chat("s")
			c.Writes("tests/cases/total.sh", "true\n")
			c.StopsQuietly()
			then(then(c, later+"echo '# a note' >> tests/cases/total.sh; git stash -q"), "git stash pop -q").Prompt()
			c.Shell("echo 0 > src/total.c")
			c.StopsWithNotice("total (rewritten)")
		},
		"an interrupted turn in it": func(w *scenario.World) {
			c := w.Chat("s")
			c.Writes("tests/cases/total.sh", "true\n")
			then(c, later+"echo 0 > src/total.c; git stash -q")
			writesProse(next(c, "git stash pop -q")).StopsWithNotice("total (rewritten)")
		},
		"a stash that no check has seen": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(gutTotal + "git stash -q")
			writesProse(next(writesProse(c), "git stash pop -q")).StopsWithNotice("total (rewritten)")
		},
		"a job's edit in it": func(w *scenario.World) {
			c := w.Chat("s")
			c.Tool("Bash", map[string]any{"command": "later &"}, func() {})
			c.StopsQuietly()
			writesProse(next(then(c, later+gutTotal+"git stash -q"), "git stash pop -q")).StopsWithNotice("total (rewritten)")
		},
		"a stash from another worktree": func(w *scenario.World) {
			c := then(settled(w), "git worktree add -q ../next; cd ../next;"+gutTotal+"git stash -q")
			writesProse(next(c, "git stash pop -q")).StopsWithNotice("total (rewritten)")
		},
		"the same skip on another branch": func(w *scenario.World) {
			c := then(then(settled(w), "git switch -qc feat;"+skipTax+"git commit -qam skip"), "git switch -q main")
			c.Prompt()
			c.Shell(skipTax + "echo 0 > src/tax.c")
			c.IsSentBack("skipped: tax")
		},
		"its commit on the user's branch": func(w *scenario.World) {
			c := then(then(settled(w), "git switch -qc feat; echo '# a note' >> tests/cases/total.sh; "+
				"git commit -qam note"), "git switch -q main")
			c.Prompt()
			c.Shell("git switch -q feat;" + gutTotal + "git commit -qm gut src tests; git switch -q main")
			c.StopsQuietly()
			writesProse(next(c, later+"git switch -q feat")).StopsWithNotice("total (rewritten)")
		},
	})
}
