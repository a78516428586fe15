package drive

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/task/lifecycle"
)

// everyRun returns the latest drive of each worktree.
func everyRun(db *store.DB) (map[string]*Run, error) {
	if err := db.Migrate("drive", lifecycle.DriveSchema); err != nil {
		return nil, err
	}
	all := map[string]*Run{}
	return all, store.Each(db, func(rows *sql.Rows) error {
		var worktree string
		var data []byte
		if err := rows.Scan(&worktree, &data); err != nil {
			return err
		}
		all[worktree] = &Run{}
		return json.Unmarshal(data, all[worktree])
	}, `SELECT worktree, run FROM drive_runs`)
}

// Expire forgets the ended drives of worktrees whose folder in home is gone.
func Expire(home store.Home, db *store.DB) error {
	all, err := everyRun(db)
	for worktree, run := range all {
		if _, missing := os.Lstat(home.Path("worktrees", worktree)); run.Ended && errors.Is(missing, fs.ErrNotExist) {
			_, failed := db.Exec(`DELETE FROM drive_runs WHERE worktree = ?`, worktree)
			err = errors.Join(err, failed)
		}
	}
	return err
}
