// Package memories is the team server's memory: what belay clients sync and what
// agents save over HTTP, in one set of tables, ranked as the local store ranks.
//
// Every record lies on a shelf. A space has one shelf that its members share and
// a private one for each of them. A query names the shelves that the caller may
// read, so other accounts' records affect neither its answer nor its cost.
package memories

import (
	"context"
	"database/sql"
	"net/http"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/board"
	"github.com/belay/belay/internal/team/db"
)

// A shared shelf has no owner. A record's key is a rank.Key, whose thread comes
// from memory_threads. Only an active memory has terms, postings and a digest.
const schema = `
CREATE TABLE memory_shelves (
	id {serial}, space TEXT NOT NULL REFERENCES spaces, owner TEXT NOT NULL,
	docs BIGINT NOT NULL DEFAULT 0, terms BIGINT NOT NULL DEFAULT 0, UNIQUE (space, owner));
CREATE TABLE memory_threads (id {serial});
CREATE TABLE memory_records (
	key {serial}, shelf BIGINT NOT NULL, type TEXT NOT NULL, id TEXT NOT NULL, version BIGINT NOT NULL,
	author TEXT NOT NULL, session TEXT NOT NULL, task TEXT NOT NULL, kind TEXT NOT NULL, topic TEXT NOT NULL,
	at BIGINT NOT NULL, expires BIGINT NOT NULL, strength BIGINT NOT NULL, digest BIGINT NOT NULL,
	terms TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (shelf, type, id));
CREATE INDEX memory_versions ON memory_records (shelf, version);
CREATE INDEX memory_digests ON memory_records (shelf, digest) WHERE digest != 0;
CREATE INDEX memory_sessions ON memory_records (shelf, session, key) WHERE session != '';
CREATE INDEX memory_topics ON memory_records (shelf, topic, at) WHERE topic != '';
CREATE TABLE memory_postings (
	shelf BIGINT NOT NULL, term TEXT {bytewise} NOT NULL, key BIGINT NOT NULL, PRIMARY KEY (shelf, term, key)) {norowid}`

// A Store is the memory tables of the server's database.
type Store struct {
	// Meaning, if set before the first call, lets recall search by meaning too.
	Meaning *memory.Meaning

	db       *db.DB
	accounts *account.Store
	board    *board.Board
}

// Open migrates the tables, and those of the board, whose tasks a card can name.
func Open(ctx context.Context, d *db.DB, accounts *account.Store) (*Store, error) {
	tasks, err := board.Open(ctx, d, accounts)
	if err != nil {
		return nil, err
	}
	if err := d.Migrate(ctx, "memories", schema, vectorSchema, restemSchema); err != nil {
		return nil, err
	}
	s := &Store{db: d, accounts: accounts, board: tasks}
	return s, s.restem(ctx)
}

// Routes returns sync, recall, batch-mutate and context.
func (s *Store) Routes() []api.Route {
	return []api.Route{
		{Method: http.MethodPost, Path: "sync", Handle: s.sync},
		{Method: http.MethodGet, Path: "recall", Handle: s.recall},
		{Method: http.MethodPost, Path: "batch-mutate", Handle: s.mutate},
		{Method: http.MethodGet, Path: "context", Handle: s.context},
	}
}

// params collects the arguments of a query while its text is built.
type params []any

// bind adds values to p and returns their placeholders. For none it returns
// NULL, so that an IN list is valid and matches nothing.
func bind[T any](p *params, values ...T) string {
	if len(values) == 0 {
		return "NULL"
	}
	marks := make([]string, len(values))
	for i, v := range values {
		*p = append(*p, v)
		marks[i] = "$" + strconv.Itoa(len(*p))
	}
	return strings.Join(marks, ",")
}

// A view is the shelves of some spaces that one account may read.
type view struct {
	ids         []int64
	shelves     map[int64]shelf
	docs, terms int
}

type shelf struct {
	space   account.Space
	private bool
}

func (s *Store) view(ctx context.Context, a account.Account, spaces ...account.Space) (view, error) {
	v, byID, p := view{shelves: map[int64]shelf{}}, map[string]account.Space{}, params{a.ID}
	var ids []string
	for _, sp := range spaces {
		byID[sp.ID], ids = sp, append(ids, sp.ID)
	}
	query := `SELECT id, space, owner, docs, terms FROM memory_shelves WHERE owner IN ('', $1) AND space IN (` +
		bind(&p, ids...) + `)`
	err := store.EachContext(ctx, s.db, func(rows *sql.Rows) error {
		var id int64
		var space, owner string
		var docs, terms int
		err := rows.Scan(&id, &space, &owner, &docs, &terms)
		v.ids, v.shelves[id] = append(v.ids, id), shelf{byID[space], owner != ""}
		v.docs, v.terms = v.docs+docs, v.terms+terms
		return err
	}, query, p...)
	return v, err
}
