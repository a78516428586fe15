package statusline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/git"
	"github.com/belay/belay/internal/store"
)

// mostPaths bounds the work of one redraw.
const mostPaths = 50_000

// holdsData is false for the empty log that SQLite makes for any reader.
func holdsData(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Size() > 0
}

// changedSince errs towards yes: a file system's clock lags, by up to two
// seconds where it keeps no fractions.
func changedSince(path string, then time.Time) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return true
	}
	at, lag := store.ChangedAt(info), 20*time.Millisecond
	if at.Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	return at.Add(lag).After(then)
}

// projectPaths lists all that git does not ignore, folders too, since a file
// that comes or goes changes its folder. It is nil if that cannot be done.
func projectPaths(ctx context.Context, repo *git.Repo) []string {
	// "matching" names a folder only if a rule ignores it, not for holding only ignored files.
	out, err := repo.Ask(ctx, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return nil
	}
	ignored := map[string]bool{}
	for record := range strings.SplitSeq(out, "\x00") {
		if path, ok := strings.CutPrefix(record, "!! "); ok {
			ignored[strings.TrimSuffix(path, "/")] = true
		}
	}
	paths, err := walk(repo.Root, ".", ignored)
	if err != nil {
		return nil
	}
	return paths
}

// planPaths lists the plans and the config, or the folder in which they would appear.
func planPaths(root string) []string {
	if paths, _ := walk(root, ".belay", nil); paths != nil {
		return paths
	}
	return []string{"."}
}

func walk(root, from string, ignored map[string]bool) (paths []string, err error) {
	err = filepath.WalkDir(filepath.Join(root, from), func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrPermission) { // git cannot see into it either
			return nil
		} else if err != nil {
			return err
		}
		path, _ = filepath.Rel(root, path)
		path = filepath.ToSlash(path)
		switch skip := path != "." && entry.Name() == ".git" || ignored[path] && !strings.HasPrefix(path, ".belay"); {
		case skip && entry.IsDir():
			return fs.SkipDir
		case len(paths) == mostPaths:
			return errors.New("too many files")
		case !skip:
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}
