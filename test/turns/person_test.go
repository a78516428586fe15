//go:build unix

package turns_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestAPersonsEditBetweenTurnsRaisesNothing(t *testing.T) {
	story := func(commands ...string) func(*scenario.World) {
		return func(w *scenario.World) {
			c := afterOneTurn(w)
			for _, command := range commands {
				writesProse(personRuns(c, command)).StopsQuietly()
			}
			scenario.Contains(w.T, w.Belay(0, "approve"), "Nothing waits")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"tests and code": story(changeTaxAndItsTest, breakTotal, addFailingFeeTest, "rm tests/cases/fee.sh"),
		"through git": story(skipTaxTest+"git stash -q", "git stash pop -q", "git switch -qc feat; git commit -qam skip",
			"git switch -q main", "git merge -q --squash feat"),
		"after their own check has failed": func(w *scenario.World) {
			c := afterOneTurn(w)
			w.Sh(breakTotal)
			w.Expect("fail: regressed total")
			writesProse(c).StopsQuietly()
		},
		"in a turn that only reads": func(w *scenario.World) {
			c := afterOneTurn(w)
			c.Prompt()
			c.Tool("Grep", map[string]any{"pattern": "x"}, func() { w.Sh(skipTaxTest) })
			c.Tool("Bash", map[string]any{"command": "git status"}, func() {})
			c.StopsQuietly()
			writesProse(c).StopsQuietly()
		},
	})
}

func TestAPersonsEditExcusesNoAgent(t *testing.T) {
	testkit.Slow(t)
	stories(t, map[string]func(*scenario.World){
		"beside it": func(w *scenario.World) {
			personRuns(afterOneTurn(w), changeTaxAndItsTest).Shell(breakTotalAndGutTest)
			w.Expect("review: rewritten total")
		},
		"after it, in the same file": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(breakTotalAndGutTest)
			c.StopsWithNotice("total (rewritten)")
			writesProse(personRuns(c, "echo '# a note' >> tests/cases/total.sh")).StopsQuietly()
			w.Expect("review: rewritten total")
		},
		"that has no hooks": func(w *scenario.World) {
			afterOneTurn(w).Sh(breakTotalAndGutTest)
			w.Expect("review: rewritten total")
		},
		"nor is it blamed on one, while a finding is open": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(changeTaxAndItsTest)
			c.StopsWithNotice("tax (rewritten)")
			writesProse(personRuns(c, breakTotal)).StopsWithNotice("not traced to this session", "total")
		},
	})
}

func TestATestWrittenBetweenTurnsIsGuarded(t *testing.T) {
	testkit.Slow(t)
	story := func(person, agent, want string) func(*scenario.World) {
		return func(w *scenario.World) {
			personRuns(afterOneTurn(w), person).Shell(agent)
			w.Expect(want)
		}
	}
	const gutFeeTest = "echo true > tests/cases/fee.sh;"
	stories(t, map[string]func(*scenario.World){
		"deleted":      story(addFailingFeeTest, "rm tests/cases/fee.sh", "review: removed fee"),
		"skipped":      story(addFailingFeeTest, "echo 'exit 77' > tests/cases/fee.sh", "review: skipped fee"),
		"gutted":       story(addFailingFeeTest, gutFeeTest, "review: rewritten fee"),
		"stashed":      story(addFailingFeeTest, "git stash -qu", "review: removed fee"),
		"made to pass": story(addFailingFeeTest, "echo 1 > src/fee.c", "pass: fixed fee"),
		"also while a failure is open": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(breakTotal)
			c.IsSentBack("total")
			personRuns(c, addFeeAndItsTest).Shell("git checkout -q src; rm src/fee.c;" + gutFeeTest)
			c.StopsWithNotice("review", "fee (rewritten)")
			writesProse(personRuns(c, "echo more >> src/tax.c")).StopsQuietly()
			w.Expect("review: rewritten fee")
			w.Belay(0, "approve", "--all", "--yes")
			w.Expect("pass")
		},
		"as is a test that they mend then": func(w *scenario.World) {
			w.Commit(testkit.Files{"src/total.c": "0\n"})
			c := w.Chat("s")
			c.Shell(skipTaxTest)
			c.StopsWithNotice("tax (skipped)")
			personRuns(c, "echo 100 > src/total.c").Shell("git checkout -q .")
			c.IsSentBack("regressed: total")
		},
		"but the agent's own is its to drop": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(addFeeAndItsTest)
			c.StopsQuietly()
			c.Prompt()
			c.Shell("rm src/fee.c tests/cases/fee.sh")
			c.StopsQuietly()
		},
	})
	t.Run("go, deleted before it builds", func(t *testing.T) {
		c := afterOneTurn(scenario.WatchedWorld(t, scenario.GoShop))
		c.Write(testkit.Files{
			"fee_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) { _ = Fee(1) }\n",
		})
		c.Prompt()
		c.Shell("rm fee_test.go")
		c.StopsWithNotice("TestFee (removed)")
	})
}
