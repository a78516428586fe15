package store

import (
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

func TestALongStatementGivesWayToAWriter(t *testing.T) {
	testkit.Slow(t)
	home := Home(t.TempDir())
	open := func(query string) *DB {
		db, err := Open(home)
		if err == nil {
			t.Cleanup(func() { db.Close() })
			_, err = db.Exec(query)
		}
		if err != nil {
			t.Fatal(err)
		}
		return db
	}
	long, hook := open(`CREATE TABLE words (word)`), open(`CREATE TABLE ends (n)`)
	done := make(chan error, 1)
	go func() { // it holds the lock without end, unless the other has written first
		done <- long.ExecGivingWay(`WITH RECURSIVE c(n) AS
			(SELECT 1 UNION ALL SELECT n FROM c WHERE NOT EXISTS (SELECT 1 FROM words)) INSERT INTO ends SELECT count(*) FROM c`)
	}()
	for probe := open(`PRAGMA busy_timeout = 0`); ; time.Sleep(time.Millisecond) {
		if _, err := probe.Exec(`DELETE FROM words`); err != nil {
			break
		}
	}
	if _, err := hook.Exec(`INSERT INTO words VALUES ('here')`); err != nil {
		t.Fatal(err)
	}
	var ends int
	if err := <-done; err != nil || hook.QueryRow(`SELECT count(*) FROM ends`).Scan(&ends) != nil || ends != 1 {
		t.Errorf("it ended %d times: %v", ends, err)
	}
}
