package verdict

import (
	"database/sql"
	"time"

	"github.com/belay/belay/internal/store"
)

func migrate(db *store.DB) error { return db.Migrate("verdict", runsSchema, stateSchema) }

// Expire forgets the state of worktrees that are gone, and every clone's runs past an age.
func Expire(db *store.DB, worktrees []string, age time.Duration) error {
	if err := migrate(db); err != nil {
		return err
	}
	return db.Tx(func(tx *sql.Tx) error {
		for _, worktree := range worktrees {
			if _, err := tx.Exec(`DELETE FROM verdict_state WHERE worktree = ?`, worktree); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`DELETE FROM verdict_runs WHERE at < ?`, time.Now().Add(-age).UnixNano())
		return err
	})
}
