package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	// A writer fails after waiting longestWait for the lock. That is far more than belay's
	// own work takes, since on a crowded machine a late write is better than a lost one.
	longestWait = 15 * time.Second
	// hurriedWait is all that a writer in a hurry waits, however often it writes.
	hurriedWait = time.Second
	// A writer asks for the lock each time that it has waited for another askAfter.
	askAfter = 500 * time.Millisecond
	// After giving way for this long, ExecGivingWay keeps the lock, so that it does end.
	longestGivingWay = 30 * time.Second
)

// wanted is the empty file by which a writer asks for the lock of the database at path.
func wanted(path string) string { return path + ".wanted" }

// Hurry is for a hook whose further writes can be put off: they fail as [Busy] once they have waited a second.
func (db *DB) Hurry() { db.patience.Store(int64(hurriedWait)) }

// Busy reports whether a write failed only because another process kept the lock.
func Busy(err error) bool { return errors.Is(err, sqlite3.BUSY) }

// UnlessBusy is for the error of a write that can be left out, or that a later call makes up for.
func UnlessBusy(err error) error {
	if Busy(err) {
		return nil
	}
	return err
}

// waitForLock is the busy handler of one connection.
func (db *DB) waitForLock() func(context.Context, int) bool {
	var began, asked time.Time
	return func(_ context.Context, tries int) bool {
		if tries == 0 {
			began, asked = time.Now(), time.Now()
		}
		if time.Since(asked) >= askAfter {
			asked = time.Now()
			_ = os.WriteFile(wanted(db.path), nil, 0o600) // unheard, it only waits longer
		}
		before := time.Now()
		time.Sleep(rand.N(2 * time.Millisecond))
		return db.patience.Add(-int64(time.Since(before))) > 0 && time.Since(began) < longestWait
	}
}

// ExecGivingWay runs a long statement that cannot be split into steps. Whenever
// another writer asks for the lock, it rolls back and starts again after that one.
func (db *DB) ExecGivingWay(query string) error {
	const pause = 250 * time.Millisecond // a hook writes several times in a row
	for began := time.Now(); time.Since(began) < longestGivingWay; time.Sleep(pause) {
		if gaveWay, err := db.execUntilWanted(query); !gaveWay {
			return db.explain(err)
		}
	}
	_, err := db.Exec(query)
	return db.explain(err)
}

func (db *DB) execUntilWanted(query string) (gaveWay bool, err error) {
	_ = os.Remove(wanted(db.path)) // whoever still waits asks again
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			if _, err := os.Stat(wanted(db.path)); err == nil {
				cancel()
			}
		}
	}()
	_, err = db.ExecContext(ctx, query)
	return err != nil && ctx.Err() != nil, err
}
