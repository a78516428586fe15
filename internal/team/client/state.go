package client

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
)

// The sync state is in the same database as the memories, so a restored backup
// goes back to a point at which the two agreed, and catches up from there.
const schema = `
CREATE TABLE team_links (
	server TEXT, account TEXT, scope TEXT, space TEXT NOT NULL, cursor INTEGER NOT NULL, history INTEGER NOT NULL,
	PRIMARY KEY (server, account, scope)) WITHOUT ROWID;
CREATE TABLE team_marks (scope TEXT, type TEXT, id TEXT, space TEXT, account TEXT, mark TEXT NOT NULL,
	PRIMARY KEY (scope, type, id, space, account)) WITHOUT ROWID`

// A recordKey names a synced record within its scope.
type recordKey struct{ kind, id string }

// A mark is what this machine and the server last agreed on about one record.
// It holds hashes only, so a forgotten text leaves nothing here.
type mark struct {
	Version int64         `json:"version,omitempty"`
	Body    string        `json:"body,omitempty"`
	Text    string        `json:"text,omitempty"`
	Status  memory.Status `json:"status,omitempty"`
	Private bool          `json:"private,omitempty"`
	Deleted bool          `json:"deleted,omitempty"`
	// Sent is the hash of a body that is being sent. If the answer is lost, it
	// lets a later pull recognise this machine's own write.
	Sent string `json:"sent,omitempty"`
}

func hash[T string | []byte](content T) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:12])
}

// A syncState is how far one local scope has synced with one space, for one account.
type syncState struct {
	db                            *store.DB
	server, account, scope, space string
	cursor                        int64
	history                       bool
	marks, unsaved                map[recordKey]mark
	// others are the records that came from or went to another account, and stay with it.
	others map[recordKey]bool
}

func (s *syncState) load() error {
	s.marks, s.unsaved, s.others = map[recordKey]mark{}, map[recordKey]mark{}, map[recordKey]bool{}
	return store.Each(s.db, func(rows *sql.Rows) error {
		var (
			n    recordKey
			ours bool
			data []byte
			m    mark
		)
		if err := rows.Scan(&n.kind, &n.id, &ours, &data); err != nil {
			return err
		}
		if !ours {
			s.others[n] = true
			return nil
		}
		if err := json.Unmarshal(data, &m); err != nil {
			return err
		}
		s.marks[n] = m
		return nil
	}, `SELECT type, id, space = ? AND account = ?, mark FROM team_marks WHERE scope = ?`, s.space, s.account, s.scope)
}

// foreign reports whether a record syncs with another account, and not with this one.
func (s *syncState) foreign(n recordKey) bool {
	_, ours := s.marks[n]
	return s.others[n] && !ours
}

func (s *syncState) set(n recordKey, m mark) { s.marks[n], s.unsaved[n] = m, m }

func (s *syncState) save() error {
	defer clear(s.unsaved)
	return s.db.Tx(func(tx *sql.Tx) error {
		for n, m := range s.unsaved {
			data, _ := json.Marshal(m) // plain data
			_, err := tx.Exec(`INSERT OR REPLACE INTO team_marks VALUES (?, ?, ?, ?, ?, ?)`,
				s.scope, n.kind, n.id, s.space, s.account, string(data))
			if err != nil {
				return err
			}
		}
		_, err := tx.Exec(`INSERT OR REPLACE INTO team_links VALUES (?, ?, ?, ?, ?, ?)`,
			s.server, s.account, s.scope, s.space, s.cursor, s.history)
		return err
	})
}

// rewind forgets what was agreed, so that everything is compared afresh.
func (s *syncState) rewind() error {
	for n, m := range s.marks {
		if n != linkedRemote {
			s.set(n, mark{Private: m.Private})
		}
	}
	s.cursor = 0
	return s.save()
}

// move points the scope at another space, and frees its records to go there.
func (s *syncState) move(space string) error {
	_, err := s.db.Exec(`DELETE FROM team_marks WHERE scope = ? AND space = ? AND account = ?`,
		s.scope, s.space, s.account)
	if err != nil {
		return err
	}
	s.space, s.cursor = space, 0
	return s.save()
}
