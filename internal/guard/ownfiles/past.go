package ownfiles

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/turn"
)

// Past implements guard.Session. It goes back from one version to the one before
// for as long as a call that named the file wrote it.
func (l *ledger) Past(ctx context.Context, path string) (past guard.Past) {
	info, err := os.Lstat(path)
	if err != nil {
		return past
	}
	at := store.ChangedAt(info)
	for _, call := range slices.Backward(l.ended()) {
		if slices.Contains(call.Unstashed, path) {
			break // whoever wrote the file, it then held a stash's work
		}
		i, stamps := slices.Index(call.Writes, path), strings.Split(call.Stamps, ":")
		if i < 0 || i >= len(stamps) || call.Refused || !call.Spans(at) {
			continue
		}
		found, _ := strconv.ParseInt(stamps[i], 10, 64)
		if found == 0 {
			break
		}
		if found != at.UnixNano() {
			past.Stamps, at = append(past.Stamps, found), time.Unix(0, found)
		}
	}
	past.Committed = len(past.Stamps) > 0 && l.wasCommitted(ctx, path, at.Add(store.FileLag))
	return past
}

// wasCommitted reports whether the first snapshot after a time, which only a
// watched worktree has, holds the file as the last commit does.
func (l *ledger) wasCommitted(ctx context.Context, path string, after time.Time) bool {
	home, _ := store.FindHome() // the hook has found it already
	place, err := project.Locate(home, filepath.Dir(path))
	if err != nil || !session.Watched(place) {
		return false
	}
	history, _ := turn.Read(place) // without it the guard only asks more
	turns := history.Turns(after)
	if len(turns) == 0 {
		return false
	}
	if l.snapshot != turns[0].Tree {
		dirty, err := uncommitted(ctx, place, turns[0].Tree)
		if err != nil {
			return false
		}
		l.snapshot, l.dirty = turns[0].Tree, dirty
	}
	return !slices.ContainsFunc(l.dirty, func(change git.Change) bool {
		return filepath.Join(place.Repo.Root, change.Path) == path || filepath.Join(place.Repo.Root, change.From) == path
	})
}

func uncommitted(ctx context.Context, place project.Place, snapshot git.Tree) ([]git.Change, error) {
	trees, err := git.OpenStore(place.Repo, place.Path("snapshots"))
	if err != nil {
		return nil, err
	}
	head, err := place.Repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	committed, err := trees.TreeOf(ctx, head)
	if err != nil {
		return nil, err
	}
	return trees.Diff(ctx, committed, snapshot)
}
