//go:build unix

package turns_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/internal/ui/overview"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestARejectedChangeLeavesTheInbox(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, caseShop)
	c := w.Chat("s")
	c.Shell(changeTaxAndItsTest)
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
	c.Shell(changeTaxAndItsTest)
	w.Expect("review: rewritten tax")
}

func TestAPersonsCommitSettlesAReview(t *testing.T) {
	told := func(w *scenario.World) *scenario.Chat {
		c := w.Chat("s")
		c.Shell(changeTaxAndItsTest)
		c.StopsWithNotice("review", "tax (rewritten)")
		return c
	}
	stories(t, map[string]func(*scenario.World){
		"for the inbox, a check and the next session": func(w *scenario.World) {
			told(w).Sh("git commit -qam tax")
			scenario.Lacks(w.T, w.Belay(0, "status"), "REVIEW", "belay approve")
			scenario.Contains(w.T, w.Belay(0, "approve"), "Nothing waits")
			w.Expect("pass")
			c := writesProse(w.Chat("later"))
			c.StopsQuietly()
			c.Prompt()
			c.Shell("echo 10 > src/tax.c")
			c.IsSentBack("regressed: tax")
		},
		"with a version of their own": func(w *scenario.World) {
			c := personRuns(told(w), "echo '# why' >> tests/cases/tax.sh; git commit -qam tax")
			writesProse(c).StopsQuietly()
			w.Expect("pass")
		},
		"not by a commit of something else": func(w *scenario.World) {
			told(w).Sh("echo hi > NEWS.md; git add NEWS.md; git commit -qm news")
			writesProse(w.Chat("later")).StopsQuietly() // it was said once
			w.Expect("review: rewritten tax")
		},
		"not by one that puts the old test back": func(w *scenario.World) {
			told(w).Sh("git checkout -q tests; git commit -qam tax")
			w.Chat("later")
			w.Expect("fail: regressed tax")
		},
		"not by the agent's commit": func(w *scenario.World) {
			c := told(w)
			c.Prompt()
			c.Shell("git commit -qam tax")
			c.StopsQuietly()
			w.Chat("later")
			w.Expect("review: rewritten tax")
		},
		"not one that they were never told of": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(changeTaxAndItsTest)
			c.Send("SessionEnd", map[string]any{})
			w.Sh("git commit -qam tax")
			writesProse(w.Chat("later")).StopsWithNotice("review", "tax (rewritten)")
		},
		"and never a failure": func(w *scenario.World) {
			c := w.Chat("s")
			c.Shell(changeTaxAndItsTest + breakTotal)
			c.IsSentBack("regressed: total")
			c.StopsWithNotice("NOT DONE", "tax (rewritten)")
			w.Sh("git commit -qam all")
			w.Chat("later")
			w.Expect("fail: regressed total")
		},
	})
}
