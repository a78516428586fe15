package client

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"slices"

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

// marksPerStep is how many marks one transaction writes or deletes.
const marksPerStep = 2000

// inSteps runs a statement for each mark, in short transactions, and then stores the link to a space. The marks
// about the link go into the last with it, so that a sync which is cut short meets the same news again.
func (s *syncState) inSteps(marks map[recordKey]mark, query, space string) error {
	var left, last []recordKey
	for n := range marks {
		if n.kind == linkedEra.kind {
			last = append(last, n)
		} else {
			left = append(left, n)
		}
	}
	return store.InSteps(context.Background(), func() (more bool, err error) {
		step := left[:min(len(left), marksPerStep)]
		left = left[len(step):]
		return len(left) > 0, s.db.Tx(func(tx *sql.Tx) error {
			if len(left) > 0 {
				return s.forEach(tx, query, step, marks)
			}
			if err := s.forEach(tx, query, slices.Concat(step, last), marks); err != nil {
				return err
			}
			_, err := tx.Exec(`INSERT OR REPLACE INTO team_links VALUES (?, ?, ?, ?, ?, ?)`,
				s.server, s.account, s.scope, space, s.cursor, s.history)
			return err
		})
	})
}

func (s *syncState) forEach(tx *sql.Tx, query string, keys []recordKey, marks map[recordKey]mark) error {
	stmt, err := tx.Prepare(query)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for _, n := range keys {
		data, _ := json.Marshal(marks[n]) // plain data
		if _, err := stmt.Exec(string(data), s.scope, n.kind, n.id, s.space, s.account); err != nil {
			return err
		}
	}
	return nil
}

func (s *syncState) save() error {
	defer clear(s.unsaved)
	return s.inSteps(s.unsaved, `INSERT OR REPLACE INTO team_marks VALUES (?2, ?3, ?4, ?5, ?6, ?1)`, s.space)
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

// move points the scope at another space, and frees its records to go there. If it is cut
// short the scope stays where it was, and the next sync gets the marks back by reading from the start.
func (s *syncState) move(space string) error {
	if err := s.load(); err != nil {
		return err
	}
	s.cursor = 0
	if err := s.save(); err != nil {
		return err
	}
	err := s.inSteps(s.marks,
		`DELETE FROM team_marks WHERE (scope, type, id, space, account) = (?2, ?3, ?4, ?5, ?6)`, space)
	if err != nil {
		return err
	}
	s.space = space
	return s.load()
}
