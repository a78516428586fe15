package memory

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
)

// Imported counts the rows of an import.
type Imported struct {
	Added   int `json:"added"`
	Updated int `json:"updated"`
	Skipped int `json:"skipped"` // here already
	Masked  int `json:"masked"`
	// Forgotten rows were left out, since the user had deleted them.
	Forgotten int `json:"forgotten"`
}

// Import is ImportFrom and FinishUnlessStopped for rows that are at hand.
func (s *Store) Import(ctx context.Context, rows []Item) (Imported, error) {
	n, err := s.ImportFrom(ctx, func(add func(Item) error) (err error) {
		for i := 0; err == nil && i < len(rows); i++ {
			err = add(rows[i])
		}
		return err
	}, func(*sql.Tx) error { return nil })
	if err != nil {
		return n, err
	}
	return n, s.FinishUnlessStopped(ctx)
}

// ImportFrom stores the rows that source adds, all or none, each in the project that it
// names: set Project first, since "" is global. A row needs only Text, and keeps its id
// and time. Rows with a session and no kind are that conversation's turns, in
// order. A row whose id is in its project already replaces that memory only if
// it was updated later, and one without an id gets it from its content, so a
// second run adds nothing. What the user forgot stays out.
//
// Others can write meanwhile, and see none of the rows before the last transaction, in which
// alongside stores whatever else the import brings. Call FinishUnlessStopped next.
func (s *Store) ImportFrom(
	ctx context.Context, source func(add func(Item) error) error, alongside func(*sql.Tx) error,
) (Imported, error) {
	unlock, err := s.db.LockImports(ctx)
	if err != nil {
		return Imported{}, err
	}
	defer unlock()
	if err := s.discard(ctx); err != nil {
		return Imported{}, err
	}
	if err := s.FinishImport(ctx); err != nil {
		return Imported{}, err
	}
	in := &intake{store: s, repeats: map[[12]byte]int32{}}
	if err = source(func(it Item) error { return in.add(ctx, it) }); err == nil {
		err = in.stage(ctx, func(w *writer) error {
			if err := w.run(`UPDATE memory_import SET staging = 0`); err != nil {
				return err
			}
			return alongside(w.Tx)
		})
	}
	if err != nil {
		// The rows are hidden, so nobody need wait for the last of them to go: ClearUp takes the rest.
		briefly, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = s.discard(briefly)
		return Imported{}, err
	}
	return in.Imported, nil
}

// An intake gathers an import's rows into steps. It masks them and finds their terms outside the write lock.
type intake struct {
	Imported
	store   *Store
	read    int
	repeats map[[12]byte]int32 // of each turn without an id, by its hash
	step    []incoming
	load    load
}

// An incoming row is cleaned, and knows what its source gave.
type incoming struct {
	Item
	hadID, hadUpdated bool
}

func (in *intake) add(ctx context.Context, it Item) error {
	row := incoming{it, it.ID != "", !it.Updated.IsZero()}
	if row.Kind == "" && row.Session != "" {
		row.Kind = Turn
	}
	in.read++
	masked, err := row.clean()
	if err != nil {
		return i18n.Errorf("memory %d: %w", in.read, err)
	}
	if masked {
		in.Masked++
	}
	if !row.hadID {
		row.ID = in.contentID(row.Item)
	}
	row.key, row.terms = 0, row.indexed()
	in.step = append(in.step, row)
	if in.load.add(len(row.Text)) {
		return in.stage(ctx, func(w *writer) error { return w.run(`UPDATE memory_import SET staging = 1`) })
	}
	return nil
}

// stage writes the gathered rows, and ends their transaction with then.
func (in *intake) stage(ctx context.Context, then func(*writer) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	step := in.step
	in.step, in.load = in.step[:0], load{}
	return in.store.write(func(w *writer) error {
		w.from = withStaged
		for i := range step {
			if err := w.importRow(&step[i], &in.Imported); err != nil {
				return err
			}
		}
		w.revision++
		return then(w)
	})
}

// importRow stages a row, unless it is here already or was forgotten.
func (w *writer) importRow(row *incoming, n *Imported) error {
	it := &row.Item
	known, err := w.number(`SELECT key FROM memories WHERE id = ? AND project = ?`, it.ID, it.Project)
	if err == nil && known == 0 && !row.hadID && it.Kind != Turn {
		// A fact without an id of its own may be here under another.
		known, err = w.keyOfAlike(*it)
	}
	if err != nil {
		return err
	}
	if known == 0 {
		return w.stageNew(it, n)
	}
	if row.hadUpdated {
		old, err := itemsFrom(w, withStaged, `key = ?`, known)
		if err != nil {
			return err
		}
		if it.replaces(old[0]) {
			it.ID = old[0].ID
			n.Updated++
			data, err := json.Marshal(it)
			return errors.Join(err, w.run(`INSERT INTO memory_updates VALUES (?, ?)`, known, string(data)))
		}
	}
	n.Skipped++
	return nil
}

func (w *writer) stageNew(it *Item, n *Imported) error {
	forgot, err := w.number(forgottenQuery, it.Project, it.ID, it.digest())
	if err != nil {
		return err
	}
	if forgot != 0 {
		n.Forgotten++
		return nil
	}
	n.Added++
	if err := w.place(it); err != nil {
		return err
	}
	if err := w.save(it); err != nil {
		return err
	}
	return w.run(`INSERT OR IGNORE INTO memory_incoming VALUES (?)`, it.key)
}

// replaces reports whether an imported row is a later state of a stored one.
func (it Item) replaces(old Item) bool {
	return it.Updated.After(old.Updated) && (it.Kind == Turn) == (old.Kind == Turn)
}

// keyOfAlike is the key of a memory that says what it says, or 0. Most rows
// of an import have none, which a prepared statement finds out faster.
func (w *writer) keyOfAlike(it Item) (int64, error) {
	key, err := w.number(`SELECT key FROM memories WHERE digest = ? AND digest != 0`, it.digest())
	if err != nil || key == 0 {
		return 0, err
	}
	same, err := w.alike(it)
	if len(same) == 0 {
		return 0, err
	}
	return same[0].key, err
}

// contentID tells equal turns of a conversation apart by counting them.
func (in *intake) contentID(it Item) string {
	content := it.Project + "\x00" + it.Session + "\x00" + it.Role + "\x00" + it.Text
	if it.Kind == Turn {
		sum := sha256.Sum256([]byte(content))
		hash := [12]byte(sum[:])
		in.repeats[hash]++
		content += "\x00" + strconv.Itoa(int(in.repeats[hash]))
	}
	sum := sha256.Sum256([]byte(content))
	return "m" + hex.EncodeToString(sum[:8])
}

// Export calls each for every memory of every project, with turns in their order.
func (s *Store) Export(each func(Item) error) error {
	return eachItem(s.db, shown, each, `1 ORDER BY key`)
}
