package memory

import (
	"database/sql"
	"errors"
	"time"
)

// Each row is a pass over the memories that an earlier stemmer indexed: first those
// that someone chose to keep, then the turns. It has reached the keys under below.
const restemSchema = `
CREATE TABLE memory_restem (turns INTEGER PRIMARY KEY, below INTEGER NOT NULL);
INSERT INTO memory_restem SELECT value, last + 1
	FROM json_each('[0, 1]'), (SELECT max(key) AS last FROM memories) WHERE last IS NOT NULL`

const (
	restemBatch = 50
	// After this long a prompt's hook starts no further batch. Most stems are the
	// same in both indexes, so a memory that is still waiting is found by most of its words.
	restemAtPrompt = 30 * time.Millisecond
)

// restem indexes old memories anew, the newest first, until none is left or, after
// a batch, enough says so. Any process may go on where another has stopped.
func (s *Store) restem(enough func() bool) error {
	for {
		var turns bool
		var below int64
		err := s.db.QueryRow(`SELECT turns, below FROM memory_restem ORDER BY turns`).Scan(&turns, &below)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.restemBelow(turns, below); err != nil || enough() {
			return err
		}
	}
}

// restemBelow does one batch of a pass. It finds the terms before it takes the
// write lock, so that other processes get their turn between batches.
func (s *Store) restemBelow(turns bool, below int64) error {
	where := `key IN (SELECT key FROM memories INDEXED BY memory_digests WHERE digest != 0 AND key < ?)`
	if turns {
		where = `digest = 0 AND key < ?`
	}
	batch, err := items(s.db, where+` ORDER BY key DESC LIMIT ?`, below, restemBatch)
	if err != nil {
		return err
	}
	if len(batch) == 0 {
		_, err := s.db.Exec(`DELETE FROM memory_restem WHERE turns = ?`, turns)
		return err
	}
	terms := make([]string, len(batch))
	for i, it := range batch {
		terms[i] = it.indexed()
	}
	return s.write(func(w *writer) error {
		for i := range batch {
			if err := w.replaceTerms(&batch[i], terms[i]); err != nil {
				return err
			}
		}
		return w.run(`UPDATE memory_restem SET below = min(below, ?) WHERE turns = ?`, batch[len(batch)-1].key, turns)
	})
}

// replaceTerms leaves a memory alone if it has changed since it was read. Its
// revision and its vector stay, so nothing is synced or embedded again.
func (w *writer) replaceTerms(it *Item, terms string) error {
	if terms == it.terms {
		return nil
	}
	replaced, err := w.number(`UPDATE memories SET terms = ? WHERE key = ? AND revision = ? AND terms = ? RETURNING 1`,
		terms, it.key, it.Revision, it.terms)
	if replaced == 0 {
		return err
	}
	return w.reindex(it, terms)
}
