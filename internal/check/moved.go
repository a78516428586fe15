package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
)

// Adopt takes over the baseline and open findings of the place that the clone has left.
func (k *Checker) Adopt(from, to project.Keys) error {
	if err := bringSnapshots(k.project.Home, from.Worktree, to.Worktree); err != nil {
		return err
	}
	// A check by hand before init leaves a state without a baseline, which gives way.
	_, err := k.project.DB.Exec(`UPDATE OR REPLACE verdict_state SET worktree = ?1 WHERE worktree = ?2 AND NOT EXISTS
		(SELECT 1 FROM verdict_state WHERE worktree = ?1 AND CAST(state AS TEXT) ->> 'Baseline' IS NOT NULL)`,
		to.Worktree, from.Worktree)
	return err
}

// bringSnapshots moves the git objects that baselines and tasks refer to. Their
// names are their hashes, so two stores merge without a clash.
func bringSnapshots(home store.Home, from, to string) error {
	objects := func(worktree string) string { return home.Path("worktrees", worktree, "snapshots", "objects") }
	names, _ := fs.Glob(os.DirFS(objects(from)), "*/*") // the pattern is sound
	for _, name := range names {
		if filepath.Dir(name) == "info" { // names the old path
			continue
		}
		target := filepath.Join(objects(to), name)
		if _, err := os.Lstat(target); err == nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700),
			os.Rename(filepath.Join(objects(from), name), target)); err != nil {
			return err
		}
	}
	return nil
}
