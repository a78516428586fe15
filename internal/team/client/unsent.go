package client

import (
	"database/sql"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
)

// Unsent returns a test for the memories that no longer hold, of which the server has yet to hear
// that. If one were pruned, teammates would go on being told it.
func Unsent(home store.Home, db *store.DB) (func(memory.Item) bool, error) {
	logins, _ := filepath.Glob(home.Path("team", "login*.json"))
	if len(logins) == 0 && os.Getenv(EnvToken) == "" {
		return func(memory.Item) bool { return false }, nil
	}
	if err := db.Migrate("team-client", schema); err != nil {
		return nil, err
	}
	linked, sent := map[string]bool{}, map[[3]string]bool{}
	err := store.Each(db, func(rows *sql.Rows) error {
		var scope, id, status string
		err := rows.Scan(&scope, &id, &status)
		linked[scope], sent[[3]string{scope, id, status}] = true, true
		return err
	}, `SELECT scope, id, coalesce(mark ->> 'status', '') FROM team_marks`)
	return func(it memory.Item) bool {
		return it.Status != memory.Active && linked[it.Project] && !sent[[3]string{it.Project, it.ID, string(it.Status)}]
	}, err
}
