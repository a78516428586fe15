package git

import (
	"context"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/list"
)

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

// CommitsBetween lists the commits that this worktree made from one pin to a later one, which must be of now.
func (r *Repo) CommitsBetween(ctx context.Context, from, to Pin) (ids []string, err error) {
	if to.Head == "" || from.Mark == to.Mark && from.Repeats == to.Repeats {
		return nil, nil
	}
	reflog, err := r.reflog(ctx)
	for _, entry := range since(reflog, from) {
		if entry.makesCommit() {
			ids = append(ids, entry.id)
		}
	}
	return ids, err
}

// filesOf lists the files changed by those of some commits that lie in a span of history.
func (r *Repo) filesOf(ctx context.Context, ids []string, span ...string) ([]string, error) {
	out, err := r.git().run(ctx, slices.Concat([]string{"rev-list"}, span, []string{"--"})...)
	if ids = list.Among(ids, strings.Fields(out)); err != nil || len(ids) == 0 {
		return nil, err
	}
	out, err = r.git().input(strings.Join(ids, "\n")+"\n").run(ctx,
		"diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only")
	return records(out), err
}

// Without returns a tree with the changes of some commits undone. They are given oldest first, and may be gone.
func (s *Store) Without(ctx context.Context, t Tree, ids []string) (Tree, error) {
	if err := checkIDs(ids...); err != nil || len(ids) == 0 {
		return t, err
	}
	commits, err := s.repo.log(ctx, append([]string{"--no-walk=unsorted", "--no-merges", "--ignore-missing"}, ids...)...)
	for _, c := range slices.Backward(commits) {
		if err == nil {
			t, err = s.applyCommits(ctx, t, c.id, c.parent())
		}
	}
	return t, err
}

// OutsideHead keeps the commits that still exist and are not in HEAD's history.
func (r *Repo) OutsideHead(ctx context.Context, ids []string) ([]string, error) {
	if err := checkIDs(ids...); err != nil || len(ids) == 0 {
		return nil, err
	}
	out, err := r.git().input(strings.Join(ids, "\n")).run(ctx, "rev-list", "--ignore-missing", "--stdin", "^HEAD", "--")
	return list.Among(ids, strings.Fields(out)), err
}
