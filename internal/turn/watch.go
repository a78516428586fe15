package turn

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/git"
)

// maxPaths bounds the work of one look at the files.
const maxPaths = 50_000

// A Watch is the working tree's files at one time, so that a later look at
// their change times tells, without a snapshot, whether a verdict still holds.
type Watch struct {
	watchHead
	place                   project.Place
	files, folders, ignored []string
	// new is set on a watch that this process took: its snapshot knows better than change times.
	new bool
}

type watchHead struct {
	At time.Time
	// Holds says of each tree that was asked about whether the files were the same at At.
	Holds map[git.Tree]bool
	// Blind means that the files could not be listed, or are too many.
	Blind bool
	// Counts has the lengths of the lists, which follow the JSON in the file, each path after a NUL.
	Counts [3]int
}

// WatchPath is the file of a worktree's watch. Checks renew it only if it exists.
func WatchPath(place project.Place) string { return place.Path("watch") }

// LoadWatch returns the saved watch, or one that knows no tree.
func LoadWatch(place project.Place) *Watch {
	w := &Watch{place: place}
	data, _ := os.ReadFile(WatchPath(place))
	parts := strings.Split(string(data), "\x00")
	err := json.Unmarshal([]byte(parts[0]), &w.watchHead)
	if n := w.Counts; err == nil && min(n[0], n[1], n[2]) >= 0 && n[0]+n[1]+n[2] == len(parts)-1 {
		w.files, w.folders, w.ignored = parts[1:1+n[0]], parts[1+n[0]:1+n[0]+n[1]], parts[1+n[0]+n[1]:]
		return w
	}
	return &Watch{place: place}
}

// TakeWatch lists the files and saves the watch. changed must not have taken its
// snapshot yet, so that whatever the snapshot misses is later than At.
func TakeWatch(ctx context.Context, place project.Place, trees []git.Tree, changed func(git.Tree) bool) *Watch {
	w := &Watch{place: place, new: true, watchHead: watchHead{At: time.Now(), Holds: map[git.Tree]bool{}}}
	matters := false
	for _, tree := range trees {
		w.Holds[tree] = !changed(tree)
		matters = matters || w.Holds[tree]
	}
	if matters && w.list(ctx) != nil {
		w.Blind, w.files, w.folders, w.ignored = true, nil, nil, nil
	}
	if w.fileChanged() { // too lately to tell from a later change, so the next reader takes its own
		(&Watch{place: place}).save()
	} else {
		w.save()
	}
	return w
}

// save drops a failure: without the file, the watch is only taken again.
func (w *Watch) save() {
	w.Counts = [3]int{len(w.files), len(w.folders), len(w.ignored)}
	if head, err := json.Marshal(w.watchHead); err == nil {
		_ = store.WriteFile(WatchPath(w.place),
			[]byte(strings.Join(slices.Concat([]string{string(head)}, w.files, w.folders, w.ignored), "\x00")), 0o600)
	}
}

// BearsOnVerdict is false for git's own folders, and for belay's plans and notes.
func BearsOnVerdict(name string) bool {
	return path.Base(name) != ".git" && (!strings.HasPrefix(name, ".belay/") || name == config.ProjectFile)
}

func (w *Watch) list(ctx context.Context) error {
	root := w.place.Repo.Root
	// "matching" names a folder only if a rule ignores it, not for holding only ignored files.
	out, err := w.place.Repo.Ask(ctx, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	ignored := map[string]bool{}
	for record := range strings.SplitSeq(out, "\x00") {
		if name, ok := strings.CutPrefix(record, "!! "); ok && !strings.HasPrefix(name, ".belay/") {
			ignored[strings.TrimSuffix(name, "/")] = true
		}
	}
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrPermission) { // git cannot see into it either
			return nil
		} else if err != nil {
			return err
		}
		name, _ = filepath.Rel(root, name)
		switch name = filepath.ToSlash(name); {
		case len(w.files)+len(w.folders) == maxPaths:
			return errors.New("too many files")
		case ignored[name]:
			w.ignored = append(w.ignored, name)
		case !BearsOnVerdict(name):
		case entry.IsDir() && w.place.Repo.IsOtherWorktree(filepath.Join(root, name)):
		case entry.IsDir():
			w.folders = append(w.folders, name)
			return nil
		default:
			w.files = append(w.files, name)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// After reports whether a file's time is after then. It errs towards yes: a file
// system's clock lags, by up to two seconds where it keeps no fractions.
func After(at, then time.Time) bool {
	lag := 20 * time.Millisecond
	if at.Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	return at.Add(lag).After(then)
}

func (w *Watch) changed(name string) bool {
	info, err := os.Lstat(w.place.Repo.Root + "/" + name)
	return err != nil || After(store.ChangedAt(info), w.At)
}

func (w *Watch) fileChanged() bool { return slices.ContainsFunc(w.files, w.changed) }

// Broken reports whether a file has changed, come or gone since the watch was
// taken. It starts git only for a new name, to ask whether that is ignored.
func (w *Watch) Broken(ctx context.Context) bool {
	if w.new {
		return false
	} else if time.Now().Before(w.At) || w.fileChanged() {
		return true
	}
	changed := map[string]bool{}
	for _, folder := range w.folders {
		if w.changed(folder) {
			changed[folder] = true
		}
	}
	known := w.namesIn(changed)
	var fresh []string
	for folder := range changed {
		entries, err := os.ReadDir(filepath.Join(w.place.Repo.Root, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a folder that went with its files is seen by them
			return true
		}
		for _, entry := range entries {
			if name := path.Join(folder, entry.Name()); name == ".belay" && !known[name] {
				if _, err := os.Lstat(filepath.Join(w.place.Repo.Root, config.ProjectFile)); err == nil {
					return true
				}
			} else if !known[name] && BearsOnVerdict(name) {
				fresh = append(fresh, name)
			}
		}
	}
	fresh = slices.DeleteFunc(fresh, w.holdsOnlyWorktrees)
	if len(fresh) == 0 {
		return false
	}
	if !w.allIgnored(ctx, fresh) {
		return true
	}
	w.ignored = append(w.ignored, fresh...)
	w.save()
	return false
}

// holdsOnlyWorktrees reports whether name is another worktree of the project, or
// a folder that was made to hold some.
func (w *Watch) holdsOnlyWorktrees(name string) bool {
	folder := filepath.Join(w.place.Repo.Root, name)
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return false
	}
	if w.place.Repo.IsOtherWorktree(folder) {
		return true
	}
	entries, err := os.ReadDir(folder)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !w.holdsOnlyWorktrees(path.Join(name, entry.Name()))
	})
}

// namesIn is the set of what the watch knows directly inside some folders.
func (w *Watch) namesIn(folders map[string]bool) map[string]bool {
	if len(folders) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, names := range [...][]string{w.files, w.folders, w.ignored} {
		for _, name := range names {
			if folders[path.Dir(name)] {
				known[name] = true
			}
		}
	}
	return known
}

func (w *Watch) allIgnored(ctx context.Context, names []string) bool {
	for some := range slices.Chunk(names, 100) { // a command line is short on Windows
		args := []string{"--no-literal-pathspecs", "check-ignore", "--"} // it refuses literal ones
		for _, name := range some {
			args = append(args, "./"+name) // never a pathspec's magic
		}
		// Git prints a line for each ignored name, and fails if there is none.
		if out, err := w.place.Repo.Ask(ctx, args...); err != nil ||
			strings.Count(strings.TrimSpace(out), "\n")+1 != len(some) {
			return false
		}
	}
	return true
}
