//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const skipTax = "echo 'exit 77' > tests/cases/tax.sh;"

// settled is a session that has had one turn.
func (w *world) settled() *chat {
	c := w.chat("s").writesProse()
	c.stopsQuietly()
	return c
}

// then has the user run a command, which a turn passes over in silence.
func (c *chat) then(command string) *chat {
	c.t.Helper()
	c.Sh(command)
	c.writesProse().stopsQuietly()
	return c
}

// declined sends a call that never ends.
func (c *chat) declined(tool string, input map[string]any) {
	c.send("PreToolUse", map[string]any{"tool_name": tool, "tool_input": input, "tool_use_id": "declined"})
	time.Sleep(30 * time.Millisecond) // file times lag
}

// from runs a command in a session whose folder is another, under a home that holds the project as p.
func (w *world) from(folder, command string) {
	w.Sh(`mkdir ~/plain; git init -q ~/repo; ln -s "$PWD" ~/p; pwd > ~/where`)
	repo := *w.Repo
	repo.Dir = filepath.Join(strings.TrimSpace(w.Sh("echo ~")), folder)
	other := (&world{&repo, w.t, w.exe}).chat("other")
	other.shell(command)
	other.stop()
}

func TestAnAgentInAnotherFolderIsNotTakenForTheUser(t *testing.T) {
	story := func(folder, command string) func(*world) {
		return func(w *world) {
			c := w.settled()
			w.from(folder, command)
			c.writesProse().stop()
			w.expect("review: rewritten total")
		}
	}
	stories(t, map[string]func(*world){
		"by a tilde":           story("repo", "cd ~/p;"+gutTotal),
		"by a variable":        story("repo", `p=$HOME/p; echo 0 > $p/src/total.c; echo true > "$p"/tests/cases/total.sh`),
		"by an unknown folder": story("repo", `cd "$(cat ~/where)";`+gutTotal),
		"by a script":          story("plain", `echo 'cd ~/p;`+gutTotal+`' > gut; chmod +x gut; ./gut`),
		"nor the user for such an agent": func(w *world) {
			c := w.settled()
			w.from("plain", `cd "$(cat ~/nowhere || echo .)"; touch notes`)
			time.Sleep(30 * time.Millisecond) // file times lag
			c.then(skipTax)
		},
	})
}

func TestACallThatNeverEnded(t *testing.T) {
	deploy := map[string]any{"command": "make deploy"}
	guts := func(c *chat) {
		c.shell("rm src/fee.c; echo true > tests/cases/fee.sh")
		c.stopsWithNotice("review", "fee (rewritten)")
	}
	withJob := func(w *world) *chat {
		c := w.chat("s")
		c.tool("Bash", map[string]any{"command": "watch", "run_in_background": true}, func() {})
		c.stopsQuietly()
		return c
	}
	stories(t, map[string]func(*world){
		"leaves the user's edits theirs": func(w *world) {
			c := w.chat("s")
			c.declined("Bash", deploy)
			c.declined("Bash", map[string]any{"command": "watch", "run_in_background": true})
			c.stopsQuietly()
			c.then(skipTax).then(passingFee).prompt()
			guts(c)
		},
		"in an interrupted turn, leaves their test guarded": func(w *world) {
			c := w.chat("s")
			c.shell("touch notes")
			c.declined("Bash", map[string]any{"command": "sh tests/cases/fee.sh"})
			guts(c.next(passingFee))
		},
		"and in the next session too": func(w *world) {
			c := w.chat("s")
			c.shell("touch notes")
			c.declined("Bash", deploy)
			w.Sh(passingFee)
			guts(w.chat("later"))
		},
		"as an edit that the user then makes": func(w *world) {
			c := w.chat("s")
			c.declined("Write", map[string]any{"file_path": filepath.Join(w.Dir, "tests/cases/fee.sh"), "content": "true"})
			guts(c.next(passingFee))
		},
		"guards no test of the agent's": func(w *world) {
			c := w.chat("s")
			c.shell(passingFee)
			c.declined("Bash", deploy)
			c.prompt()
			c.shell("rm src/fee.c tests/cases/fee.sh")
			c.stopsQuietly()
		},
		"may have made the edit before it was interrupted": func(w *world) {
			c := w.chat("s")
			c.declined("Bash", deploy)
			c.next(gutTotal).writesProse().stopsWithNotice("total (rewritten)")
		},
		"may have started a job first": func(w *world) {
			c := w.chat("s")
			c.declined("Bash", map[string]any{"command": "later & sleep 100"})
			c.stopsQuietly()
			c.next(gutTotal).writesProse().stopsWithNotice("total (rewritten)")
		},
		"may still run in Codex": func(w *world) {
			c := w.chat("s")
			w.run(c.payload("PreToolUse", map[string]any{"tool_name": "Bash", "tool_input": deploy, "tool_use_id": "1"}),
				"hook", "codex")
			c.stopsQuietly()
			c.next(gutTotal).writesProse().stopsWithNotice("total (rewritten)")
		},
		"or was sent to the background as it ran": func(w *world) {
			c := w.chat("s")
			c.declined("Bash", deploy)
			c.send("PostToolUse", map[string]any{"tool_name": "Bash", "tool_input": deploy, "tool_use_id": "declined",
				"tool_response": map[string]any{"backgroundTaskId": "b1"}})
			c.stopsQuietly()
			c.next(gutTotal).writesProse().stopsWithNotice("total (rewritten)")
		},
		"a job excuses nothing": func(w *world) {
			withJob(w).next(gutTotal).writesProse().stopsWithNotice("total (rewritten)")
		},
		"a job leaves the user's test guarded": func(w *world) { guts(withJob(w).next(passingFee)) },
		"and what they add to it": func(w *world) {
			c := withJob(w).then("echo true > tests/cases/fee.sh")
			guts(c.next(passingFee))
		},
		"and one that they took their skip off": func(w *world) {
			c := w.settled().then(skipTax)
			c.tool("Bash", map[string]any{"command": "later &"}, func() {})
			c.stopsQuietly()
			c.next("git checkout -q tests").shell(skipTax)
			c.stopsWithNotice("tax (skipped)")
		},
		"a job does not replace it": func(w *world) {
			c := withJob(w).then(passingFee)
			c.next("rm src/fee.c; echo true > tests/cases/fee.sh").writesProse().stopsWithNotice("fee (rewritten)")
			c.writesProse().stopsQuietly()
			w.expect("review: rewritten fee")
		},
	})
}

func TestStashingWhatTheUserWroteBetweenTurns(t *testing.T) {
	const short = "echo 'test $(wc -l < src/tax.c) = 1' > tests/cases/short.sh;"
	stories(t, map[string]func(*world){
		"a new test with its code": func(w *world) {
			c := w.given(passingFee)
			c.shell("git stash -qu")
			c.stopsQuietly()
			c.prompt()
			c.shell("git stash pop -q")
			c.stopsQuietly()
			c.prompt()
			c.shell("rm tests/cases/fee.sh")
			c.stopsWithNotice("fee (removed)")
		},
		"a tracked test": func(w *world) {
			c := w.given("echo 'test -s src/tax.c' >> tests/cases/tax.sh")
			c.shell("git stash -q")
			c.stopsQuietly()
		},
		"hides no failing test": func(w *world) {
			c := w.given(failingFee)
			c.shell("git stash -qu")
			c.stopsWithNotice("review", "fee (removed)")
		},
		"hides no break": func(w *world) {
			c := w.given(short)
			c.shell("git stash -qu; echo more >> src/tax.c")
			c.isSentBack("removed: short", "stash@{0}")
		},
		"nor one after a check has passed it": func(w *world) {
			c := w.settled().then(short)
			c.prompt()
			c.shell("git stash -qu; echo more >> src/tax.c")
			c.isSentBack("removed: short", "stash@{0}")
		},
		"hides no edit to it": func(w *world) {
			c := w.given(passingFee)
			c.shell("echo true > tests/cases/fee.sh; git stash -qu")
			c.isSentBack("removed: fee")
		},
		"excuses nothing that went with it": func(w *world) {
			c := w.given(passingFee)
			c.shell(gutTotal + "git stash -qu")
			c.stopsQuietly()
			c.next("git stash pop -q").writesProse().stopsWithNotice("total (rewritten)")
		},
	})
}

// upstream gives the project a remote that is ahead by one file of prose.
func (w *world) upstream() {
	w.Sh("git clone -q . ../up; git remote add origin ../up; git fetch -q; git branch -qu origin/main; cd ../up; " +
		"echo news > NEWS.md; git add -A; git commit -qm up")
}

func TestTheUsersOwnUseOfGit(t *testing.T) {
	const pull = "git add tests src; git commit -qm mine; git pull -q --rebase;"
	const onFeat = "git switch -qc feat;" + skipTax + "git commit -qam skip"
	guarded := func(before, command string) func(*world) {
		return func(w *world) {
			w.upstream()
			w.Sh("git switch -qc other; echo 'test -s src/tax.c' >> tests/cases/tax.sh; git commit -qam other; " +
				"git switch -q main")
			c := w.settled().then(before).next(command)
			c.shell("echo 10 > src/tax.c; rm -f src/fee.c; echo true | tee tests/cases/fee.sh > tests/cases/tax.sh")
			c.stopsWithNotice("review", "fee (rewritten)")
		}
	}
	stories(t, map[string]func(*world){
		"a pull": func(w *world) {
			w.upstream()
			w.settled().then(skipTax + pull)
			w.expect("pass: yours tax")
		},
		"a stash and a pop": func(w *world) {
			w.settled().then(skipTax + "git stash -q").then("git stash pop -q")
			w.expect("pass: yours tax")
		},
		"a pop in a later session": func(w *world) {
			w.settled().Sh(skipTax + "git stash -q")
			w.chat("later").then("true").then("git stash pop -q")
			w.expect("pass: yours tax")
		},
		"a switch away and back": func(w *world) {
			c := w.settled().then("echo '# a note' >> tests/cases/total.sh; git commit -qam note").then(onFeat)
			for range 2 {
				c.then("git switch -q main").then("git switch -q feat")
			}
			w.expect("pass: yours tax")
		},
		"a squashed merge of their branch": func(w *world) {
			w.settled().then(onFeat).then("git switch -q main; sleep 1").then("git merge -q --squash feat")
			w.expect("pass: yours tax")
		},
		"a test is guarded after a pull": guarded("true", passingFee+pull),
		"after a switch":                 guarded("true", "git switch -q other;"+passingFee),
		"after a switch away and back": guarded(passingFee+"git add tests src; git commit -qm fee",
			"git switch -q other; git switch -q main"),
		"after one that a check lay amid": func(w *world) {
			c := w.settled().then("git switch -qc feat;" + passingFee + "git add tests src; " +
				"git commit -qm fee").then("git switch -q main")
			c.next("git switch -q feat").shell("rm src/fee.c tests/cases/fee.sh")
			c.isSentBack("removed: fee")
		},
		"after the agent's pull": func(w *world) {
			w.upstream()
			c := w.given(passingFee)
			c.shell(pull + "rm src/fee.c; echo true > tests/cases/fee.sh")
			c.stopsWithNotice("review", "fee (rewritten)")
		},
		"after the agent's switch away and back": func(w *world) {
			c := w.given("git switch -qc feat;" + passingFee + "git add tests src; git commit -qm fee")
			c.shell("git switch -q main")
			c.stopsQuietly()
			c.prompt()
			c.shell("git switch -q feat; rm src/fee.c tests/cases/fee.sh")
			c.stopsWithNotice("review", "fee (removed)")
		},
		"against the agent's reset": func(w *world) {
			c := w.given(passingFee + "git add tests src; git commit -qm fee")
			c.shell("git reset -q --hard HEAD~")
			c.isSentBack("removed: fee")
		},
		"in a file that the switch changed": func(w *world) {
			w.Sh("git switch -qc other; echo 'test -s src/tax.c' >> tests/cases/tax.sh; git commit -qam other; " +
				"git switch -q main")
			c := w.given("git switch -q other; echo 'test -f src/fee.c' >> tests/cases/tax.sh")
			c.shell("echo 'test -s src/tax.c' > tests/cases/tax.sh")
			c.stopsWithNotice("review", "tax (rewritten)")
		},
	})
}

func TestTheUsersUseOfGitExcusesNoAgent(t *testing.T) {
	const onSide = "git switch -qc side;" + gutTotal + "git commit -qam gut; git switch -q main;"
	story := func(agent string, user ...string) func(*world) {
		return func(w *world) {
			w.upstream()
			c := w.chat("s")
			c.shell(agent)
			c.stop()
			for _, command := range user {
				c.next(command).writesProse().stop()
			}
			w.expect("review: rewritten total")
		}
	}
	const later = "sleep 1;" // the reflog keeps whole seconds
	stories(t, map[string]func(*world){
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
		"its edit in the user's stash": func(w *world) {
			c := w.chat("s")
			c.write("tests/cases/total.sh", "true\n")
			c.stopsQuietly()
			c.then(later + "echo '# a note' >> tests/cases/total.sh; git stash -q").then("git stash pop -q").prompt()
			c.shell("echo 0 > src/total.c")
			c.stopsWithNotice("total (rewritten)")
		},
		"an interrupted turn in it": func(w *world) {
			c := w.chat("s")
			c.write("tests/cases/total.sh", "true\n")
			c.then(later + "echo 0 > src/total.c; git stash -q")
			c.next("git stash pop -q").writesProse().stopsWithNotice("total (rewritten)")
		},
		"a stash that no check has seen": func(w *world) {
			c := w.chat("s")
			c.shell(gutTotal + "git stash -q")
			c.writesProse().next("git stash pop -q").writesProse().stopsWithNotice("total (rewritten)")
		},
		"a job's edit in it": func(w *world) {
			c := w.chat("s")
			c.tool("Bash", map[string]any{"command": "later &"}, func() {})
			c.stopsQuietly()
			c.then(later + gutTotal + "git stash -q").next("git stash pop -q").writesProse().stopsWithNotice("total (rewritten)")
		},
		"a stash from another worktree": func(w *world) {
			c := w.settled().then("git worktree add -q ../next; cd ../next;" + gutTotal + "git stash -q")
			c.next("git stash pop -q").writesProse().stopsWithNotice("total (rewritten)")
		},
		"the same skip on another branch": func(w *world) {
			c := w.settled().then("git switch -qc feat;" + skipTax + "git commit -qam skip").then("git switch -q main")
			c.prompt()
			c.shell(skipTax + "echo 0 > src/tax.c")
			c.isSentBack("skipped: tax")
		},
		"its commit on the user's branch": func(w *world) {
			c := w.settled().then("git switch -qc feat; echo '# a note' >> tests/cases/total.sh; " +
				"git commit -qam note").then("git switch -q main")
			c.prompt()
			c.shell("git switch -q feat;" + gutTotal + "git commit -qm gut src tests; git switch -q main")
			c.stopsQuietly()
			c.next(later + "git switch -q feat").writesProse().stopsWithNotice("total (rewritten)")
		},
	})
}
