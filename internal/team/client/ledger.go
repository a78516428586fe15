package client

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
)

// The ledger is in the same database as the memories, so a restored backup goes
// back to a point at which the two agreed, and catches up from there.
const schema = `
CREATE TABLE team_links (server TEXT, account TEXT, scope TEXT, space TEXT NOT NULL, cursor INTEGER NOT NULL, history INTEGER NOT NULL,
	PRIMARY KEY (server, account, scope)) WITHOUT ROWID;
CREATE TABLE team_marks (scope TEXT, type TEXT, id TEXT, space TEXT, account TEXT, mark TEXT NOT NULL,
	PRIMARY KEY (scope, type, id, space, account)) WITHOUT ROWID`

type name struct{ kind, id string }

// A mark is what this machine and the server last agreed on about one record.
// It holds hashes only, so a forgotten text leaves nothing here.
type mark struct {
	Version int64         `json:"version,omitempty"`
	Body    string        `json:"body,omitempty"`
	Text    string        `json:"text,omitempty"`
	Status  memory.Status `json:"status,omitempty"`
	Private bool          `json:"private,omitempty"`
	Deleted bool          `json:"deleted,omitempty"`
	// Sent is the body on its way, by which we know our own write if its answer is lost.
	Sent string `json:"sent,omitempty"`
}

func hash[T string | []byte](content T) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:12])
}

// A ledger is the state of one local scope against one space, for one account.
type ledger struct {
	db                            *store.DB
	server, account, scope, space string
	cursor                        int64
	history                       bool
	marks, unsaved                map[name]mark
	// others are the records that came from or went to another account, and stay with it.
	others map[name]bool
}

func (l *ledger) load() error {
	l.marks, l.unsaved, l.others = map[name]mark{}, map[name]mark{}, map[name]bool{}
	return store.Each(l.db, func(rows *sql.Rows) error {
		var (
			n    name
			ours bool
			data []byte
			m    mark
		)
		if err := rows.Scan(&n.kind, &n.id, &ours, &data); err != nil {
			return err
		}
		if !ours {
			l.others[n] = true
			return nil
		}
		if err := json.Unmarshal(data, &m); err != nil {
			return err
		}
		l.marks[n] = m
		return nil
	}, `SELECT type, id, space = ? AND account = ?, mark FROM team_marks WHERE scope = ?`, l.space, l.account, l.scope)
}

func (l *ledger) foreign(n name) bool {
	_, ours := l.marks[n]
	return l.others[n] && !ours
}

func (l *ledger) set(n name, m mark) { l.marks[n], l.unsaved[n] = m, m }

func (l *ledger) save() error {
	defer clear(l.unsaved)
	return l.db.Tx(func(tx *sql.Tx) error {
		for n, m := range l.unsaved {
			data, _ := json.Marshal(m) // plain data
			if _, err := tx.Exec(`INSERT OR REPLACE INTO team_marks VALUES (?, ?, ?, ?, ?, ?)`, l.scope, n.kind, n.id,
				l.space, l.account, string(data)); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`INSERT OR REPLACE INTO team_links VALUES (?, ?, ?, ?, ?, ?)`, l.server, l.account, l.scope,
			l.space, l.cursor, l.history)
		return err
	})
}

// rewind forgets what was agreed, so that everything is compared afresh.
func (l *ledger) rewind() error {
	for n, m := range l.marks {
		l.set(n, mark{Private: m.Private})
	}
	l.cursor = 0
	return l.save()
}

// move points the scope at another space, and frees its records to go there.
func (l *ledger) move(space string) error {
	if _, err := l.db.Exec(`DELETE FROM team_marks WHERE scope = ? AND space = ? AND account = ?`, l.scope, l.space,
		l.account); err != nil {
		return err
	}
	l.space, l.cursor = space, 0
	return l.save()
}
