package setup

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/work"
)

// bringAlong gives a moved clone the approvals, seals, task progress and open
// findings of its old place. Those are kept by path, and only a person's init
// moves them. What the new place has of its own stays.
func bringAlong(p *project.Project) error {
	return p.Settle(func(from, to project.Keys) error {
		if err := work.With(p.Place, func(*work.Desk) error { return nil }); err != nil { // which makes the tables
			return err
		}
		if err := bringSnapshots(p.Home, from.Worktree, to.Worktree); err != nil {
			return err
		}
		return p.DB.Tx(func(tx *sql.Tx) error {
			for _, move := range [...]struct{ table, column, from, to string }{
				{"approvals", "scope", from.Clone, to.Clone},
				{"task_seals", "clone", from.Clone, to.Clone},
				{"task_progress", "worktree", from.Worktree, to.Worktree},
				{"verdict_state", "worktree", from.Worktree, to.Worktree},
			} {
				if _, err := tx.Exec(`UPDATE OR IGNORE `+move.table+` SET `+move.column+` = ? WHERE `+move.column+` = ?`, move.to, move.from); err != nil {
					return err
				}
			}
			return nil
		})
	})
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
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Rename(filepath.Join(objects(from), name), target)); err != nil {
			return err
		}
	}
	return nil
}
