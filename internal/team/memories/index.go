package memories

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/db"
)

// An index is a view as package rank searches it.
type index struct {
	view
	ctx  context.Context
	db   db.Querier
	kind memory.Kind // "" means all
}

func (ix index) Size() (docs, terms int) { return ix.docs, ix.terms }

func (ix index) Counts(terms []string) ([]rank.Count, error) {
	var p params
	counts := make([]rank.Count, len(terms))
	query := `SELECT term, count(*) FROM memory_postings WHERE shelf IN (` + bind(&p, ix.ids...) + `) AND term IN (` +
		bind(&p, terms...) + `) GROUP BY term`
	return counts, store.EachContext(ix.ctx, ix.db, func(rows *sql.Rows) error {
		var term string
		var docs int
		if err := rows.Scan(&term, &docs); err != nil {
			return err
		}
		counts[slices.Index(terms, term)].Docs = docs
		return nil
	}, query, p...)
}

func (ix index) Keys(term string, limit int) (keys []int64, err error) {
	p := params{term, limit}
	query := `SELECT key FROM memory_postings WHERE term = $1 AND shelf IN (` + bind(&p, ix.ids...) + `)`
	if ix.kind != "" && ix.kind != memory.Turn {
		query += ` AND (key & ` + strconv.Itoa(1<<rank.TurnBits-1) + `) = 0`
	}
	err = store.EachContext(ix.ctx, ix.db, func(rows *sql.Rows) error {
		keys = append(keys, 0)
		return rows.Scan(&keys[len(keys)-1])
	}, query+` ORDER BY key DESC LIMIT $2`, p...)
	return keys, err
}

func (ix index) Docs(keys []int64) (docs []rank.Doc, err error) {
	p := params{time.Now().UnixMilli()}
	query := `SELECT key, shelf, kind, at, strength, terms FROM memory_records
		WHERE terms != '' AND (expires = 0 OR expires > $1) AND key IN (` + bind(&p, keys...) + `)`
	err = store.EachContext(ix.ctx, ix.db, func(rows *sql.Rows) error {
		var d rank.Doc
		var shelf, at int64
		var kind string
		err := rows.Scan(&d.Key, &shelf, &kind, &at, &d.Strength, &d.Terms)
		if _, visible := ix.shelves[shelf]; visible && (ix.kind == "" || ix.kind == memory.Kind(kind)) {
			d.At = time.UnixMilli(at)
			docs = append(docs, d)
		}
		return err
	}, query, p...)
	return docs, err
}

// searchable drops what a URL can carry and PostgreSQL cannot take.
func searchable(s string) string { return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), "") }
