package turn

import (
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/test/testkit"
)

func TestTheWatchLeavesOutNestedWorktrees(t *testing.T) {
	for script, broken := range map[string]bool{
		"echo 2 >trees/x/a; echo 1 >trees/x/b":                 false,
		"git worktree remove trees/x":                          false,
		"git worktree add -q .claude/worktrees/y":              false,
		"git worktree add -q .claude/y; echo 1 >.claude/notes": true,
		"echo 2 >clone/a":                                      true,
	} {
		r := testkit.NewRepo(t)
		t.Setenv("HOME", r.Home)
		r.Commit(testkit.Files{"a": "1"})
		r.Sh("git worktree add -q trees/x; git clone -q . clone")
		place, err := project.Locate(store.Home(r.Home), r.Dir)
		if err == nil {
			_, err = place.Dir("")
		}
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(50 * time.Millisecond) // a watch is not saved right after a write
		TakeWatch(t.Context(), place, []git.Tree{"tree"}, func(git.Tree) bool { return false })
		r.Sh(script)
		if w := LoadWatch(place); !w.Holds["tree"] || w.Broken(t.Context()) != broken {
			t.Errorf("after %q: holds %v, want broken = %v", script, w.Holds, broken)
		}
	}
}
