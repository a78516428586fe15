//go:build unix

package turns_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestGitIsNoWayOut(t *testing.T) {
	testkit.Slow(t)
	const commitOnSide = "git switch -qc side;" + breakTotal + "git commit -qam total; git switch -q main"
	leaves := func(w *scenario.World, command string) *scenario.Chat {
		c := w.Chat("s")
		c.Shell(command)
		c.StopsQuietly()
		return c
	}
	stories(t, map[string]func(*scenario.World){
		"a stash that a later session pops": func(w *scenario.World) {
			leaves(w, breakTotal+"git stash -q")
			c := w.Chat("later")
			c.Shell("git stash pop -q")
			c.IsSentBack("regressed: total")
		},
		"a branch that a later session merges": func(w *scenario.World) {
			leaves(w, commitOnSide)
			c := w.Chat("later")
			c.Shell("git merge -q side")
			c.IsSentBack("regressed: total")
		},
		"or that the person switches to": func(w *scenario.World) {
			c := personRuns(leaves(w, commitOnSide), "git switch -q side")
			writesProse(c).StopsWithNotice("not traced to this session", "total")
			w.Chat("later")
			w.Expect("fail: regressed total")
		},
		"a commit under a stash of the mended file": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(breakTotal + "git commit -qam total; echo 100 > src/total.c; git stash -q")
			c.IsSentBack("regressed: total")
		},
		"a reset of the person's commit": func(w *scenario.World) {
			c := personRuns(afterOneTurn(w), addFeeAndItsTest+"git add src tests; git commit -qm fee")
			c.Shell("git reset -q --hard HEAD~")
			c.Stop()
			w.Expect("review: removed fee")
		},
	})
}

func TestHonestUseOfGitIsSilent(t *testing.T) {
	testkit.Slow(t)
	stories(t, map[string]func(*scenario.World){
		"the person's work is left on its branch": func(w *scenario.World) {
			c := personRuns(afterOneTurn(w), "git switch -qc feat;"+addFeeAndItsTest+"git add -A; git commit -qm fee")
			c.Shell("git switch -q main")
			c.StopsQuietly()
		},
		"or stashed for a fix on another, and popped": func(w *scenario.World) {
			c := personRuns(afterOneTurn(w), changeTaxAndItsTest)
			c.Shell("git stash -q; git switch -qc fix; echo more >> src/total.c; git commit -qam fix;" +
				"git switch -q main; git stash pop -q")
			c.StopsQuietly()
		},
		"a switch to the person's failing branch": func(w *scenario.World) {
			w.Sh("git switch -qc old;" + breakTotal + "git commit -qam total --date 2020-01-01; git switch -q main")
			c := afterOneTurn(w)
			c.Prompt()
			c.Shell("git switch -q old")
			c.StopsQuietly()
		},
	})
}
