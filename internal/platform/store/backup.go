package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/belay/belay/internal/platform/proc"
)

const (
	keptBackups = 3
	backupEvery = 24 * time.Hour
	stamp       = "20060102T150405.000"
)

// backups lists the copies, the newest first.
func (h Home) backups() (paths []string) {
	entries, _ := os.ReadDir(h.Path("backups")) // no folder, no backups
	for _, e := range slices.Backward(entries) {
		if strings.HasSuffix(e.Name(), ".db") {
			paths = append(paths, h.Path("backups", e.Name()))
		}
	}
	return paths
}

func (h Home) lockBackups() (func(), error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return proc.Lock(ctx, h.Path("backups.lock"), nil)
}

// BackupDue reports whether there is a store and no backup of the last day. It opens no database.
func BackupDue(h Home) bool {
	if _, err := os.Stat(h.Path("belay.db")); err != nil {
		return false
	}
	all := h.backups()
	if len(all) == 0 {
		return true
	}
	info, err := os.Stat(all[0])
	return err != nil || time.Since(info.ModTime()).Abs() >= backupEvery
}

// Backup copies the store if a backup is due, and keeps the newest three. It
// reads the whole store, so it belongs in a worker. A damaged store is reported
// and never displaces a good copy.
func Backup(h Home) error {
	if !BackupDue(h) {
		return nil
	}
	unlock, err := h.lockBackups()
	if err != nil {
		return err
	}
	defer unlock()
	if !BackupDue(h) {
		return nil
	}
	db, err := Open(h)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Sound(); err != nil {
		return err
	}
	return db.backup(keptBackups)
}

func (db *DB) home() Home { return Home(filepath.Dir(db.path)) }

// backup makes a copy and keeps the newest few. The caller holds the lock on the backups.
func (db *DB) backup(keep int) error {
	h := db.home()
	dir, err := h.Dir("backups")
	if err != nil {
		return err
	}
	partial := filepath.Join(dir, "partial")
	defer os.Remove(partial)
	f, err := os.OpenFile(partial, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = db.Exec("VACUUM INTO ?", partial)
	if err := errors.Join(db.explain(err), f.Sync(), f.Close()); err != nil {
		return err
	}
	older := h.backups()
	path := filepath.Join(dir, time.Now().UTC().Format(stamp)+".db")
	if err := os.Rename(partial, path); err != nil {
		return err
	}
	for _, old := range older[min(keep-1, len(older)):] {
		if old != path {
			err = errors.Join(err, os.Remove(old))
		}
	}
	return err
}

// Scrub rewrites the store so that no deleted row is left in its free space or
// its log, and replaces the backups with one new copy.
func (db *DB) Scrub() error {
	unlock, err := db.home().lockBackups()
	if err != nil {
		return err
	}
	defer unlock()
	if err := db.ExecGivingWay("VACUUM"); err != nil {
		return err
	}
	if err := db.backup(1); err != nil {
		return err
	}
	return db.emptyLog()
}

// emptyLog keeps writers out while it waits for readers, so it waits only briefly, and tries again.
func (db *DB) emptyLog() error {
	impatient, err := driver.Open(URI(db.path, "_pragma=busy_timeout(200)"))
	if err != nil {
		return err
	}
	defer impatient.Close()
	// The busy time-out does not cover another process's checkpoint.
	for deadline := time.Now().Add(15 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		var busy, pages, moved int
		_, _ = db.Exec("PRAGMA wal_checkpoint(PASSIVE)") // does the copying, without the lock
		err := impatient.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved)
		if !errors.Is(err, sqlite3.BUSY) && (err != nil || busy == 0) {
			return db.explain(err)
		}
	}
	return fmt.Errorf("the rows are deleted, but %s-wal holds them until another process stops reading it", db.path)
}

// Restored says what Restore did. It is zero if the store was sound.
type Restored struct {
	SetAside string `json:"set_aside"`      // the folder that now holds the damaged files
	From     string `json:"from,omitempty"` // the backup, or "" if there was no sound one
}

func (r Restored) String() string {
	if r.From == "" {
		return "The damaged store was moved to " + r.SetAside +
			". There was no sound backup, so belay starts with an empty store."
	}
	return "The damaged store was moved to " + r.SetAside + ", and " + r.From +
		" was restored. What was stored after that backup is missing."
}

// Restore moves a damaged store aside and puts the newest sound backup in its
// place. It leaves any other store alone. The caller tells the user the result.
func Restore(h Home) (r Restored, err error) {
	if _, err := os.Stat(h.Path("belay.db")); errors.Is(err, os.ErrNotExist) {
		return r, nil
	}
	unlock, err := h.lockBackups()
	if err != nil {
		return r, err
	}
	defer unlock()
	if err := h.Sound(); !errors.Is(err, ErrDamaged) {
		return r, err
	}
	// Each backup is tried in a home of its own, so the store is never half restored.
	trial := Home(h.Path("backups", "trial"))
	defer os.RemoveAll(string(trial))
	for _, path := range h.backups() {
		data, err := os.ReadFile(path)
		if err != nil || len(data) == 0 {
			continue
		}
		if err := errors.Join(os.RemoveAll(string(trial)), os.MkdirAll(string(trial), 0o700),
			WriteFile(trial.Path("belay.db"), data, 0o600)); err != nil {
			return r, err
		}
		if trial.Sound() == nil && trial.useWAL() == nil {
			r.From = path
			break
		}
	}
	if r.SetAside, err = h.Dir("damaged", time.Now().UTC().Format(stamp)); err != nil {
		return r, err
	}
	for _, name := range []string{"belay.db-wal", "belay.db-shm", "belay.db"} {
		if err := os.Rename(h.Path(name), filepath.Join(r.SetAside, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return r, err
		}
	}
	if r.From == "" {
		return r, nil
	}
	return r, os.Rename(trial.Path("belay.db"), h.Path("belay.db"))
}

// Sound opens the store in h and reports any damage.
func (h Home) Sound() error {
	db, err := Open(h)
	if err != nil {
		return err
	}
	return errors.Join(db.Sound(), db.Close())
}

// useWAL gives a copy the journal mode that VACUUM INTO drops.
func (h Home) useWAL() error {
	db, err := Open(h)
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA journal_mode = WAL")
	return errors.Join(err, db.Close())
}
