package turn

import (
	"errors"
	"io/fs"
	"os"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
)

// Adopt brings the journal of the place that a clone has left, unless the new place
// has its own. Without it, the next session would forgive what agents left open.
func Adopt(home store.Home, from, to project.Keys) error {
	path := func(keys project.Keys) string { return home.Path("worktrees", keys.Worktree, journalFile) }
	if _, err := os.Lstat(path(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := home.Dir("worktrees", to.Worktree); err != nil {
		return err
	}
	if err := os.Rename(path(from), path(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
