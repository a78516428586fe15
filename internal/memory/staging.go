package memory

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/belay/belay/internal/platform/store"
)

// An import writes in short transactions. While staging is set, its new rows are in
// memories and listed in memory_incoming, which hides them, and its changes to other rows
// wait in memory_updates. Clearing staging commits it. What the two tables still hold then is
// work that any process may finish: rows to put into the index, and updates to apply.
const stagingSchema = `
CREATE TABLE memory_import (staging INTEGER NOT NULL);
INSERT INTO memory_import VALUES (0);
CREATE TABLE memory_incoming (key INTEGER PRIMARY KEY);
CREATE TABLE memory_updates (key INTEGER NOT NULL, item TEXT NOT NULL);
CREATE VIEW memories_shown AS SELECT * FROM memories m
	WHERE NOT (SELECT staging FROM memory_import) OR NOT EXISTS (SELECT 1 FROM memory_incoming i WHERE i.key = m.key)`

// The most that one step of long work handles, which keeps its transaction short.
const (
	stepRows  = 1000
	stepBytes = 128 << 10
)

// A load is what a step has taken on.
type load struct{ rows, bytes int }

// errFull ends the query that fills a step.
var errFull = errors.New("the step is full")

// add counts a row, and reports whether the step is then full.
func (l *load) add(bytes int) bool {
	l.rows, l.bytes = l.rows+1, l.bytes+bytes
	return l.rows >= stepRows || l.bytes >= stepBytes
}

// inSteps repeats a transaction while it has more to do.
func (s *Store) inSteps(ctx context.Context, step func(*writer) (more bool, err error)) error {
	return store.InSteps(ctx, func() (more bool, err error) {
		err = s.write(func(w *writer) error {
			more, err = step(w)
			return err
		})
		return more, err
	})
}

func (s *Store) staging() (staging bool, err error) {
	err = s.db.QueryRow(`SELECT staging FROM memory_import`).Scan(&staging)
	return staging, err
}

// discard deletes what an import has staged. The caller holds the lock on imports.
func (s *Store) discard(ctx context.Context) error {
	if staging, err := s.staging(); err != nil || !staging {
		return err
	}
	return s.inSteps(ctx, func(w *writer) (bool, error) {
		const next = `(SELECT key FROM memory_incoming ORDER BY key LIMIT ?)`
		if err := errors.Join(w.run(`DELETE FROM memories WHERE key IN `+next, stepRows),
			w.run(`DELETE FROM memory_incoming WHERE key IN `+next, stepRows),
			w.run(`DELETE FROM memory_updates WHERE rowid IN (SELECT rowid FROM memory_updates LIMIT ?)`, stepRows),
		); err != nil {
			return false, err
		}
		left, err := w.number(`UPDATE memory_import
			SET staging = EXISTS (SELECT 1 FROM memory_incoming) OR EXISTS (SELECT 1 FROM memory_updates) RETURNING staging`)
		return left != 0, err
	})
}

// ClearUp deletes or finishes what an interrupted import has left. One that is running is left alone.
func (s *Store) ClearUp(ctx context.Context) error {
	atOnce, cancel := context.WithCancel(ctx)
	cancel()
	unlock, err := s.db.LockImports(atOnce)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	if err := s.discard(ctx); err != nil {
		return err
	}
	return s.FinishImport(ctx)
}

// FinishImport does all the work that a committed import has left.
func (s *Store) FinishImport(ctx context.Context) error {
	if err := s.ApplyUpdates(ctx); err != nil {
		return err
	}
	return s.drain(ctx, "memory_incoming", (*writer).indexIncoming)
}

// FinishUnlessStopped is for the process that imported. Its import stands,
// so an end of ctx is no failure: the next search finishes the work.
func (s *Store) FinishUnlessStopped(ctx context.Context) error {
	if err := s.FinishImport(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

// ApplyUpdates is the part of FinishImport that a reader needs if it does not search.
func (s *Store) ApplyUpdates(ctx context.Context) error {
	return s.drain(ctx, "memory_updates", (*writer).applyUpdates)
}

// drain works off one of a committed import's tables. It takes no lock if there is nothing to do.
func (s *Store) drain(ctx context.Context, table string, step func(*writer) (bool, error)) error {
	query := `SELECT NOT staging AND EXISTS (SELECT 1 FROM ` + table + `) FROM memory_import`
	var due bool
	if err := s.db.QueryRow(query).Scan(&due); err != nil || !due {
		return err
	}
	return s.inSteps(ctx, func(w *writer) (bool, error) {
		if due, err := w.number(query); err != nil || due == 0 { // the next import may have begun
			return false, err
		}
		return step(w)
	})
}

func (w *writer) indexIncoming() (more bool, err error) {
	var taken load
	var last int64
	err = store.Each(w, func(rows *sql.Rows) error {
		e := entry{sign: +1}
		if err := rows.Scan(&e.key, &e.project, &e.terms); err != nil {
			return err
		}
		if last = e.key; e.terms != "" {
			w.entries = append(w.entries, e)
		}
		if taken.add(len(e.terms)) {
			return errFull
		}
		return nil
	}, `SELECT key, coalesce(project, ''), coalesce(terms, '') FROM memory_incoming LEFT JOIN memories USING (key)
		ORDER BY key`)
	if more = errors.Is(err, errFull); err != nil && !more {
		return false, err
	}
	return more, w.run(`DELETE FROM memory_incoming WHERE key <= ?`, last)
}

// applyUpdates passes over a memory that was edited or deleted after its update was staged.
func (w *writer) applyUpdates() (more bool, err error) {
	for taken := (load{}); !more; {
		var key int64
		var data []byte
		err := w.QueryRow(`DELETE FROM memory_updates WHERE rowid = (SELECT min(rowid) FROM memory_updates)
			RETURNING key, item`).Scan(&key, &data)
		if errors.Is(err, sql.ErrNoRows) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		var it Item
		old, err := items(w, `key = ?`, key)
		if err := errors.Join(err, json.Unmarshal(data, &it)); err != nil {
			return false, err
		}
		if len(old) > 0 && old[0].ID == it.ID && it.replaces(old[0]) {
			it.key, it.terms = key, old[0].terms
			if err := w.put(&it); err != nil {
				return false, err
			}
		}
		more = taken.add(len(data))
	}
	return true, nil
}
