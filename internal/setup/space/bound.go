package space

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
)

const (
	// lockFile is held by the clean-up that is running.
	lockFile = "clean-up.lock"
	// unmetFile holds the bound and the total with which the last clean-up gave up.
	unmetFile = "bound-unmet"
	// restName is the name under which the size of all that is of no kind is noted.
	restName = "."
)

func unmetNote(bound config.Bytes, total int64) string { return fmt.Sprintln(int64(bound), total) }

// Due reports whether a missing worktree has left something to free, or the home has
// passed its bound. It walks nothing and opens no database.
func Due(home store.Home) bool {
	for _, k := range kinds {
		if worktreeOf(k.pattern) == "" || k.thin != nil {
			continue
		}
		names, _ := fs.Glob(os.DirFS(home.Path()), k.pattern) // the patterns are sound
		if slices.ContainsFunc(names, func(name string) bool { return project.IsMissing(home, worktreeOf(name)) }) {
			return true
		}
	}
	cfg, err := config.Load(home, nil)
	total := disk.NotedTotal(home)
	if err != nil || total <= int64(cfg.MaxDisk) {
		return false
	}
	last, _ := os.ReadFile(home.Path(unmetFile))
	return string(last) != unmetNote(cfg.MaxDisk, total) || !disk.ChangedWithin(home.Path(unmetFile), time.Hour)
}

// CatchUp makes room for a user who starts no sessions, at most once a day.
func CatchUp(home store.Home, here string) error {
	if time.Since(disk.Noted(home, restName).Measured).Abs() < day || !Due(home) {
		return nil
	}
	lock := flock.New(home.Path(lockFile))
	defer lock.Close()
	if free, err := lock.TryLock(); !free {
		return err
	}
	return fit(home, here, day)
}

// isAbandoned reports whether an item goes even while there is room. All of it can be
// made again, so a worktree on a disk that is not mounted loses nothing by that.
func (it item) isAbandoned(home store.Home) bool {
	worktree := worktreeOf(it.Name)
	return it.thin == nil && (time.Since(it.Written) > it.keep || worktree != "" && project.IsMissing(home, worktree))
}

// fit evicts what is abandoned, and then the least recently used until the home is within its bound.
func fit(home store.Home, here string, maxAge time.Duration) error {
	err := emptyEvicted(home)
	stock := takeStock(home, maxAge)
	stock.items = slices.DeleteFunc(stock.items, func(it item) bool {
		it.Note(home)
		if !it.isAbandoned(home) {
			return false
		}
		_, failed := it.evict(home)
		if !errors.Is(failed, errInUse) {
			err = errors.Join(err, failed)
		}
		return failed == nil
	})
	// With settings that cannot be read, which a session's start reports, the bound is unknown.
	cfg, unreadable := config.Load(home, nil)
	triedAll := false
	if excess := stock.total() - int64(cfg.MaxDisk); unreadable == nil && excess > 0 {
		var failed error
		triedAll, failed = stock.free(home, here, excess)
		err = errors.Join(err, failed)
		stock = takeStock(home, day)
	}
	disk.Size{Name: restName, Bytes: stock.restBytes(), Measured: time.Now()}.Note(home)
	disk.ForgetMissing(home)
	if !triedAll {
		return errors.Join(err, os.RemoveAll(home.Path(unmetFile)))
	}
	return errors.Join(err,
		os.WriteFile(home.Path(unmetFile), []byte(unmetNote(cfg.MaxDisk, disk.NotedTotal(home))), 0o600))
}

// free evicts until it has won excess bytes. It reports whether that failed with nothing left to wait for.
func (s inventory) free(home store.Home, here string, excess int64) (triedAll bool, err error) {
	cached, err := cachedRuns(home)
	s.items = slices.SortedStableFunc(slices.Values(slices.Concat(s.items, cached)), byUse)
	triedAll = true
	for _, it := range s.items {
		if s.inActiveUse(it, here) {
			continue
		}
		freed, failed := it.evict(home)
		if errors.Is(failed, errInUse) {
			triedAll = false
			continue
		}
		err = errors.Join(err, failed)
		if excess -= freed; excess <= 0 {
			return false, err
		}
	}
	return triedAll, err
}
