package setuphook

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/session"
)

// maxCached is how many bytes the sandbox's caches may hold together.
const maxCached = 2 << 30

// sweepSandbox bounds the folder that checks in a host's sandbox may write to.
// A tool's cache goes whole, since only the tool knows which files belong
// together. The project's own code writes here, so no link is followed.
func sweepSandbox(home store.Home) (err error) {
	const dir = "sandbox-cache"
	type cache struct {
		name string
		size int64
		keep time.Duration
		used time.Time
	}
	var caches []cache
	var total int64
	_ = fs.WalkDir(os.DirFS(home.Path()), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir || name == dir+"/tmp" && entry.IsDir() {
			return nil // what cannot be read goes by its age
		}
		switch path.Dir(name) {
		case dir:
			caches = append(caches, cache{name: name, keep: keepUnused})
		case dir + "/tmp":
			caches = append(caches, cache{name: name, keep: session.KeepSessions})
		}
		if info, err := entry.Info(); err == nil {
			c := &caches[len(caches)-1]
			c.size += info.Size()
			total += info.Size()
			if info.ModTime().After(c.used) {
				c.used = info.ModTime()
			}
		}
		return nil
	})
	slices.SortFunc(caches, func(a, b cache) int { return cmp.Compare(b.size, a.size) })
	for _, c := range caches {
		if total <= maxCached && time.Since(c.used) <= c.keep {
			continue
		}
		if checking(home) {
			return err // it may be reading the cache
		}
		// Rename it first, so that a check that starts now never finds half a cache.
		aside := home.Path(store.PartialPrefix + rand.Text())
		if os.Rename(home.Path(c.name), aside) != nil { // a read-only folder cannot be moved
			aside = home.Path(c.name)
		}
		total -= c.size
		err = errors.Join(err, removeTree(aside))
	}
	return err
}

// checking reports whether a check is running in any worktree.
func checking(home store.Home) bool {
	names, _ := fs.Glob(os.DirFS(home.Path()), "worktrees/*/lock") // the pattern is sound
	return slices.ContainsFunc(names, func(name string) bool {
		lock := flock.New(home.Path(name))
		defer lock.Close()
		free, err := lock.TryLock()
		return err == nil && !free
	})
}

// sweepTemp removes what killed processes left in the temporary folder. Others
// use that too, so it goes by whole names, and what is not ours to remove stays.
func sweepTemp() {
	key := strings.Repeat("[0-9a-f]", 16)
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		name := entry.Name()
		told, _ := path.Match("belay-"+session.MarkTold+"-"+key, name)
		untracked, _ := path.Match("belay-"+session.MarkUntracked+"-"+key, name)
		stem := strings.TrimRight(name, "0123456789") // as os.MkdirTemp adds them
		made := (stem == "belay-judge-" || stem == "belay-demo-" || stem == "belay-edit-") && len(name)-len(stem) > 5
		if full := filepath.Join(os.TempDir(), name); (told || untracked || made) && idleFor(full) > session.KeepSessions {
			_ = os.RemoveAll(full)
		}
	}
}
