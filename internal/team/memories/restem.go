package memories

import (
	"context"
	"database/sql"

	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/wire"
)

// The records with keys under below have the terms of an earlier stemmer.
const restemSchema = `
CREATE TABLE memory_restem (below BIGINT NOT NULL);
INSERT INTO memory_restem SELECT coalesce(max(key) + 1, 0) FROM memory_records`

const restemBatch = 200

// restem indexes old records anew. Each batch is a transaction of its own, so
// other replicas go on serving, and a restart loses no progress.
func (s *Store) restem(ctx context.Context) error {
	for {
		var keys []int64
		var spaces []string
		err := store.EachContext(ctx, s.db, func(rows *sql.Rows) error {
			keys, spaces = append(keys, 0), append(spaces, "")
			return rows.Scan(&keys[len(keys)-1], &spaces[len(spaces)-1])
		}, `SELECT r.key, (SELECT space FROM memory_shelves WHERE id = r.shelf) FROM memory_records r
			WHERE r.key < (SELECT below FROM memory_restem) ORDER BY r.key DESC LIMIT $1`, restemBatch)
		if err != nil || len(keys) == 0 {
			return err
		}
		if err := s.write(ctx, account.Account{}, spaces, func(w *writer) error { return w.restem(keys) }); err != nil {
			return err
		}
	}
}

// restem takes keys in falling order. Versions and vectors stay, so nothing is synced or embedded again.
func (w *writer) restem(keys []int64) error {
	var p params
	where := `terms != '' AND key IN (` + bind(&p, keys...) + `)`
	batch, err := records(w.ctx, w.tx, where, p...)
	if err != nil {
		return err
	}
	for _, r := range batch {
		it := r.item()
		if r.typ == wire.Card {
			it = r.entry()
		}
		terms := rank.Indexed(it.Text, it.Keywords)
		if terms == r.terms {
			continue
		}
		if err := w.reindex(&r, terms); err != nil {
			return err
		}
		if err := w.run(`UPDATE memory_records SET terms = $1 WHERE key = $2`, terms, r.key); err != nil {
			return err
		}
	}
	return w.run(`UPDATE memory_restem SET below = $1 WHERE below > $1`, keys[len(keys)-1])
}
