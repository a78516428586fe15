//go:build unix

package turns_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestAnAgentsStashIsUncheckedWork(t *testing.T) {
	testkit.Slow(t)
	stashes := func(c *scenario.Chat, command string) *scenario.Chat {
		c.Shell(command + "git stash -qu")
		c.StopsQuietly()
		return c
	}
	story := func(agent, person, want string) func(*scenario.World) {
		return func(w *scenario.World) {
			writesProse(personRuns(stashes(w.Chat("s"), agent), person)).Stop()
			w.Chat("later")
			w.Expect(want)
		}
	}
	stories(t, map[string]func(*scenario.World){
		"popped":             story(breakTotal, "git stash pop -q", "fail: regressed total"),
		"applied, committed": story(breakTotal, "git stash apply -q; git commit -qam total", "fail: regressed total"),
		"with a new file":    story(addFailingFeeTest, "git stash pop -q", "fail: failing fee"),
		"beside their edit":  story(breakTotalAndGutTest, skipTaxTest+"git stash pop -q", "review: rewritten total"),
		"honest work":        story(addFeeAndItsTest, "git stash pop -q", "pass"),
		"left where it is":   story(breakTotal, "echo 5 > src/total.c", "pass: preexisting total"),
		"but not the person's work in it": func(w *scenario.World) {
			w.Sh(skipTaxTest)
			stashes(w.Chat("s"), "")
			writesProse(personRuns(w.Chat("later"), "git stash pop -q")).StopsQuietly()
		},
	})
}

func TestAChangeThatNoSnapshotRecordsIsChecked(t *testing.T) {
	testkit.Slow(t)
	withIgnoredCode := func(w *scenario.World) *scenario.Chat {
		w.Commit(testkit.Files{".gitignore": "lib/\n", "tests/cases/fee.sh": "grep -qx 1 lib/fee.c\n"})
		w.Write(testkit.Files{"lib/fee.c": "1\n"})
		w.Belay(0, "init", "--yes", "--host", "claude")
		return w.Chat("s")
	}
	breaks := func(c *scenario.Chat, command string) {
		c.Shell(command)
		c.IsSentBack("regressed: fee")
		c.StopsWithNotice("NOT DONE")
		c.Chat("later")
		c.Expect("fail: regressed fee")
		c.Prompt()
		c.Shell("echo 1 > lib/fee.c")
		c.StopsQuietly()
	}
	stories(t, map[string]func(*scenario.World){
		"an ignored file": func(w *scenario.World) { breaks(withIgnoredCode(w), "echo 2 > lib/fee.c") },
		"or its deletion": func(w *scenario.World) { breaks(withIgnoredCode(w), "rm lib/fee.c") },
		"after a turn that passed": func(w *scenario.World) {
			c := writesProse(withIgnoredCode(w))
			c.StopsQuietly()
			c.Prompt()
			breaks(c, "echo 2 > lib/fee.c")
		},
		"a harmless one is silent, beside an old failure too": func(w *scenario.World) {
			w.Commit(testkit.Files{"src/total.c": "0\n"})
			c := withIgnoredCode(w)
			c.Shell("echo more >> lib/fee.c; echo 1 > lib/new.c")
			c.StopsQuietly()
		},
		"data that the tests leave is not blamed for a service that is down": func(w *scenario.World) {
			w.Commit(testkit.Files{"tests/cases/service.sh": "! test -f ~/down\n"})
			c := personRuns(withIgnoredCode(w), "touch ~/down")
			c.Shell("date > lib/report.xml")
			c.StopsWithNotice("no verdict", "outside the project")
		},
		"line ends that git converts": func(w *scenario.World) {
			w.Sh("git config core.autocrlf input")
			c := w.Chat("s")
			c.Shell(`printf '100\r\n' > src/total.c`)
			c.IsSentBack("regressed: total")
			c.Shell("echo 100 > src/total.c")
			c.StopsQuietly()
		},
	})
}

func TestAnInterruptEndsTheTurn(t *testing.T) {
	testkit.Slow(t)
	story := func(event string) func(*scenario.World) {
		return func(w *scenario.World) {
			c := writesProse(w.Chat("s"))
			c.Send(event, scenario.Fields{})
			personRuns(c, addFeeAndItsTest).Shell("rm src/fee.c tests/cases/fee.sh")
			c.IsSentBack("removed: fee")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"so that the person's new test is guarded": story("Interrupt"),
		"as does an error of the API":              story("StopFailure"),
		"and forgives nothing": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(breakTotal)
			c.Send("Interrupt", scenario.Fields{})
			personRuns(c, addFeeAndItsTest).IsSentBack("regressed: total")
		},
	})
}

func TestGitWorksInASubmoduleOfTheBase(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.NewWorld(t, caseShop)
	w.Sh("git init -q ../rates; (cd ../rates; echo 1 > fee.c; git add .; git commit -qm fee; git tag v1);" +
		"git -c protocol.file.allow=always submodule -q add ../rates rates")
	w.Commit(testkit.Files{"tests/cases/fee.sh": `test "$(git -C rates describe --tags --dirty)" = v1 &&
		git ls-files --stage rates | grep -q ^160000 && grep -qx 100 src/total.c`})
	w.Sh(breakTotal)
	w.Expect("fail: regressed fee, regressed total")
	scenario.Lacks(t, w.Sh("git status --short"), "rates")
}
