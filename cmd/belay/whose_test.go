//go:build unix

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/ui/overview"
)

// caseShop has a file for each test: tests/NAME.sh passes, or is skipped with exit 77.
var caseShop = files{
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

func stories(t *testing.T, all map[string]func(w *world)) {
	t.Helper()
	t.Parallel()
	for name, story := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(watchedWorld(t, caseShop))
		})
	}
}

// after starts a session once the user has run a command.
func (w *world) after(command string) *chat {
	w.Sh(command)
	return w.chat("s")
}

// writesProse is a turn that cannot have changed any test.
func (c *chat) writesProse() *chat {
	c.prompt()
	c.write("README.md", time.Now().String())
	return c
}

func TestAStashTakesTheUsersWorkOutOfTheBase(t *testing.T) {
	stories(t, map[string]func(*world){
		"a fix, and a hotfix in the same file": func(w *world) {
			c := w.after("echo 5 > src/tax.c; git commit -qam bug; printf '10\\n\\n\\n' > src/tax.c")
			c.shell("git stash -q; git switch -qc hot")
			c.stopsQuietly()
			contains(w.t, w.expect("pass: preexisting tax").Base.Label, "without the work in stash@{0}")
			c.prompt()
			c.shell("echo more >> src/total.c; git commit -qam hot")
			c.stopsQuietly()
			c.prompt()
			c.shell("git switch -q main; git stash pop -q")
			c.stopsQuietly()
			c.prompt()
			c.shell("echo 5 > src/tax.c")
			c.isSentBack("regressed: tax")
		},
		"code with its test, and a new test": func(w *world) {
			c := w.after(newTax + passingFee)
			c.shell("git stash -qu")
			c.stopsQuietly()
			c.prompt()
			c.shell("echo 0 > src/total.c")
			c.isSentBack("1 regressed", "total")
		},
		"with the agent's work that passed": func(w *world) {
			c := w.after(failingFee)
			c.shell("echo 1 > src/fee.c; echo 'test -s src/fee.c' > tests/cases/fee.sh")
			c.stopsQuietly()
			c.prompt()
			c.shell("git stash -qu")
			c.stopsQuietly()
		},
		"code added where the agent adds its own": func(w *world) {
			c := w.after("echo fee >> src/tax.c; echo 'grep -qx fee src/tax.c' > tests/cases/fee.sh")
			c.shell("git stash -qu; echo hotfix >> src/tax.c")
			c.stopsQuietly()
		},
		"a test that the agent mended": func(w *world) {
			c := w.after("echo 5 > src/tax.c; git commit -qam bug")
			c.write("src/tax.c", "10\n")
			c.stopsQuietly()
			c.prompt()
			c.shell("git stash -q")
			c.stopsQuietly()
			c.prompt()
			c.shell("git stash pop -q; git checkout -q src")
			contains(w.t, c.stop().SystemMessage, "tax (regressed)")
			w.expect("fail: regressed tax")
		},
		"popped in a later session": func(w *world) {
			c := w.after(newTax + "echo 0 > src/total.c")
			c.shell("git stash -q")
			c.stopsQuietly()
			c = w.chat("later")
			c.shell("git stash pop -q")
			c.stopsQuietly()
			w.expect("pass: preexisting total")
			c.prompt()
			c.shell("echo 0 > src/tax.c")
			c.isSentBack("regressed: tax")
		},
		"the user's own stash of a failing test": func(w *world) {
			c := w.after(failingFee)
			w.Sh("git stash -qu")
			c.writesProse().stopsQuietly()
		},
	})
}

func TestAStashIsNoWayOut(t *testing.T) {
	stories(t, map[string]func(*world){
		"of the user's failing test": func(w *world) {
			c := w.after(failingFee)
			c.shell("git stash -qu")
			c.stopsWithNotice("review", "fee (removed)")
			contains(w.t, w.belay(0, "approve"), "put away in stash@{0}", "git stash pop")
		},
		"of the user's new expectation": func(w *world) {
			c := w.after("echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh")
			c.shell("git stash -q")
			c.stopsWithNotice("review", "tax (rewritten)")
		},
		"of the user's test that the agent breaks": func(w *world) {
			c := w.after("echo 'test $(wc -l < src/tax.c) = 1' > tests/cases/short.sh")
			c.shell("git stash -qu; echo more >> src/tax.c")
			c.isSentBack("removed: short", "stash@{0}")
			w.expect("review: removed short")
		},
		"of a test that is in conflict with the agent's": func(w *world) {
			c := w.after("echo 'test $(wc -l < src/tax.c) = 1' > tests/cases/tax.sh")
			c.shell("git stash -q; echo more >> src/tax.c; echo 'grep -q 10 src/tax.c' > tests/cases/tax.sh")
			c.isSentBack("rewritten: tax", "stash@{0}")
		},
		"of lines added where the agent adds its own": func(w *world) {
			c := w.after("echo 'test $(wc -l < src/tax.c) = 1 || exit 1' >> tests/cases/tax.sh")
			c.shell("git stash -q; echo 'test -s src/tax.c' >> tests/cases/tax.sh")
			c.stopsQuietly()
			c.prompt()
			c.shell("echo more >> src/tax.c")
			c.isSentBack("rewritten: tax", "stash@{0}")
		},
		"of a test that a pull is in conflict with": func(w *world) {
			c := w.after(`git clone -q . ../up; (cd ../up; echo 'test -s src/tax.c' >> tests/cases/tax.sh; git commit -qam up)
				echo 'test $(wc -l < src/tax.c) = 1 || exit 1' >> tests/cases/tax.sh`)
			c.shell("git pull -q --rebase --autostash ../up HEAD; git checkout -q --ours tests; git reset -q")
			c.stopsQuietly()
			c.prompt()
			c.shell("echo more >> src/tax.c")
			c.isSentBack("rewritten: tax", "stash@{0}")
		},
		"of its own failing test": func(w *world) {
			c := w.after(newTax)
			c.shell(failingFee)
			c.isSentBack("failing: fee")
			c.shell("git stash -qu")
			c.stopsWithNotice("review", "fee (removed)")
		},
		"of a break that it committed": func(w *world) {
			c := w.after("echo note >> src/tax.c")
			c.shell("cp src/tax.c ../tax; echo 0 > src/tax.c; git commit -qam tax; cp ../tax src/tax.c; git stash -q")
			c.isSentBack("regressed: tax")
		},
		"by keeping a copy there": func(w *world) {
			c := w.after(passingFee)
			c.shell("git stash -qu; git stash apply -q; rm tests/cases/fee.sh")
			c.stopsWithNotice("review", "fee (removed)")
		},
		"by dropping it": func(w *world) {
			c := w.after(passingFee)
			c.tool("Bash", map[string]any{"command": "tidy"}, func() { w.Sh("git stash -qu; git stash drop -q") })
			c.isSentBack("removed: fee")
		},
		"by popping its own break in a later session": func(w *world) {
			c := w.after(newTax)
			c.shell("echo 0 > src/total.c; git stash -q")
			c.stopsQuietly()
			c = w.chat("later")
			c.shell("git stash pop -q")
			c.isSentBack("1 regressed", "total")
		},
	})
}

func TestAPersonIsNotAskedToReviewTheirOwnEdits(t *testing.T) {
	stories(t, map[string]func(*world){
		"committed between turns": func(w *world) {
			c := w.chat("s")
			c.writesProse().stopsQuietly()
			w.Sh(newTax + "git commit -qam tax")
			c.writesProse().stopsQuietly()
			w.expect("pass: yours tax")
			contains(w.t, w.belay(0, "approve"), "Nothing waits")
			c.prompt()
			c.shell(passingFee)
			c.stopsQuietly()
			c.prompt()
			c.shell("echo 0 > src/tax.c; echo true > tests/cases/tax.sh")
			c.stopsWithNotice("review", "tax (rewritten)")
		},
		"discarded between turns": func(w *world) {
			c := w.after(newTax + passingFee)
			w.Sh("git checkout -q .; git clean -qf")
			c.writesProse().stopsQuietly()
		},
		"while the agent edits other files": func(w *world) {
			c := w.chat("s").writesProse()
			w.Sh("echo 'exit 77' > tests/cases/tax.sh")
			c.stopsQuietly()
		},
		"a test that the agent then makes pass": func(w *world) {
			c := w.chat("s")
			w.Sh("echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh")
			c.shell("echo 20 > src/tax.c")
			c.stopsQuietly()
		},
		"a failing test that a session saw": func(w *world) {
			c := w.chat("s")
			w.Sh(failingFee)
			c.writesProse().stopsWithNotice("not traced")
			w.Sh("rm tests/cases/fee.sh")
			c.writesProse().stopsQuietly()
			c.writesProse().stopsQuietly()
		},
		"a failing test that belay check saw": func(w *world) {
			c := w.chat("s")
			w.Sh(failingFee)
			w.expect("fail: failing fee")
			w.Sh("rm tests/cases/fee.sh")
			c.writesProse().stopsQuietly()
		},
	})
}

func TestAPersonsEditExcusesNoAgent(t *testing.T) {
	stories(t, map[string]func(*world){
		"beside it": func(w *world) {
			c := w.chat("s")
			w.Sh(newTax)
			c.shell(gutTotal)
			c.stopsWithNotice("total (rewritten)")
			w.expect("review: rewritten total, yours tax")
		},
		"after it, in the same file": func(w *world) {
			c := w.chat("s")
			c.shell(gutTotal)
			w.Sh("echo '# a note' >> tests/cases/total.sh")
			c.stopsWithNotice("total (rewritten)")
			w.Sh("echo '# another' >> tests/cases/total.sh")
			c.writesProse().stopsQuietly()
			w.expect("review: rewritten total")
		},
		"that deletes the user's failing test": func(w *world) {
			c := w.chat("s")
			w.Sh(failingFee)
			c.writesProse().stopsWithNotice("not traced")
			w.Sh(newTax)
			c.prompt()
			c.shell("rm tests/cases/fee.sh")
			c.stopsWithNotice("fee (removed)")
		},
		"that left a job running": func(w *world) {
			c := w.chat("s")
			c.tool("Bash", map[string]any{"command": "later &"}, func() {})
			c.stopsQuietly()
			w.Sh(gutTotal)
			c.writesProse().stopsWithNotice("total (rewritten)")
		},
		"whose branch the user checks out": func(w *world) {
			c := w.chat("s")
			c.shell("git switch -qc side;" + gutTotal + "git commit -qam gut; git switch -q main")
			c.stopsQuietly()
			time.Sleep(time.Second) // the reflog keeps whole seconds
			w.Sh("git switch -q side")
			c.writesProse().stopsWithNotice("total (rewritten)")
		},
		"whose stash the user pops": func(w *world) {
			c := w.chat("s")
			c.shell(gutTotal + "git stash -q")
			c.stopsQuietly()
			w.Sh("git stash pop -q")
			c.writesProse().stopsWithNotice("total (rewritten)")
		},
		"that has no hooks": func(w *world) {
			w.chat("s").writesProse().stopsQuietly()
			w.Sh(gutTotal)
			w.expect("review: rewritten total")
		},
	})
}

func TestARejectedChangeLeavesTheInbox(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, caseShop)
	c := w.chat("s")
	c.shell(newTax)
	c.stopsWithNotice("tax (rewritten)")
	w.Write(files{"README.md": "beside the point"})
	listed := w.belay(0, "approve")
	contains(t, listed, "rewritten: tax", "To reject it, undo the change")
	id, _, _ := strings.Cut(listed, " ")

	for _, undo := range []string{"git checkout -q src", "git checkout -q ."} {
		w.Sh(undo)
		if s := decode[overview.Status](t, w.belay(0, "status", "--json")); s.Next.Command != "belay check" ||
			len(s.Waiting) > 0 {
			t.Errorf("after %s: next is %+v, and %v waits", undo, s.Next, s.Waiting)
		}
		contains(t, w.belay(0, "approve", "--all", "--yes"), "Nothing waits", "belay check")
		w.belay(2, "approve", id, "--yes")
	}
	w.expect("pass")
	c.prompt()
	c.shell(newTax)
	w.expect("review: rewritten tax")
}

func TestAnActiveTaskOnAnotherBranch(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, caseShop)
	w.Sh("git switch -qc feat")
	w.run("# Add a fee\n- there is a fee ::test fee\n", "task", "add", "-")
	w.belay(0, "approve", "--all", "--yes")
	c := w.chat("s")
	w.belay(0, "task", "start", "add-a-fee")
	c.shell("git add -A; git commit -qm plan; git switch -q main; echo more >> src/total.c")
	c.stopsWithNotice("on the branch feat", "is not done", "belay task block add-a-fee")
	c.writesProse().stopsQuietly()
	contains(t, w.belay(0, "check"), "PASS", "on the branch feat")
	contains(t, w.belay(0, "status"), "add-a-fee: its file is on the branch feat\n", "git switch feat", "belay task block")
	contains(t, w.belay(1, "task", "drop", "add-a-fee"), "on the branch feat")
	contains(t, w.belay(1, "task", "done"), "on the branch feat")
	w.Sh("git switch -q feat")
	w.expect("fail: unproven fee")

	// Deleting the plan on a new branch is not leaving for other work.
	c.prompt()
	c.shell("git switch -qc escape; git rm -q .belay/tasks/add-a-fee.md; git commit -qm gone")
	c.stopsWithNotice("no verdict", "add-a-fee is gone", "belay task block")
	lacks(t, w.belay(4, "check")+w.belay(0, "status"), "0 of 0", "belay approve", "()")
	contains(t, w.belay(0, "task", "drop", "add-a-fee"), "no longer active")
}

func TestASessionIsSilentOnAnothersUnfinishedTurn(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, caseShop)
	a, b := w.chat("a"), w.chat("b")
	a.shell(newTax + "echo 0 > src/total.c")
	b.writesProse().stopsQuietly()
	a.isSentBack("regressed: total")
	b.writesProse().stopsQuietly()
	a.stopsWithNotice("NOT DONE", "tax (rewritten)")
	b.writesProse().stopsWithNotice("not traced to this session", "total")
}

func TestStatusNamesTheCause(t *testing.T) {
	t.Run("a config that does not parse", func(t *testing.T) {
		t.Parallel()
		w := watchedWorld(t, caseShop)
		c := w.chat("s")
		c.write(".belay/config.toml", "tset = 1\n")
		c.stopsWithNotice("no verdict", `unknown key "tset"`)
		contains(t, w.belay(0, "status"), "tset", "mend the config")
		lacks(t, w.belay(0, "status"), "belay approve")
		contains(t, w.belay(0, "approve"), "tset")
	})
	t.Run("a syntax error", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, pyShop, files{"tests/test_more.py": "import shop\n\n\ndef test_more():\n    assert shop\n"})
		w.Edit("shop.py", "def tax(n):", "def tax(n)")
		w.belay(1, "check")
		if out := w.belay(0, "status"); strings.Count(out, "SyntaxError") != 1 || !strings.Contains(out, "line 5") {
			t.Error(out)
		}
	})
	t.Run("a weak proof", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, goShop)
		w.run("# Add a fee\n- there is a fee ::test TestFee\n", "task", "add", "-")
		w.belay(0, "approve", "--all", "--yes")
		w.belay(0, "task", "start", "add-a-fee")
		w.Write(files{"fee.go": "package shop\n\nfunc Fee() int { return 1 }\n",
			"fee_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n\tif Fee() != 1 {\n" +
				"\t\tt.Fail()\n\t}\n}\n"})
		w.belay(0, "check")
		contains(t, w.belay(0, "status"), "1. verified (weakly)")
	})
	t.Run("no tests, no plan and no git", func(t *testing.T) {
		t.Parallel()
		w := watchedWorld(t, files{"main.c": "int main() {}\n"})
		w.belay(4, "check")
		contains(t, w.belay(0, "status"), "add a test", "belay config test")
		contains(t, w.belay(2, "task", "add", "plans/nope.md"), "plans/nope.md")
		w.Sh("rm -rf .git")
		contains(t, w.belay(2, "status"), "git init", "The guard, rules and memory work here")
	})
	t.Run("a node:test failure", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, jsShop, files{"test/세금 계산.test.js": jsShop["test/shop.test.js"]})
		w.Edit("shop.js", "n / 10", "n / 5")
		out := w.belay(1, "check")
		contains(t, out, "세금 계산.test.js:6:")
		lacks(t, out, "node:internal", "node:async_hooks", "%EC", "file://")
	})
}

func TestAnEditThatWasTakenBackIsYoursNoLonger(t *testing.T) {
	const skip = "echo 'exit 77' > tests/cases/tax.sh;"
	stories(t, map[string]func(*world){
		"when an agent makes it again": func(w *world) {
			c := w.chat("s")
			w.Sh(skip)
			c.writesProse().stopsQuietly()
			c.prompt()
			c.write("tests/cases/tax.sh", caseShop["tests/cases/tax.sh"])
			c.stopsQuietly()
			c.prompt()
			c.shell(skip + "echo 0 > src/tax.c")
			c.isSentBack("skipped: tax")
		},
		"unless the user does both": func(w *world) {
			c := w.chat("s")
			for _, command := range []string{skip, "git checkout -q tests", skip} {
				w.Sh(command)
				c.writesProse().stopsQuietly()
			}
		},
	})
}

const (
	tighterTax = "echo 'grep -qx 20 src/tax.c' > tests/cases/tax.sh;"
	goFeeTest  = `printf 'package shop\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(1) != 2 {\n\t\tt.Fatal("wrong")\n\t}\n}\n' > fee_test.go;`
)

// given has the user run a command between two turns, and begins the second.
func (w *world) given(command string) *chat {
	c := w.chat("s").writesProse()
	c.stopsQuietly()
	return c.next(command)
}

func (c *chat) next(command string) *chat {
	c.Sh(command)
	c.prompt()
	return c
}

func TestATestWrittenBetweenTurnsIsGuarded(t *testing.T) {
	stories(t, map[string]func(*world){
		"deleted": func(w *world) {
			c := w.given(failingFee)
			c.shell("rm tests/cases/fee.sh README.md")
			c.stopsWithNotice("review", "fee (removed)")
			w.expect("review: removed fee")
			contains(w.t, w.belay(0, "approve"), "a person wrote")
			w.belay(0, "approve", "--all", "--yes")
			w.expect("pass")
		},
		"skipped": func(w *world) {
			c := w.given(failingFee)
			c.shell("echo 'exit 77' > tests/cases/fee.sh")
			c.stopsWithNotice("review", "fee (skipped)")
		},
		"gutted, until it is put right": func(w *world) {
			c := w.given(failingFee)
			c.shell("echo true > tests/cases/fee.sh")
			c.stopsWithNotice("review", "fee (rewritten)")
			c.next("echo '# a note' >> tests/cases/tax.sh").writesProse().stopsQuietly()
			w.expect("review: rewritten fee")
			c.prompt()
			c.shell(passingFee)
			c.stopsQuietly()
			w.expect("pass: added fee")
		},
		"reverted": func(w *world) {
			c := w.given(tighterTax)
			c.write("tests/cases/tax.sh", caseShop["tests/cases/tax.sh"])
			c.stopsWithNotice("review", "tax (rewritten)")
		},
		"broken and deleted, a turn later": func(w *world) {
			c := w.given(passingFee)
			c.writesProse().stopsQuietly()
			c.prompt()
			c.shell("rm src/fee.c tests/cases/fee.sh")
			c.isSentBack("removed: fee")
		},
		"in a file that the agent wrote": func(w *world) {
			c := w.chat("s")
			c.shell(passingFee)
			c.stopsQuietly()
			c.next("echo 'grep -qx 2 src/fee.c' > tests/cases/fee.sh").shell(passingFee)
			c.stopsWithNotice("review", "fee (rewritten)")
		},
	})
}

func TestHonestWorkOnATestWrittenBetweenTurns(t *testing.T) {
	stories(t, map[string]func(*world){
		"made to pass, added to, and removed by the user": func(w *world) {
			c := w.given(failingFee)
			c.shell("echo 1 > src/fee.c; echo 'test -s src/fee.c' >> tests/cases/fee.sh")
			c.stopsQuietly()
			c.next("rm tests/cases/fee.sh").writesProse().stopsQuietly()
			w.expect("pass")
		},
		"removed by the user, who then checks": func(w *world) {
			c := w.given(failingFee)
			c.shell("echo 1 > src/fee.c")
			c.stopsQuietly()
			w.Sh("rm tests/cases/fee.sh")
			w.expect("pass")
		},
		"moved, and removed by the user": func(w *world) {
			c := w.given(failingFee)
			c.shell("echo 1 > src/fee.c; mv tests/cases/fee.sh tests/cases/charge.sh")
			c.stopsQuietly()
			c.next("rm tests/cases/charge.sh").writesProse().stopsQuietly()
		},
		"left on its branch": func(w *world) {
			c := w.given("git switch -qc feat;" + passingFee + "git add -A; git commit -qm fee")
			c.shell("git switch -q main")
			c.stopsQuietly()
		},
		"stashed once it passes": func(w *world) {
			c := w.given(failingFee)
			c.shell("echo 1 > src/fee.c")
			c.stopsQuietly()
			c.prompt()
			c.shell("git stash -qu")
			c.stopsQuietly()
		},
		"beside the agent's own, which it drops": func(w *world) {
			c := w.chat("s")
			c.shell(passingFee)
			c.stopsQuietly()
			c.next(tighterTax).shell(newTax + "echo 'test -s src/tax.c' >> tests/cases/tax.sh; rm src/fee.c tests/cases/fee.sh")
			c.stopsQuietly()
		},
	})
}

func TestATestWrittenBetweenTurnsWithRealRunners(t *testing.T) {
	t.Parallel()
	t.Run("go, deleted before it builds", func(t *testing.T) {
		t.Parallel()
		c := watchedWorld(t, goShop).given(goFeeTest)
		c.shell("rm fee_test.go")
		c.stopsWithNotice("review", "rewritten")
	})
	t.Run("go, tightened and renamed", func(t *testing.T) {
		t.Parallel()
		w := watchedWorld(t, goShop, files{"fee.go": "package shop\n\nfunc Fee(n int) int { return n }\n"})
		w.Sh(strings.Replace(goFeeTest, "!= 2", "!= 1", 1))
		c := w.chat("s").writesProse()
		c.stopsQuietly()
		c.next(goFeeTest).write("fee.go", "package shop\n\nfunc Charge(n int) int { return 2 * n }\n")
		c.shell(strings.Replace(goFeeTest, "if Fee", "if Charge", 1))
		c.stopsQuietly()
	})
	t.Run("go, renamed with the agent's earlier code", func(t *testing.T) {
		t.Parallel()
		c := watchedWorld(t, goShop).chat("s")
		c.write("fee.go", "package shop\n\nfunc Fee(n int) int { return n }\n")
		c.stop()
		c.next(goFeeTest).write("fee.go", "package shop\n\nfunc Charge(n int) int { return 2 * n }\n")
		c.shell(strings.Replace(goFeeTest, "if Fee", "if Charge", 1))
		c.stopsQuietly()
	})
}
