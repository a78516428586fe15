package check_test

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// shopWhereTaxNeeds returns a project whose test of tax also needs a shell command to succeed.
func shopWhereTaxNeeds(t *testing.T, command string) *scenario.World {
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Edit("tests/run.sh", "src/$name.c;", "src/$name.c && { test $name != tax || "+command+"; };")
	w.Commit()
	return w
}

func TestTheBaseHasTheLineEndsOfTheDisk(t *testing.T) {
	t.Parallel()
	for _, edit := range []testkit.Files{{"src/tax.c": "bad"}, {"rates": "20\n"}, {"rates": "20\r\n"}} {
		w := shopWhereTaxNeeds(t, "grep -qx 10 rates")
		w.Sh("git config core.autocrlf true")
		w.Commit(testkit.Files{"rates": "10\n"})
		w.Write(edit)
		w.Expect("fail: regressed tax")
	}
}

func TestATestThatFailsInAnyLinkedWorktreeIsNoRegression(t *testing.T) {
	t.Parallel()
	w := shopWhereTaxNeeds(t, "test -f .git/HEAD")
	w.Sh("git worktree add -q ../linked")
	w.Dir = filepath.Join(w.Dir, "../linked")
	w.Write(testkit.Files{"src/total.c": "ok again"})
	w.Expect("pass: preexisting tax")
}

func TestAnotherAgentsWorktreeIsNoPartOfTheChange(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop)
	w.Sh("git worktree add -q .claude/worktrees/x")
	w.Commit() // which records the worktree as if it were a submodule
	w.Write(testkit.Files{".claude/worktrees/x/src/tax.c": "bad"})
	if result := w.Expect("pass"); len(result.Findings) > 0 {
		t.Errorf("findings: %v", result.Findings)
	}
	w.Sh("rm -r .claude/worktrees/x/tests")
	scenario.Lacks(t, w.Run(w.StatusInput(), "statusline").Stdout, "stale")
}
