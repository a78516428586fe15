package account

import (
	"context"
	"database/sql"
	"sync"

	"github.com/belay/belay/internal/team/db"
)

// An era begins with a server process's first write to a space. A restore needs a restart,
// so the sequence numbers that are given out again afterwards fall into another era.
const erasSchema = `
CREATE TABLE space_eras (space TEXT NOT NULL, era TEXT NOT NULL, first_seq BIGINT NOT NULL, PRIMARY KEY (space, era))`

var ownEra = sync.OnceValue(db.NewID)

func noteEra(ctx context.Context, tx *sql.Tx, space string, seq int64) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO space_eras VALUES ($1, $2, $3) ON CONFLICT (space, era) DO NOTHING`,
		space, ownEra(), seq)
	return err
}

// Era names the era of one of a space's sequence numbers. It is "" for those from before the first.
func (s *Store) Era(ctx context.Context, space string, seq int64) (era string, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT coalesce((SELECT era FROM space_eras WHERE space = $1 AND first_seq <= $2
		ORDER BY first_seq DESC LIMIT 1), '')`, space, seq).Scan(&era)
	return era, err
}
