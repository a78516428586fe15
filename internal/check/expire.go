package check

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

func migrate(db *store.DB) error { return db.Migrate("verdict", runsSchema, stateSchema) }

// Expire forgets every clone's runs past an age, and the state of each worktree
// whose folder in home is gone, with the snapshots that the state refers to.
func Expire(home store.Home, db *store.DB, age time.Duration) error {
	if err := migrate(db); err != nil {
		return err
	}
	return db.Tx(func(tx *sql.Tx) error {
		var gone []string
		if err := store.Each(tx, func(rows *sql.Rows) error {
			var worktree string
			err := rows.Scan(&worktree)
			if _, missing := os.Lstat(home.Path("worktrees", worktree)); errors.Is(missing, fs.ErrNotExist) {
				gone = append(gone, worktree)
			}
			return err
		}, `SELECT worktree FROM verdict_state`); err != nil {
			return err
		}
		for _, worktree := range gone {
			if _, err := tx.Exec(`DELETE FROM verdict_state WHERE worktree = ?`, worktree); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`DELETE FROM verdict_runs WHERE at < ?`, time.Now().Add(-age).UnixNano())
		return err
	})
}
