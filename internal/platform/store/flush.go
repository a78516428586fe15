package store

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

// Flush waits until every commit so far is on the disk. Call it before telling anyone
// that something is stored, and never in a hook. It does what synchronous=FULL
// would, a sync of the write-ahead log, but holds no lock for others to wait on.
func (db *DB) Flush() error {
	log, err := os.OpenFile(db.path+"-wal", os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil // SQLite syncs the database before it removes the log
	} else if err != nil {
		return err
	}
	return errors.Join(log.Sync(), log.Close())
}

// FlushDir waits until what was created or renamed in a folder is on the disk.
func FlushDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil // nor can some file systems
}
