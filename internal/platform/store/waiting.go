package store

import (
	"context"
	"math/rand/v2"
	"os"
	"time"
)

const (
	// A writer fails after waiting longestWait for the lock. That is far more than belay's
	// own work takes, since on a crowded machine a late write is better than a lost one.
	longestWait = 15 * time.Second
	// A writer asks for the lock each time that it has waited for another askAfter.
	askAfter = 500 * time.Millisecond
	// After giving way for this long, ExecGivingWay keeps the lock, so that it does end.
	longestGivingWay = 30 * time.Second
)

// wanted is the empty file by which a writer asks for the lock of the database at path.
func wanted(path string) string { return path + ".wanted" }

// waitForLock is the busy handler of one connection.
func waitForLock(path string) func(context.Context, int) bool {
	var began, asked time.Time
	return func(_ context.Context, tries int) bool {
		if tries == 0 {
			began, asked = time.Now(), time.Now()
		}
		if time.Since(asked) >= askAfter {
			asked = time.Now()
			_ = os.WriteFile(wanted(path), nil, 0o600) // unheard, it only waits longer
		}
		time.Sleep(rand.N(2 * time.Millisecond))
		return time.Since(began) < longestWait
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
