package git

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
)

// A Stash is an entry of git's stash, with those of its files that are of interest.
type Stash struct {
	ID    string
	Files []string
}

// stashes returns the entries of the stash, newest first.
func (r *Repo) stashes(ctx context.Context) ([]commit, error) {
	if !exists(filepath.Join(r.CommonDir, "logs", "refs", "stash")) && !exists(filepath.Join(r.CommonDir, "reftable")) {
		return nil, nil
	}
	return r.log(ctx, "--walk-reflogs", "--ignore-missing", "refs/stash")
}

// Stashed returns those of the known entries that are still in the stash. It adds the
// entries made since a pin, each with the files that it has otherwise than base does.
func (s *Store) Stashed(ctx context.Context, known []Stash, since Pin, base Tree) (found []Stash, err error) {
	entries, err := s.repo.stashes(ctx)
	isNew := true
	for _, c := range entries {
		isNew = isNew && c.id != since.Stash && c.committed >= since.Time
		if i := slices.IndexFunc(known, func(k Stash) bool { return k.ID == c.id }); i >= 0 {
			found = append(found, known[i])
		} else if isNew {
			files, err := s.stashedBeyond(ctx, c, base)
			if err != nil {
				return nil, err
			}
			found = append(found, Stash{c.id, files})
		}
	}
	return found, err
}

func (s *Store) stashedBeyond(ctx context.Context, stash commit, base Tree) ([]string, error) {
	before, after, err := s.sidesOf(ctx, stash)
	if err != nil {
		return nil, err
	}
	files, err := s.Differing(ctx, before, after)
	if err != nil || !s.Has(ctx, base) {
		return files, err
	}
	if after, err = s.Overlay(ctx, base, after, files, nil); err != nil {
		return nil, err
	}
	return s.Differing(ctx, base, after)
}

// sidesOf returns the tree that a stash was made on, and the one that it holds, untracked files included.
func (s *Store) sidesOf(ctx context.Context, stash commit) (before, after Tree, err error) {
	if before, err = s.TreeOf(ctx, stash.parent()); err != nil {
		return "", "", err
	}
	if after, err = s.TreeOf(ctx, stash.id); err != nil || len(stash.parents) < 3 {
		return before, after, err
	}
	untracked, err := s.lsTree(ctx, stash.parents[2], "-r")
	if err != nil {
		return "", "", err
	}
	after, err = s.edit(ctx, after, untracked)
	return before, after, err
}

// WithoutStashes returns now without the changes of some stashes that have come into it since earlier.
// It goes by content, so it does not matter how they came. The stashes may be gone.
func (s *Store) WithoutStashes(ctx context.Context, earlier, now Tree, stashes []Stash) (Tree, error) {
	for _, stash := range stashes {
		if err := checkIDs(stash.ID); err != nil {
			return "", err
		}
		found, err := s.repo.log(ctx, "--no-walk", "--ignore-missing", stash.ID)
		if err == nil && len(found) > 0 {
			now, err = s.withoutStash(ctx, earlier, now, found[0], stash.Files)
		}
		if err != nil {
			return "", err
		}
	}
	return now, nil
}

func (s *Store) withoutStash(ctx context.Context, earlier, now Tree, stash commit, files []string) (Tree, error) {
	before, after, err := s.sidesOf(ctx, stash)
	if err != nil {
		return "", err
	}
	lackedThen, err := s.lacking(ctx, earlier, before, after)
	if err != nil {
		return "", err
	}
	lacksNow, err := s.lacking(ctx, now, before, after)
	if err != nil {
		return "", err
	}
	undo, err := s.merge(ctx, now, after, before, true)
	if err != nil {
		return "", err
	}
	maps.DeleteFunc(undo, func(name string, _ Entry) bool {
		return !slices.Contains(files, name) || !slices.Contains(lackedThen, name) || slices.Contains(lacksNow, name)
	})
	return s.edit(ctx, now, undo)
}

// lacking lists the files of t that do not have the change from before to after.
func (s *Store) lacking(ctx context.Context, t, before, after Tree) ([]string, error) {
	edits, err := s.merge(ctx, t, before, after, true)
	if err != nil {
		return nil, err
	}
	with, err := s.edit(ctx, t, edits)
	if err != nil {
		return nil, err
	}
	return s.Differing(ctx, t, with)
}
