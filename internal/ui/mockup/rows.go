package mockup

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

// A board renews its row while it lives. A row that has lapsed is hidden at
// once, but deleted only after idleLimit: its process may merely be asleep.
const (
	renewal   = 10 * time.Second
	lapse     = 3 * renewal
	idleLimit = 4 * time.Hour
)

type rows struct{ *store.DB }

func open(home store.Home) (rows, error) {
	db, err := store.Open(home)
	if err != nil {
		return rows{}, err
	}
	err = db.Migrate("show", `CREATE TABLE shown (
		board TEXT PRIMARY KEY, serial INTEGER NOT NULL, root TEXT NOT NULL, title TEXT NOT NULL,
		used INTEGER NOT NULL, renewed INTEGER NOT NULL, answer TEXT, question TEXT NOT NULL)`)
	if err != nil {
		db.Close()
	}
	return rows{db}, err
}

func ago(d time.Duration) int64 { return time.Now().Add(-d).Unix() }

// An Item is a question that waits for the person.
type Item struct {
	Title string // the agent's words: escape them
	Root  string // the agent's folder
	Path  string // of its page under [Handler]
	At    time.Time
}

// Waiting lists the unanswered questions of all running sessions, oldest first.
func Waiting(home store.Home) ([]Item, error) {
	db, err := open(home)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	found, err := db.Query(
		`SELECT board, root, title, used FROM shown WHERE answer IS NULL AND renewed > ? ORDER BY used, board`, ago(lapse))
	if err != nil {
		return nil, err
	}
	defer found.Close()
	var items []Item
	for found.Next() {
		var item Item
		var used int64
		if err := found.Scan(&item.Path, &item.Root, &item.Title, &used); err != nil {
			return nil, err
		}
		item.Path, item.At = Prefix+item.Path, time.Unix(used, 0)
		items = append(items, item)
	}
	return items, found.Err()
}

// A row is the present question of a board. Serial counts its questions, so that
// an answer is never taken for one that the person has not seen.
type row struct {
	Question
	Serial int
	Root   string
	Answer *Answer
}

// get returns a board's row, which has serial 0 if the board has ended.
func (db rows) get(board string) (r row, err error) {
	var question, answer []byte
	err = db.QueryRow(`SELECT serial, root, question, coalesce(answer, 'null') FROM shown WHERE board = ? AND renewed > ?`,
		board, ago(lapse)).Scan(&r.Serial, &r.Root, &question, &answer)
	if errors.Is(err, sql.ErrNoRows) {
		return row{}, nil
	} else if err != nil {
		return row{}, err
	}
	err = errors.Join(json.Unmarshal(question, &r.Question), json.Unmarshal(answer, &r.Answer))
	return r, err
}

func (db rows) put(board, root string, serial int, q Question) error {
	question, err := json.Marshal(q)
	if err != nil {
		return err
	}
	if _, err := db.Exec(`DELETE FROM shown WHERE renewed < ?`, ago(idleLimit)); err != nil {
		return err
	}
	_, err = db.Exec(`REPLACE INTO shown VALUES (?, ?, ?, ?, ?, ?, NULL, ?)`, board, serial, root, q.Title, ago(0),
		ago(0), string(question))
	return err
}

// settle stores the first answer to a question, and reports whether this was it.
func (db rows) settle(board string, serial int, a Answer) (bool, error) {
	answer, err := json.Marshal(a)
	if err != nil {
		return false, err
	}
	return changed(db.Exec(`UPDATE shown SET answer = ?, used = ? WHERE board = ? AND serial = ? AND answer IS NULL`,
		string(answer), ago(0), board, serial))
}

// renew reports false once the last question or answer is older than idleLimit.
func (db rows) renew(board string) (bool, error) {
	return changed(db.Exec(`UPDATE shown SET renewed = ? WHERE board = ? AND used > ?`, ago(0), board, ago(idleLimit)))
}

func (db rows) remove(board string) error {
	_, err := db.Exec(`DELETE FROM shown WHERE board = ?`, board)
	return err
}

func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
