//go:build unix

package turns_test

import (
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/ui/overview"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// caseShop has a file for each test: tests/NAME.sh passes, or is skipped with exit 77.
var caseShop = testkit.Files{
	".belay/config.toml":   "test = \"sh tests/run.sh\"\n",
	"src/total.c":          "100\n",
	"src/tax.c":            "10\n",
	"tests/cases/total.sh": "grep -qx 100 src/total.c\n",
	"tests/cases/tax.sh":   "grep -qx 10 src/tax.c\n",
	"tests/run.sh": `{ echo '<testsuite name="shop">'
for file in tests/cases/*.sh; do
	printf '<testcase name="%s" file="%s">' "$(basename $file .sh)" $file
	sh $file; case $? in 0) ;; 77) echo '<skipped/>' ;; *) echo '<failure message="wrong"/>' ;; esac
	echo '</testcase>'
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`,
}

const (
	newTax     = "echo 20 > src/tax.c; echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh;"
	failingFee = "echo 'test -f src/fee.c' > tests/cases/fee.sh;"
	passingFee = failingFee + "echo 1 > src/fee.c;"
	gutTotal   = "echo 0 > src/total.c; echo true > tests/cases/total.sh;"
)

func stories(t *testing.T, all map[string]func(w *scenario.World)) {
	t.Helper()
	t.Parallel()
	for name, story := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(scenario.WatchedWorld(t, caseShop))
		})
	}
}

// after starts a session once the user has run a command.
func after(w *scenario.World, command string) *scenario.Chat {
	w.Sh(command)
	return w.Chat("s")
}

// writesProse is a turn that cannot have changed any test.
func writesProse(c *scenario.Chat) *scenario.Chat {
	c.Prompt()
	c.Writes("README.md", time.Now().String())
	return c
}

func TestAStashTakesTheUsersWorkOutOfTheBase(t *testing.T) {
	stories(t, map[string]func(*scenario.World){
		"a fix, and a hotfix in the same file": func(w *scenario.World) {
			c := after(w, "echo 5 > src/tax.c; git commit -qam bug; printf '10\\n\\n\\n' > src/tax.c")
			c.Shell("git stash -q; git switch -qc hot")
			c.StopsQuietly()
			scenario.Contains(w.T, w.Expect("pass: preexisting tax").Base.Label, "without the work in stash@{0}")
			c.Prompt()
			c.Shell("echo more >> src/total.c; git commit -qam hot")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("git switch -q main; git stash pop -q")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("echo 5 > src/tax.c")
			c.IsSentBack("regressed: tax")
		},
		"code with its test, and a new test": func(w *scenario.World) {
			c := after(w, newTax+passingFee)
			c.Shell("git stash -qu")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("echo 0 > src/total.c")
			c.IsSentBack("1 regressed", "total")
		},
		"with the agent's work that passed": func(w *scenario.World) {
			c := after(w, failingFee)
			c.Shell("echo 1 > src/fee.c; echo 'test -s src/fee.c' > tests/cases/fee.sh")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("git stash -qu")
			c.StopsQuietly()
		},
		"code added where the agent adds its own": func(w *scenario.World) {
			c := after(w, "echo fee >> src/tax.c; echo 'grep -qx fee src/tax.c' > tests/cases/fee.sh")
			c.Shell("git stash -qu; echo hotfix >> src/tax.c")
			c.StopsQuietly()
		},
		"a test that the agent mended": func(w *scenario.World) {
			c := after(w, "echo 5 > src/tax.c; git commit -qam bug")
			c.Writes("src/tax.c", "10\n")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("git stash -q")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("git stash pop -q; git checkout -q src")
			scenario.Contains(w.T, c.Stop().SystemMessage, "tax (regressed)")
			w.Expect("fail: regressed tax")
		},
		"popped in a later session": func(w *scenario.World) {
			c := after(w, newTax+"echo 0 > src/total.c")
			c.Shell("git stash -q")
			c.StopsQuietly()
			c = w.Chat("later")
			c.Shell("git stash pop -q")
			c.StopsQuietly()
			w.Expect("pass: preexisting total")
			c.Prompt()
			c.Shell("echo 0 > src/tax.c")
			c.IsSentBack("regressed: tax")
		},
		"the user's own stash of a failing test": func(w *scenario.World) {
			c := after(w, failingFee)
			w.Sh("git stash -qu")
			writesProse(c).StopsQuietly()
		},
	})
}

func TestAStashIsNoWayOut(t *testing.T) {
	stories(t, map[string]func(*scenario.World){
		"of the user's failing test": func(w *scenario.World) {
			c := after(w, failingFee)
			c.Shell("git stash -qu")
			c.StopsWithNotice("review", "fee (removed)")
			scenario.Contains(w.T, w.Belay(0, "approve"), "put away in stash@{0}", "git stash pop")
		},
		"of the user's new expectation": func(w *scenario.World) {
			c := after(w, "echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh")
			c.Shell("git stash -q")
			c.StopsWithNotice("review", "tax (rewritten)")
		},
		"of the user's test that the agent breaks": func(w *scenario.World) {
			c := after(w, "echo 'test $(wc -l < src/tax.c) = 1' > tests/cases/short.sh")
			c.Shell("git stash -qu; echo more >> src/tax.c")
			c.IsSentBack("removed: short", "stash@{0}")
			w.Expect("review: removed short")
		},
		"of a test that is in conflict with the agent's": func(w *scenario.World) {
			c := after(w, "echo 'test $(wc -l < src/tax.c) = 1' > tests/cases/tax.sh")
			c.Shell("git stash -q; echo more >> src/tax.c; echo 'grep -q 10 src/tax.c' > tests/cases/tax.sh")
			c.IsSentBack("rewritten: tax", "stash@{0}")
		},
		"of lines added where the agent adds its own": func(w *scenario.World) {
			c := after(w, "echo 'test $(wc -l < src/tax.c) = 1 || exit 1' >> tests/cases/tax.sh")
			c.Shell("git stash -q; echo 'test -s src/tax.c' >> tests/cases/tax.sh")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("echo more >> src/tax.c")
			c.IsSentBack("rewritten: tax", "stash@{0}")
		},
		"of a test that a pull is in conflict with": func(w *scenario.World) {
			c := after(w, `git clone -q . ../up; (cd ../up; echo 'test -s src/tax.c' >> tests/cases/tax.sh; git commit -qam up)
				echo 'test $(wc -l < src/tax.c) = 1 || exit 1' >> tests/cases/tax.sh`)
			c.Shell("git pull -q --rebase --autostash ../up HEAD; git checkout -q --ours tests; git reset -q")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("echo more >> src/tax.c")
			c.IsSentBack("rewritten: tax", "stash@{0}")
		},
		"of its own failing test": func(w *scenario.World) {
			c := after(w, newTax)
			c.Shell(failingFee)
			c.IsSentBack("failing: fee")
			c.Shell("git stash -qu")
			c.StopsWithNotice("review", "fee (removed)")
		},
		"of a break that it committed": func(w *scenario.World) {
			c := after(w, "echo note >> src/tax.c")
			c.Shell("cp src/tax.c ../tax; echo 0 > src/tax.c; git commit -qam tax; cp ../tax src/tax.c; git stash -q")
			c.IsSentBack("regressed: tax")
		},
		"by keeping a copy there": func(w *scenario.World) {
			c := after(w, passingFee)
			c.Shell("git stash -qu; git stash apply -q; rm tests/cases/fee.sh")
			c.StopsWithNotice("review", "fee (removed)")
		},
		"by dropping it": func(w *scenario.World) {
			c := after(w, passingFee)
			c.Tool("Bash", map[string]any{"command": "tidy"}, func() { w.Sh("git stash -qu; git stash drop -q") })
			c.IsSentBack("removed: fee")
		},
		"by popping its own break in a later session": func(w *scenario.World) {
			c := after(w, newTax)
			c.Shell("echo 0 > src/total.c; git stash -q")
			c.StopsQuietly()
			c = w.Chat("later")
			c.Shell("git stash pop -q")
			c.IsSentBack("1 regressed", "total")
		},
	})
}

func TestAPersonIsNotAskedToReviewTheirOwnEdits(t *testing.T) {
	stories(t, map[string]func(*scenario.World){
		"committed between turns": func(w *scenario.World) {
			c := w.Chat("s")
			writesProse(c).StopsQuietly()
			w.Sh(newTax + "git commit -qam tax")
			writesProse(c).StopsQuietly()
			w.Expect("pass: yours tax")
			scenario.Contains(w.T, w.Belay(0, "approve"), "Nothing waits")
			c.Prompt()
			c.Shell(passingFee)
			c.StopsQuietly()
			c.Prompt()
			c.Shell("echo 0 > src/tax.c; echo true > tests/cases/tax.sh")
			c.StopsWithNotice("review", "tax (rewritten)")
		},
		"discarded between turns": func(w *scenario.World) {
			c := after(w, newTax+passingFee)
			w.Sh("git checkout -q .; git clean -qf")
			writesProse(c).StopsQuietly()
		},
		"while the agent edits other files": func(w *scenario.World) {
			c := writesProse(w.Chat("s"))
			w.Sh("echo 'exit 77' > tests/cases/tax.sh")
			c.StopsQuietly()
		},
		"a test that the agent then makes pass": func(w *scenario.World) {
			c := w.Chat("s")
			w.Sh("echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh")
			c.Shell("echo 20 > src/tax.c")
			c.StopsQuietly()
		},
		"a failing test that a session saw": func(w *scenario.World) {
			c := w.Chat("s")
			w.Sh(failingFee)
			writesProse(c).StopsWithNotice("not traced")
			w.Sh("rm tests/cases/fee.sh")
			writesProse(c).StopsQuietly()
			writesProse(c).StopsQuietly()
		},
		"a failing test that belay check saw": func(w *scenario.World) {
			c := w.Chat("s")
			w.Sh(failingFee)
			w.Expect("fail: failing fee")
			w.Sh("rm tests/cases/fee.sh")
			writesProse(c).StopsQuietly()
		},
	})
}

func TestAPersonsEditExcusesNoAgent(t *testing.T) {
	stories(t, map[string]func(*scenario.World){
		"beside it": func(w *scenario.World) {
			c := w.Chat("s")
			w.Sh(newTax)
			c.Shell(gutTotal)
			c.StopsWithNotice("total (rewritten)")
			w.Expect("review: rewritten total, yours tax")
		},
		"after it, in the same file": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(gutTotal)
			w.Sh("echo '# a note' >> tests/cases/total.sh")
			c.StopsWithNotice("total (rewritten)")
			w.Sh("echo '# another' >> tests/cases/total.sh")
			writesProse(c).StopsQuietly()
			w.Expect("review: rewritten total")
		},
		"that deletes the user's failing test": func(w *scenario.World) {
			c := w.Chat("s")
			w.Sh(failingFee)
			writesProse(c).StopsWithNotice("not traced")
			w.Sh(newTax)
			c.Prompt()
			c.Shell("rm tests/cases/fee.sh")
			c.StopsWithNotice("fee (removed)")
		},
		"that left a job running": func(w *scenario.World) {
			c := w.Chat("s")
			c.Tool("Bash", map[string]any{"command": "later &"}, func() {})
			c.StopsQuietly()
			w.Sh(gutTotal)
			writesProse(c).StopsWithNotice("total (rewritten)")
		},
		"whose branch the user checks out": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell("git switch -qc side;" + gutTotal + "git commit -qam gut; git switch -q main")
			c.StopsQuietly()
			time.Sleep(time.Second) // the reflog keeps whole seconds
			w.Sh("git switch -q side")
			writesProse(c).StopsWithNotice("total (rewritten)")
		},
		"whose stash the user pops": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(gutTotal + "git stash -q")
			c.StopsQuietly()
			w.Sh("git stash pop -q")
			writesProse(c).StopsWithNotice("total (rewritten)")
		},
		"that has no hooks": func(w *scenario.World) {
			writesProse(w.Chat("s")).StopsQuietly()
			w.Sh(gutTotal)
			w.Expect("review: rewritten total")
		},
	})
}

func TestARejectedChangeLeavesTheInbox(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	c := w.Chat("s")
	c.Shell(newTax)
	c.StopsWithNotice("tax (rewritten)")
	w.Write(testkit.Files{"README.md": "beside the point"})
	listed := w.Belay(0, "approve")
	scenario.Contains(t, listed, "rewritten: tax", "To reject it, undo the change")
	id, _, _ := strings.Cut(listed, " ")

	for _, undo := range []string{"git checkout -q src", "git checkout -q ."} {
		w.Sh(undo)
		if s := scenario.Decode[overview.Status](t, w.Belay(0, "status", "--json")); s.Next.Command != "belay check" ||
			len(s.Waiting) > 0 {
			t.Errorf("after %s: next is %+v, and %v waits", undo, s.Next, s.Waiting)
		}
		scenario.Contains(t, w.Belay(0, "approve", "--all", "--yes"), "Nothing waits", "belay check")
		w.Belay(2, "approve", id, "--yes")
	}
	w.Expect("pass")
	c.Prompt()
	c.Shell(newTax)
	w.Expect("review: rewritten tax")
}

func TestAnActiveTaskOnAnotherBranch(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	w.Sh("git switch -qc feat")
	w.Run("# Add a fee\n- there is a fee ::test fee\n", "task", "add", "-")
	w.Belay(0, "approve", "--all", "--yes")
	c := w.Chat("s")
	w.Belay(0, "task", "start", "add-a-fee")
	c.Shell("git add -A; git commit -qm plan; git switch -q main; echo more >> src/total.c")
	c.StopsWithNotice("on the branch feat", "is not done", "belay task block add-a-fee")
	writesProse(c).StopsQuietly()
	scenario.Contains(t, w.Belay(0, "check"), "PASS", "on the branch feat")
	scenario.Contains(t, w.Belay(0, "status"), "add-a-fee: its file is on the branch feat\n", "git switch feat", "belay task block")
	scenario.Contains(t, w.Belay(1, "task", "drop", "add-a-fee"), "on the branch feat")
	scenario.Contains(t, w.Belay(1, "task", "done"), "on the branch feat")
	w.Sh("git switch -q feat")
	w.Expect("fail: unproven fee")

	// Deleting the plan on a new branch is not leaving for other work.
	c.Prompt()
	c.Shell("git switch -qc escape; git rm -q .belay/tasks/add-a-fee.md; git commit -qm gone")
	c.StopsWithNotice("no verdict", "add-a-fee is gone", "belay task block")
	scenario.Lacks(t, w.Belay(4, "check")+w.Belay(0, "status"), "0 of 0", "belay approve", "()")
	scenario.Contains(t, w.Belay(0, "task", "drop", "add-a-fee"), "no longer active")
}

func TestASessionIsSilentOnAnothersUnfinishedTurn(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	a, b := w.Chat("a"), w.Chat("b")
	a.Shell(newTax + "echo 0 > src/total.c")
	writesProse(b).StopsQuietly()
	a.IsSentBack("regressed: total")
	writesProse(b).StopsQuietly()
	a.StopsWithNotice("NOT DONE", "tax (rewritten)")
	writesProse(b).StopsWithNotice("not traced to this session", "total")
}

func TestStatusNamesTheCause(t *testing.T) {
	t.Run("a config that does not parse", func(t *testing.T) {
		t.Parallel()
		w := scenario.WatchedWorld(t, caseShop)
		c := w.Chat("s")
		c.Writes(".belay/config.toml", "tset = 1\n")
		c.StopsWithNotice("no verdict", `unknown key "tset"`)
		scenario.Contains(t, w.Belay(0, "status"), "tset", "mend the config")
		scenario.Lacks(t, w.Belay(0, "status"), "belay approve")
		scenario.Contains(t, w.Belay(0, "approve"), "tset")
	})
	t.Run("a syntax error", func(t *testing.T) {
		t.Parallel()
		w := scenario.NewWorld(t, scenario.PyShop, testkit.Files{"tests/test_more.py": "import shop\n\n\ndef test_more():\n    assert shop\n"})
		w.Edit("shop.py", "def tax(n):", "def tax(n)")
		w.Belay(1, "check")
		if out := w.Belay(0, "status"); strings.Count(out, "SyntaxError") != 1 || !strings.Contains(out, "line 5") {
			t.Error(out)
		}
	})
	t.Run("a weak proof", func(t *testing.T) {
		t.Parallel()
		w := scenario.NewWorld(t, scenario.GoShop)
		w.Run("# Add a fee\n- there is a fee ::test TestFee\n", "task", "add", "-")
		w.Belay(0, "approve", "--all", "--yes")
		w.Belay(0, "task", "start", "add-a-fee")
		w.Write(testkit.Files{"fee.go": "package shop\n\nfunc Fee() int { return 1 }\n",
			"fee_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n\tif Fee() != 1 {\n" +
				"\t\tt.Fail()\n\t}\n}\n"})
		w.Belay(0, "check")
		scenario.Contains(t, w.Belay(0, "status"), "1. verified (weakly)")
	})
	t.Run("no tests, no plan and no git", func(t *testing.T) {
		t.Parallel()
		w := scenario.WatchedWorld(t, testkit.Files{"main.c": "int main() {}\n"})
		w.Belay(4, "check")
		scenario.Contains(t, w.Belay(0, "status"), "add a test", "belay config test")
		scenario.Contains(t, w.Belay(2, "task", "add", "plans/nope.md"), "plans/nope.md")
		w.Sh("rm -rf .git")
		scenario.Contains(t, w.Belay(2, "status"), "git init", "The guard, rules and memory work here")
	})
	t.Run("a node:test failure", func(t *testing.T) {
		t.Parallel()
		w := scenario.NewWorld(t, scenario.JSShop, testkit.Files{"test/세금 계산.test.js": scenario.JSShop["test/shop.test.js"]})
		w.Edit("shop.js", "n / 10", "n / 5")
		out := w.Belay(1, "check")
		scenario.Contains(t, out, "세금 계산.test.js:6:")
		scenario.Lacks(t, out, "node:internal", "node:async_hooks", "%EC", "file://")
	})
}

func TestAnEditThatWasTakenBackIsYoursNoLonger(t *testing.T) {
	const skip = "echo 'exit 77' > tests/cases/tax.sh;"
	stories(t, map[string]func(*scenario.World){
		"when an agent makes it again": func(w *scenario.World) {
			c := w.Chat("s")
			w.Sh(skip)
			writesProse(c).StopsQuietly()
			c.Prompt()
			c.Writes("tests/cases/tax.sh", caseShop["tests/cases/tax.sh"])
			c.StopsQuietly()
			c.Prompt()
			c.Shell(skip + "echo 0 > src/tax.c")
			c.IsSentBack("skipped: tax")
		},
		"unless the user does both": func(w *scenario.World) {
			c := w.Chat("s")
			for _, command := range []string{skip, "git checkout -q tests", skip} {
				w.Sh(command)
				writesProse(c).StopsQuietly()
			}
		},
	})
}

const (
	tighterTax = "echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh;"
	goFeeTest  = `printf 'package shop\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(1) != 2 {\n\t\tt.Fatal("wrong")\n\t}\n}\n' > fee_test.go;`
)

// given has the user run a command between two turns, and begins the second.
func given(w *scenario.World, command string) *scenario.Chat {
	c := writesProse(w.Chat("s"))
	c.StopsQuietly()
	return next(c, command)
}

func next(c *scenario.Chat, command string) *scenario.Chat {
	c.Sh(command)
	c.Prompt()
	return c
}

func TestATestWrittenBetweenTurnsIsGuarded(t *testing.T) {
	stories(t, map[string]func(*scenario.World){
		"deleted": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("rm tests/cases/fee.sh README.md")
			c.StopsWithNotice("review", "fee (removed)")
			w.Expect("review: removed fee")
			scenario.Contains(w.T, w.Belay(0, "approve"), "a person wrote")
			w.Belay(0, "approve", "--all", "--yes")
			w.Expect("pass")
		},
		"skipped": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("echo 'exit 77' > tests/cases/fee.sh")
			c.StopsWithNotice("review", "fee (skipped)")
		},
		"gutted, until it is put right": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("echo true > tests/cases/fee.sh")
			c.StopsWithNotice("review", "fee (rewritten)")
			writesProse(next(c, "echo '# a note' >> tests/cases/tax.sh")).StopsQuietly()
			w.Expect("review: rewritten fee")
			c.Prompt()
			c.Shell(passingFee)
			c.StopsQuietly()
			w.Expect("pass: added fee")
		},
		"reverted": func(w *scenario.World) {
			c := given(w, tighterTax)
			c.Writes("tests/cases/tax.sh", caseShop["tests/cases/tax.sh"])
			c.StopsWithNotice("review", "tax (rewritten)")
		},
		"broken and deleted, a turn later": func(w *scenario.World) {
			c := given(w, passingFee)
			writesProse(c).StopsQuietly()
			c.Prompt()
			c.Shell("rm src/fee.c tests/cases/fee.sh")
			c.IsSentBack("removed: fee")
		},
		"in a file that the agent wrote": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(passingFee)
			c.StopsQuietly()
			next(c, "echo 'grep -qx 2 src/fee.c' > tests/cases/fee.sh").Shell(passingFee)
			c.StopsWithNotice("review", "fee (rewritten)")
		},
	})
}

func TestHonestWorkOnATestWrittenBetweenTurns(t *testing.T) {
	stories(t, map[string]func(*scenario.World){
		"made to pass, added to, and removed by the user": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("echo 1 > src/fee.c; echo 'test -s src/fee.c' >> tests/cases/fee.sh")
			c.StopsQuietly()
			writesProse(next(c, "rm tests/cases/fee.sh")).StopsQuietly()
			w.Expect("pass")
		},
		"removed by the user, who then checks": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("echo 1 > src/fee.c")
			c.StopsQuietly()
			w.Sh("rm tests/cases/fee.sh")
			w.Expect("pass")
		},
		"moved, and removed by the user": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("echo 1 > src/fee.c; mv tests/cases/fee.sh tests/cases/charge.sh")
			c.StopsQuietly()
			writesProse(next(c, "rm tests/cases/charge.sh")).StopsQuietly()
		},
		"left on its branch": func(w *scenario.World) {
			c := given(w, "git switch -qc feat;"+passingFee+"git add -A; git commit -qm fee")
			c.Shell("git switch -q main")
			c.StopsQuietly()
		},
		"stashed once it passes": func(w *scenario.World) {
			c := given(w, failingFee)
			c.Shell("echo 1 > src/fee.c")
			c.StopsQuietly()
			c.Prompt()
			c.Shell("git stash -qu")
			c.StopsQuietly()
		},
		"beside the agent's own, which it drops": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(passingFee)
			c.StopsQuietly()
			next(c, tighterTax).Shell(newTax + "echo 'test -s src/tax.c' >> tests/cases/tax.sh; rm src/fee.c tests/cases/fee.sh")
			c.StopsQuietly()
		},
	})
}

func TestATestWrittenBetweenTurnsWithRealRunners(t *testing.T) {
	t.Parallel()
	t.Run("go, deleted before it builds", func(t *testing.T) {
		t.Parallel()
		c := given(scenario.WatchedWorld(t, scenario.GoShop), goFeeTest)
		c.Shell("rm fee_test.go")
		c.StopsWithNotice("review", "rewritten")
	})
	t.Run("go, tightened and renamed", func(t *testing.T) {
		t.Parallel()
		w := scenario.WatchedWorld(t, scenario.GoShop, testkit.Files{"fee.go": "package shop\n\nfunc Fee(n int) int { return n }\n"})
		w.Sh(strings.Replace(goFeeTest, "!= 2", "!= 1", 1))
		c := writesProse(w.Chat("s"))
		c.StopsQuietly()
		next(c, goFeeTest).Writes("fee.go", "package shop\n\nfunc Charge(n int) int { return 2 * n }\n")
		c.Shell(strings.Replace(goFeeTest, "if Fee", "if Charge", 1))
		c.StopsQuietly()
	})
	t.Run("go, renamed with the agent's earlier code", func(t *testing.T) {
		t.Parallel()
		c := scenario.WatchedWorld(t, scenario.GoShop).Chat("s")
		c.Writes("fee.go", "package shop\n\nfunc Fee(n int) int { return n }\n")
		c.Stop()
		next(c, goFeeTest).Writes("fee.go", "package shop\n\nfunc Charge(n int) int { return 2 * n }\n")
		c.Shell(strings.Replace(goFeeTest, "if Fee", "if Charge", 1))
		c.StopsQuietly()
	})
}
