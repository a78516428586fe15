package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

func TestBackupsRollAndRestore(t *testing.T) {
	h := Home(t.TempDir())
	db := open(t, h)
	for range 5 {
		testkit.NoError(t, increment(db))
		testkit.NoError(t, Backup(h))
		if BackupDue(h) {
			t.Fatal("due twice in a day")
		}
		testkit.NoError(t, os.Chtimes(h.backups()[0], time.Time{}, time.Now().Add(-backupEvery)))
	}
	db.Close()
	if r, err := Restore(h); err != nil || r != (Restored{}) {
		t.Fatalf("a sound store gave %+v, %v", r, err)
	}
	all := h.backups()
	for _, path := range []string{h.Path("belay.db"), all[0]} {
		testkit.NoError(t, os.WriteFile(path, []byte("not a database"), 0o600))
		testkit.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-backupEvery)))
	}
	if err := Backup(h); !errors.Is(err, ErrDamaged) || len(h.backups()) != keptBackups {
		t.Fatalf("got %v and %v", err, h.backups())
	}
	r, err := Restore(h)
	testkit.NoError(t, err)
	aside, _ := os.ReadFile(filepath.Join(r.SetAside, "belay.db"))
	db = open(t, h)
	var mode string
	testkit.NoError(t, db.QueryRow("PRAGMA journal_mode").Scan(&mode))
	if r.From != all[1] || string(aside) != "not a database" || count(t, db) != 4 || mode != "wal" {
		t.Errorf("got %+v, %q, %d, %s", r, aside, count(t, db), mode)
	}
}
