package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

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

// Import stores rows, all or none, each in the project that it names: set
// Project first, since "" is global. A row needs only Text, and keeps its id
// and time. Rows with a session and no kind are that conversation's turns, in
// order. A row whose id is in its project already replaces that memory only if
// it was updated later, and one without an id gets it from its content, so a
// second run adds nothing. What the user forgot stays out.
func (s *Store) Import(rows []Item) (n Imported, err error) {
	ready, repeats := make([]Item, len(rows)), map[string]int{}
	for i, it := range rows {
		if it.Kind == "" && it.Session != "" {
			it.Kind = Turn
		}
		it.key, it.terms = 0, ""
		masked, err := it.clean()
		if err != nil {
			return Imported{}, i18n.Errorf("memory %d: %w", i+1, err)
		}
		if masked {
			n.Masked++
		}
		if it.ID == "" {
			it.ID = contentID(it, repeats)
		}
		ready[i] = it
	}
	err = s.write(func(w *writer) error {
		for i := range ready {
			if err := w.importRow(&ready[i], rows[i], &n); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Imported{}, err
	}
	return n, nil
}

// importRow stores it, the cleaned form of the row given, unless it is here already or was forgotten.
func (w *writer) importRow(it *Item, given Item, n *Imported) error {
	known, err := w.number(`SELECT key FROM memories WHERE id = ? AND project = ?`, it.ID, it.Project)
	if err == nil && known == 0 && given.ID == "" && it.Kind != Turn {
		// A fact without an id of its own may be here under another.
		known, err = w.keyOfAlike(*it)
	}
	if err != nil {
		return err
	}
	if known == 0 {
		forgot, err := w.number(forgottenQuery, it.Project, it.ID, it.digest())
		if err != nil {
			return err
		}
		if forgot != 0 {
			n.Forgotten++
			return nil
		}
		n.Added++
		return w.put(it)
	}
	if !given.Updated.IsZero() {
		old, err := items(w, `key = ?`, known)
		if err != nil {
			return err
		}
		if it.Updated.After(old[0].Updated) && (it.Kind == Turn) == (old[0].Kind == Turn) {
			it.ID, it.key, it.terms = old[0].ID, known, old[0].terms
			n.Updated++
			return w.put(it)
		}
	}
	n.Skipped++
	return nil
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
func contentID(it Item, repeats map[string]int) string {
	content := it.Project + "\x00" + it.Session + "\x00" + it.Role + "\x00" + it.Text
	if it.Kind == Turn {
		repeats[content]++
		content += "\x00" + strconv.Itoa(repeats[content])
	}
	sum := sha256.Sum256([]byte(content))
	return "m" + hex.EncodeToString(sum[:8])
}

// Export calls each for every memory of every project, with turns in their order.
func (s *Store) Export(each func(Item) error) error {
	return eachItem(s.db, each, `1 ORDER BY key`)
}
