package memories

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/wire"
)

// A writer changes records for one account in one transaction, and keeps the postings in step.
type writer struct {
	ctx     context.Context
	tx      *sql.Tx
	account account.Account
	shelves map[[2]string]int64
}

// write locks the spaces before do reads anything, so that what it reads still
// holds when it writes. Taking them in order avoids deadlocks.
func (s *Store) write(ctx context.Context, a account.Account, spaces []string, do func(*writer) error) error {
	return s.db.Tx(ctx, func(tx *sql.Tx) error {
		w := &writer{ctx, tx, a, map[[2]string]int64{}}
		for _, space := range slices.Compact(slices.Sorted(slices.Values(spaces))) {
			if err := w.run(`UPDATE spaces SET seq = seq WHERE id = $1`, space); err != nil {
				return err
			}
		}
		return do(w)
	})
}

func (w *writer) run(query string, args ...any) error {
	_, err := w.tx.ExecContext(w.ctx, query, args...)
	return err
}

// number runs a query for one number, which is 0 if there is no row.
func (w *writer) number(query string, args ...any) (n int64, err error) {
	if err = w.tx.QueryRowContext(w.ctx, query, args...).Scan(&n); errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return n, err
}

// shelf returns a space's shared shelf or the account's private one, and makes it if need be.
func (w *writer) shelf(space string, private bool) (id int64, err error) {
	name := [2]string{space, ""}
	if private {
		name[1] = w.account.ID
	}
	id = w.shelves[name]
	if id == 0 {
		id, err = w.number(`INSERT INTO memory_shelves (space, owner) VALUES ($1, $2)
			ON CONFLICT (space, owner) DO UPDATE SET owner = excluded.owner RETURNING id`, space, name[1])
		w.shelves[name] = id
	}
	return id, err
}

// get returns the named record, which has no key if it was never stored.
func (w *writer) get(space string, private bool, typ, id string) (record, error) {
	shelf, err := w.shelf(space, private)
	if err != nil {
		return record{}, err
	}
	found, err := records(w.ctx, w.tx, `shelf = $1 AND type = $2 AND id = $3`, shelf, typ, id)
	r := append(found, record{shelf: shelf, typ: typ, id: id})[0]
	r.space = space
	return r, err
}

// place gives a new record its key: a turn follows the last of its session.
func (w *writer) place(r *record, turn bool, session string) error {
	if turn && session != "" {
		last, err := w.number(
			`SELECT key FROM memory_records WHERE shelf = $1 AND session = $2 AND session != '' AND (key & `+
				strconv.Itoa(1<<rank.TurnBits-1)+`) != 0 ORDER BY key DESC LIMIT 1`, r.shelf, session)
		r.key = last + 1
		if err != nil || rank.IsTurn(last) && rank.IsTurn(r.key) {
			return err
		}
	}
	thread, err := w.number(`INSERT INTO memory_threads DEFAULT VALUES RETURNING id`)
	r.key = rank.Key(thread, turn)
	return err
}

func (w *writer) putItem(r *record, it memory.Item) error {
	body, err := json.Marshal(it)
	if err != nil {
		return err
	}
	return w.put(r, string(body))
}

// put gives a record a new body and version. With no body it leaves a tombstone.
// The author changes only with the text, so confirming a memory does not claim it.
func (w *writer) put(r *record, body string) (err error) {
	before := r.item().Text
	r.body = body
	it := r.item()
	if it.Text == "" || it.Text != before {
		r.author = w.account.Name
	}
	var session, topic, terms string
	var same, expires int64
	if r.typ == wire.Card {
		it = r.entry()
		if it.Text != "" {
			topic = entryTopic
		}
	}
	if len(it.Session) <= wire.MaxID {
		session = searchable(it.Session)
	}
	if it.Status == memory.Active {
		terms, topic, same = rank.Indexed(it.Text, it.Keywords), topicOf(it), digest(it.Text)
	}
	if !it.Expires.IsZero() {
		expires = cmp.Or(it.Expires.UnixMilli(), -1)
	}
	if r.key == 0 {
		if err := w.place(r, it.Kind == memory.Turn, session); err != nil {
			return err
		}
	}
	if r.terms != "" && r.terms != terms {
		if err := w.run(`DELETE FROM memory_vectors WHERE key = $1`, r.key); err != nil {
			return err
		}
	}
	if err := w.reindex(r, terms); err != nil {
		return err
	}
	if r.version, err = account.Next(w.ctx, w.tx, r.space); err != nil {
		return err
	}
	// An update keeps the first session. place finds a session's last key by it, and
	// would otherwise give this key out again.
	return w.run(`INSERT INTO memory_records VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
		ON CONFLICT (key) DO UPDATE SET version = $5, author = $6, task = $8, kind = $9, topic = $10, at = $11,
		expires = $12, strength = $13, digest = $14, terms = $15, body = $16`,
		r.key, r.shelf, r.typ, r.id, r.version, r.author, session, r.task, string(it.Kind), topic,
		it.At.UnixMilli(), expires, int64(it.Strength+it.Uses-it.Misses), same, terms, body)
}

func distinct(terms []string) []string { return slices.Compact(slices.Sorted(slices.Values(terms))) }

func (w *writer) reindex(r *record, terms string) error {
	if terms == r.terms {
		return nil
	}
	old, fresh := strings.Fields(r.terms), strings.Fields(terms)
	if len(old) > 0 {
		p := params{r.shelf, r.key}
		query := `DELETE FROM memory_postings WHERE shelf = $1 AND key = $2 AND term IN (` + bind(&p, distinct(old)...) + `)`
		if err := w.run(query, p...); err != nil {
			return err
		}
	}
	if len(fresh) > 0 {
		p := params{r.shelf, r.key}
		var rows []string
		for _, term := range distinct(fresh) {
			rows = append(rows, "($1,"+bind(&p, term)+",$2)")
		}
		if err := w.run(`INSERT INTO memory_postings VALUES `+strings.Join(rows, ","), p...); err != nil {
			return err
		}
	}
	r.terms = terms
	return w.run(`UPDATE memory_shelves SET docs = docs + $1, terms = terms + $2 WHERE id = $3`,
		min(len(fresh), 1)-min(len(old), 1), len(fresh)-len(old), r.shelf)
}
