package setuphook

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/check/basecopy"
	"github.com/belay/belay/internal/check/baseline"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/setup/contextcost"
)

const (
	day = 24 * time.Hour
	// keepDeleted is how long a worktree may be away, as on a drive that is not plugged in.
	keepDeleted = 7 * day
	// keepUnused is how long what can be made again stays without being used.
	keepUnused = 30 * day
	// keptSettings is how many backups of a host's settings stay, beside the first.
	keptSettings = 10
)

// Housekeep is the worker's daily job: it sweeps belay's home and backs up the store.
func Housekeep(home store.Home) error {
	if err := errors.Join(sweep(home), tidyMemory(context.Background(), home), store.Backup(home)); err != nil {
		return i18n.Errorf("the daily backup and clean-up failed: %w", err)
	}
	return nil
}

// sweep removes from home what nothing will come back for. It reads no project.
func sweep(home store.Home) (err error) {
	for _, rule := range []struct {
		pattern string
		age     time.Duration
	}{
		{store.PartialPrefix + "*", day}, // what a killed writer left
		{"*/" + store.PartialPrefix + "*", day},
		{"sessions/*/" + store.PartialPrefix + "*", day},
		{"worktrees/*/" + store.PartialPrefix + "*", day},
		{"clones/*/" + store.PartialPrefix + "*", day},
		{"sessions/callers/*", session.KeepCallers},
		{"sessions/" + string(session.RollMidTurn) + "/*", session.KeepSessions},
		{"sessions/" + string(session.RollUnsaved) + "/*", session.KeepSessions},
		{"sessions/*", session.KeepSessions},
		{"lifts/*", session.KeepSessions},
		{"offers/*", keepUnused},
		{"servers/*", keepUnused},
		{"surveyed/*", keepUnused},
	} {
		names, _ := fs.Glob(os.DirFS(home.Path()), rule.pattern) // the patterns are sound
		for _, name := range names {
			if idleFor(home.Path(name)) > rule.age {
				err = errors.Join(err, removeTree(home.Path(name)))
			}
		}
	}
	sweepTemp()
	return errors.Join(err, sweepSettings(home), sweepWorktrees(home), sweepSandbox(home))
}

// sweepSettings keeps the first and the newest backups of each host's settings. Their
// folders are named HOST-TIME, so they are listed oldest first.
func sweepSettings(home store.Home) (err error) {
	entries, _ := os.ReadDir(home.Path("backups")) // no folder, no backups
	byHost := map[string][]string{}
	for _, entry := range entries {
		if host, _, dated := strings.Cut(entry.Name(), "-"); dated && entry.IsDir() {
			byHost[host] = append(byHost[host], entry.Name())
		}
	}
	for _, names := range byHost {
		for _, name := range names[1:max(1, len(names)-keptSettings)] {
			err = errors.Join(err, os.RemoveAll(home.Path("backups", name)))
		}
	}
	return err
}

// sweepWorktrees removes the state of worktrees that are gone, and the scratch files of unused ones.
func sweepWorktrees(home store.Home) (err error) {
	entries, _ := os.ReadDir(home.Path("worktrees")) // none before the first check
	for _, entry := range entries {
		dir := home.Path("worktrees", entry.Name())
		idle, root := idleFor(dir), project.RootOf(home, entry.Name())
		_, missing := os.Lstat(filepath.Join(root, ".git"))
		switch {
		case root == "" && idle > keepUnused, root != "" && idle > keepDeleted && errors.Is(missing, fs.ErrNotExist):
			err = errors.Join(err, removeTree(dir), contextcost.ForgetWorktree(home, entry.Name()))
		case idle > keepUnused:
			err = errors.Join(err, removeTree(filepath.Join(dir, "scratch")), removeTree(filepath.Join(dir, "run")))
		default:
			err = errors.Join(err, basecopy.Tidy(filepath.Join(dir, "scratch")))
		}
	}
	db, openErr := store.Open(home)
	if openErr != nil {
		return errors.Join(err, openErr)
	}
	defer db.Close()
	return errors.Join(err, baseline.Expire(home, db, keepUnused))
}

// idleFor is the time since path, or anything directly in it, was last written.
func idleFor(path string) time.Duration {
	var last time.Time
	if info, err := os.Lstat(path); err == nil {
		last = info.ModTime()
	}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return time.Since(last)
}

// removeTree also takes the read-only folders that some toolchains make.
func removeTree(path string) error {
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // RemoveAll reports what stays
		}
		return nil
	})
	return os.RemoveAll(path)
}
