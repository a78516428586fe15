package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// A Stash is an entry of `git stash list`.
type Stash struct {
	ID      string
	Time    int64 // Unix seconds
	parents []string
}

// Stashes lists the stash, newest first.
func (r *Repo) Stashes(ctx context.Context) (stashes []Stash, err error) {
	entries, err := r.log(ctx, "--walk-reflogs", "--ignore-missing", "refs/stash")
	for _, entry := range entries {
		stashes = append(stashes, Stash{entry.id, entry.committed, entry.parents})
	}
	return stashes, err
}

// Stashed returns the tree of the commit that a stash was made on, and the files
// as the stash keeps them, untracked ones too.
func (s *Store) Stashed(ctx context.Context, stash Stash) (on, kept Tree, err error) {
	if on, err = s.TreeOf(ctx, commit{parents: stash.parents}.parent()); err != nil {
		return "", "", err
	}
	if kept, err = s.TreeOf(ctx, stash.ID); err != nil || len(stash.parents) < 3 {
		return on, kept, err
	}
	untracked, err := s.lsTree(ctx, stash.parents[2], "-r")
	if err != nil {
		return "", "", err
	}
	maps.DeleteFunc(untracked, func(_ string, e Entry) bool { return e.Mode == modeGitlink })
	kept, err = s.edit(ctx, kept, untracked)
	return on, kept, err
}

// Carry returns onto with the change from one tree to another. Where both changed
// the same lines, onto stays as it is.
func (s *Store) Carry(ctx context.Context, onto, from, to Tree) (Tree, error) {
	if onto == from {
		return to, nil
	}
	edits, err := s.merge(ctx, onto, from, to, false)
	if err != nil {
		return "", err
	}
	return s.edit(ctx, onto, edits)
}

// Differing lists the paths at which two trees differ. A rename is two of them.
func (s *Store) Differing(ctx context.Context, a, b Tree) (paths []string, err error) {
	deltas, err := s.deltas(ctx, a, b, "--no-renames")
	for _, d := range deltas {
		paths = append(paths, d.path)
	}
	return paths, err
}

// Holding lists the files of the change from one tree to another that have their
// part of it in t, whatever else has changed in them.
func (s *Store) Holding(ctx context.Context, t, from, to Tree) (paths []string, err error) {
	changes, err := s.deltas(ctx, from, to, "--no-renames")
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	files, err := s.Entries(ctx, t)
	if err != nil {
		return nil, err
	}
	cat := s.catFile(ctx)
	defer cat.close()
	for _, d := range changes {
		now := files[d.path]
		if now == d.new {
			paths = append(paths, d.path)
		}
		if now == d.new || now.ID == d.old.ID || now.ID == "" || d.new.ID == "" {
			continue
		}
		count := map[string][3]int{}
		for i, id := range []string{d.old.ID, d.new.ID, now.ID} {
			var content []byte
			if id != "" {
				if content, err = cat.read(id); err != nil {
					return nil, err
				}
			}
			for line := range strings.Lines(string(content)) {
				n := count[strings.TrimSpace(line)]
				n[i]++
				count[strings.TrimSpace(line)] = n
			}
		}
		delete(count, "")
		lines := slices.DeleteFunc(slices.Collect(maps.Values(count)), func(n [3]int) bool { return n[0] == n[1] })
		if len(lines) > 0 && !slices.ContainsFunc(lines, func(n [3]int) bool {
			return n[1] > n[0] && n[2] < n[1] || n[1] < n[0] && n[2] >= n[0]
		}) {
			paths = append(paths, d.path)
		}
	}
	return paths, nil
}

// BranchWith names a local branch that has a file which HEAD has never had, or
// none. Of the branches last committed to, it tries preferred first.
func (r *Repo) BranchWith(ctx context.Context, file, preferred string) (string, error) {
	if head, err := r.Head(ctx); head == "" {
		return "", err
	}
	if had, err := r.git().line(ctx, "rev-list", "-1", "HEAD", "--", file); err != nil || had != "" {
		return "", err
	}
	out, err := r.git().run(ctx, "for-each-ref", "--sort=-committerdate", "--count=100", "--format=%(refname)",
		"refs/heads")
	if err != nil {
		return "", err
	}
	branches := strings.Fields(out)
	if slices.Contains(branches, preferred) {
		branches = slices.Insert(branches, 0, preferred)
	}
	for _, branch := range branches {
		if id, err := r.git().lookup(ctx, "rev-parse", "-q", "--verify", branch+":"+file); err != nil || id != "" {
			return strings.TrimPrefix(branch, "refs/heads/"), err
		}
	}
	return "", nil
}

// PutBack is Carry that keeps both sides where they only added lines in the same
// place, as two new tests at the end of a file do. It lists the files that still clash.
func (s *Store) PutBack(ctx context.Context, onto, from, to Tree) (_ Tree, clashes []string, err error) {
	if onto == from {
		return to, nil, nil
	}
	edits, err := s.merge(ctx, onto, from, to, false)
	if err != nil {
		return "", nil, err
	}
	theirs, err := s.merge(ctx, onto, from, to, true)
	if err != nil {
		return "", nil, err
	}
	maps.DeleteFunc(theirs, func(path string, e Entry) bool { ours, ok := edits[path]; return ok && ours == e })
	var sides [3]map[string]Entry
	for i, tree := range []Tree{to, from, onto} {
		if len(theirs) > 0 {
			if sides[i], err = s.Entries(ctx, tree); err != nil {
				return "", nil, err
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(theirs)) {
		both, err := s.keepBoth(ctx, sides[0][path], sides[1][path], sides[2][path])
		if err != nil {
			return "", nil, err
		} else if both.ID == "" {
			clashes = append(clashes, path)
		} else {
			edits[path] = both
		}
	}
	tree, err := s.edit(ctx, onto, edits)
	return tree, clashes, err
}

// keepBoth joins two versions of a file, or returns no entry if that would keep a
// line of the base which one of them has changed.
func (s *Store) keepBoth(ctx context.Context, first, base, second Entry) (Entry, error) {
	if first.ID == "" || base.ID == "" || second.ID == "" || first.IsLink() || second.IsLink() {
		return Entry{}, nil
	}
	// The diff3 style keeps git from folding the lines that two additions have in common.
	joined, err := s.mergeFile(ctx, first, base, second, Entry{}, "--union", "--diff3")
	if err != nil || joined.ID == "" {
		return Entry{}, err
	}
	blobs, err := s.Blobs(ctx, first.ID, base.ID, second.ID, joined.ID)
	if err != nil {
		return Entry{}, err
	}
	spare := map[string]int{}
	for i, e := range []Entry{first, base, second, joined} {
		for line := range strings.Lines(string(blobs[e.ID])) {
			spare[strings.TrimSpace(line)] += 1 - i%2*2
		}
	}
	for line, n := range spare {
		if line != "" && n < 0 {
			return Entry{}, nil
		}
	}
	return joined, nil
}
