//go:build unix

package setup_test

import (
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// The next repository has the same files, so only belay's own state can differ.
func TestOnlyTheSameProjectInheritsAPathsState(t *testing.T) {
	const (
		origin = "git remote add origin https://example.com/acme/"
		anew   = "mv .git ../old.git && git init -q -b main && git add -A && git commit -qm first && "
		// The first release kept no list of who had been at a path.
		released = "rm -r ~/.belay/tenants && "
	)
	for name, c := range map[string]struct {
		change   string
		inherits bool
	}{
		"a new repository":           {anew + "true", false},
		"another remote":             {anew + origin + "other", false},
		"the same remote":            {anew + origin + "shop", true},
		"restored in place":          {"mv .git ../old.git && cp -a ../old.git .git", true},
		"the release's, in place":    {released + "true", true},
		"the release's, now another": {released + anew + "true", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testkit.Slow(t)
			w := scenario.NewWorld(t, scenario.ShShop)
			if store.BornAt(w.Dir).IsZero() {
				t.Skip("this file system keeps no times of birth")
			}
			w.Sh(origin + "shop")
			w.Belay(0, "init", "--yes", "--host", "claude")
			w.Write(testkit.Files{".belay/tasks/fee.md": "# Fee\n- It works ::test fee\n"})
			w.Belay(0, "approve", "--yes")
			w.Belay(0, "task", "start", "fee")
			testkit.AwaitFileClock(t, time.Now())
			w.Sh(c.change)
			has := func(trusted bool, state task.State) {
				t.Helper()
				w.IsIn("fee", state)
				if scenario.Decode[struct{ Trusted bool }](t, w.Run("", "status", "--json").Stdout).Trusted != trusted {
					t.Errorf("trusted: want %v", trusted)
				}
			}
			if !c.inherits {
				has(false, task.Planned)
				w.Belay(0, "init", "--yes", "--host", "claude")
				has(true, task.Planned)
				w.Sh("rm -rf .git && mv ../old.git .git")
			}
			has(true, task.Active)
		})
	}
}
