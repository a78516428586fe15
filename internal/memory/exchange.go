package memory

import (
	"database/sql"
	"slices"

	"github.com/belay/belay/internal/platform/store"
)

// Only Forget writes here, and Prune does not, so that pruning deletes nothing on another machine.
// The digest lets an import know the same words under another id.
const forgottenSchema = `
CREATE TABLE memory_forgotten (
	project TEXT, id TEXT, digest INTEGER NOT NULL, PRIMARY KEY (project, id)) WITHOUT ROWID;
CREATE INDEX memory_forgotten_digests ON memory_forgotten (digest)`

func (w *writer) forget(it Item) error {
	if err := w.remove(it); err != nil {
		return err
	}
	if err := w.run(`DELETE FROM memory_updates WHERE key = ?`, it.key); err != nil {
		return err
	}
	return w.run(`INSERT OR REPLACE INTO memory_forgotten VALUES (?, ?, ?)`, it.Project, it.ID, it.digest())
}

// digest is 0 for a turn, since two turns with the same words are no duplicates.
func (it Item) digest() int64 {
	if it.Kind == Turn {
		return 0
	}
	return digest(it.Project, it.Text)
}

const forgottenQuery = `SELECT EXISTS (SELECT 1 FROM memory_forgotten WHERE project = ?1 AND id = ?2)
	OR ?3 != 0 AND EXISTS (SELECT 1 FROM memory_forgotten WHERE digest = ?3)`

// Forgot reports whether the user has forgotten a row, by its id or its words,
// so that Import would leave it out.
func (s *Store) Forgot(row Item) (forgot bool, err error) {
	if _, err := row.clean(); err != nil {
		return false, err
	}
	err = s.db.QueryRow(forgottenQuery, row.Project, row.ID, row.digest()).Scan(&forgot)
	return forgot, err
}

// Forgotten lists the ids of a scope that were deleted on purpose.
func (s *Store) Forgotten(scope string) (ids []string, err error) {
	err = store.Each(s.db, func(rows *sql.Rows) error {
		ids = append(ids, "")
		return rows.Scan(&ids[len(ids)-1])
	}, `SELECT id FROM memory_forgotten f WHERE project = ?
		AND NOT EXISTS (SELECT 1 FROM memories m WHERE m.id = f.id AND m.project = f.project)`, scope)
	return ids, err
}

// Cleaned returns an item from outside as the store would keep it.
func (it Item) Cleaned() (Item, error) {
	_, err := it.clean()
	return it, err
}

// An Arrival is a change to one memory that comes from another machine.
type Arrival struct {
	ID      string
	Deleted bool
	// Merge is given the memory that is here, or nil, and returns the cleaned items
	// to store. One with another id is added only if that id is new.
	Merge func(here *Item) []Item
}

// Receive takes arrivals into a scope in one transaction, so that no edit comes
// between a Merge and its result. A forgotten memory is not brought back, and a deletion
// leaves no trace, as with Forget. It returns how many memories it deleted.
func (s *Store) Receive(scope string, arrivals []Arrival) (deleted int, err error) {
	if len(arrivals) == 0 {
		return 0, nil
	}
	quoted, err := s.quotesOfDeleted(scope, arrivals)
	if err != nil {
		return 0, err
	}
	err = s.write(func(w *writer) error {
		for _, a := range arrivals {
			here, open, err := w.lookUp(scope, a.ID)
			switch {
			case err != nil:
			case a.Deleted && here != nil:
				deleted++
				err = w.forgetInScope(*here, quoted)
			case !a.Deleted && open:
				err = w.merge(scope, a, here)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || deleted == 0 {
		return 0, err
	}
	return deleted, s.scrub()
}

func (s *Store) quotesOfDeleted(scope string, arrivals []Arrival) (quotes, error) {
	var ids []string
	for _, a := range arrivals {
		if a.Deleted {
			ids = append(ids, a.ID)
		}
	}
	quoted := quotes{}
	doomed, err := items(s.db, `id IN (SELECT value FROM json_each(?)) AND project = ?`, list(ids), scope)
	for i := 0; err == nil && i < len(doomed); i++ {
		err = quoted.find(s.db, doomed[i])
	}
	return quoted, err
}

// forgetInScope leaves the earlier wordings in other scopes, where another machine has no say.
func (w *writer) forgetInScope(it Item, quoted quotes) error {
	line, err := wordings(w, it)
	if err != nil {
		return err
	}
	return w.forgetAll(slices.DeleteFunc(line, func(other Item) bool { return other.Project != it.Project }), quoted)
}

// lookUp finds a memory, and says whether its id may be written.
func (w *writer) lookUp(scope, id string) (here *Item, open bool, err error) {
	found, err := items(w, `id = ? AND project = ?`, id, scope)
	if err != nil {
		return nil, false, err
	} else if len(found) > 0 {
		return &found[0], true, nil
	}
	forgotten, err := w.number(`SELECT 1 FROM memory_forgotten WHERE project = ? AND id = ?`, scope, id)
	return nil, forgotten == 0, err
}

func (w *writer) merge(scope string, a Arrival, here *Item) error {
	for _, it := range a.Merge(here) {
		it.Project, it.key, it.terms = scope, 0, ""
		if it.ID != a.ID {
			if taken, open, err := w.lookUp(scope, it.ID); err != nil {
				return err
			} else if taken != nil || !open {
				continue
			}
		} else if here != nil {
			it.key, it.terms = here.key, here.terms
		}
		if err := w.put(&it); err != nil {
			return err
		}
	}
	return nil
}
