package git

import (
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/platform/list"
)

// Pin ties a tree to the point in the repository's history at which it was taken.
type Pin struct {
	Tree    Tree   `json:"tree"`
	Head    string `json:"head"` // "" before the first commit
	Branch  string `json:"branch,omitempty"`
	Time    int64  `json:"time"`              // Unix seconds
	Mark    string `json:"mark,omitempty"`    // the last entry of HEAD's reflog
	Repeats int    `json:"repeats,omitempty"` // how many entries had that mark
	Stash   string `json:"stash,omitempty"`   // the newest entry of the stash
}

// Pin records that t is the baseline as of now.
func (s *Store) Pin(ctx context.Context, t Tree) (p Pin, err error) {
	p = Pin{Tree: t, Time: time.Now().Unix()}
	if p.Head, err = s.repo.Head(ctx); err != nil || p.Head == "" {
		return p, err
	}
	if p.Branch, err = s.repo.branch(ctx); err != nil {
		return p, err
	}
	stashes, err := s.repo.stashes(ctx)
	if err != nil {
		return p, err
	} else if len(stashes) > 0 {
		p.Stash = stashes[0].id
	}
	reflog, err := s.repo.reflog(ctx)
	p.mark(reflog)
	return p, err
}

// mark ties p to the last entry of a reflog.
func (p *Pin) mark(reflog []commit) {
	if len(reflog) > 0 {
		p.Mark = reflog[len(reflog)-1].mark()
	}
	for _, entry := range reflog {
		if entry.mark() == p.Mark {
			p.Repeats++
		}
	}
}

// Follow returns the pinned tree plus what has come in through git since, by
// pull, merge, switch or rebase, and without the commits made in this clone.
// Follow keeps no state, so no
// sequence of git commands in between can move such a commit into the result.
// Unchecked are commits from before the pin that are to be left out likewise.
func (s *Store) Follow(ctx context.Context, p Pin, unchecked ...string) (Tree, error) {
	result, err := s.followHead(ctx, p, unchecked)
	for _, incoming := range s.repo.Merging() {
		var base string
		if err == nil {
			base, err = s.repo.git().lookup(ctx, "merge-base", "HEAD", incoming)
		}
		if err == nil {
			result, err = s.applyCommits(ctx, result, base, incoming)
		}
	}
	return result, err
}

func (s *Store) followHead(ctx context.Context, p Pin, unchecked []string) (Tree, error) {
	head, err := s.repo.Head(ctx)
	if err != nil {
		return "", err
	}
	if head == "" {
		return p.Tree, nil
	}
	if p.Tree, err = s.withoutLeftWork(ctx, p, head); err != nil || head == p.Head {
		return p.Tree, err
	}
	j, err := s.journey(ctx, p, head, unchecked)
	if err != nil {
		return "", err
	}
	if j.onlyOwn {
		return p.Tree, nil
	}
	return s.arrive(ctx, j, head, p.Tree)
}

// withoutLeftWork is the pinned tree without the uncommitted work that has since been committed
// to another branch, and not to this one.
func (s *Store) withoutLeftWork(ctx context.Context, p Pin, head string) (Tree, error) {
	made, err := s.repo.CommitsBetween(ctx, p, Pin{Head: head})
	if err != nil || len(made) == 0 || p.Head == "" {
		return p.Tree, err
	}
	left, err := s.repo.filesOf(ctx, made, "--branches", "^"+head, "^"+p.Head)
	if err != nil || len(left) == 0 {
		return p.Tree, err
	}
	here, err := s.repo.filesOf(ctx, made, head, "^"+p.Head)
	if err != nil {
		return "", err
	}
	committed, err := s.TreeOf(ctx, p.Head)
	if err != nil {
		return "", err
	}
	return s.Overlay(ctx, p.Tree, committed, list.Without(left, here), nil)
}

// WithUncommitted adds to t the work that was uncommitted at a pin.
func (s *Store) WithUncommitted(ctx context.Context, t Tree, p Pin) (Tree, error) {
	return s.restore(ctx, t, p.Head, p.Tree)
}

// arrive is head without a journey's own commits, and with the pinned tree's changes.
func (s *Store) arrive(ctx context.Context, j journey, head string, pinned Tree) (Tree, error) {
	result, err := s.TreeOf(ctx, head)
	if err != nil {
		return "", err
	}
	for _, w := range j.own {
		if result, err = s.applyCommits(ctx, result, w.id, w.parent()); err != nil {
			return "", err
		}
		for _, c := range w.absorbed {
			if result, err = s.applyCommits(ctx, result, c.parent(), c.id); err != nil {
				return "", err
			}
		}
	}
	return s.restore(ctx, result, j.start, pinned)
}

// journey is how HEAD got from a pin to where it is.
type journey struct {
	own     []work // in HEAD's history, newest first
	onlyOwn bool   // nothing else separates HEAD from the pin
	start   string // the pinned tree's changes against this commit may still be in the working tree
}

func (s *Store) journey(ctx context.Context, p Pin, head string, unchecked []string) (journey, error) {
	j := journey{start: p.Head}
	span, previous := []string{"--topo-order", head}, commit{}
	if p.Head != "" {
		if err := checkIDs(p.Head); err != nil {
			return j, err
		}
		pinned, err := s.repo.log(ctx, "-1", p.Head)
		if err != nil {
			return j, err
		}
		span, previous = append(span, "^"+p.Head), pinned[0]
	}
	commits, err := s.repo.log(ctx, span...)
	if err != nil {
		return j, err
	}
	reflog, err := s.repo.reflog(ctx)
	if err != nil {
		return j, err
	}
	entries := since(slices.Clone(reflog), p)
	made := ownWork{store: s}
	if err := made.recall(ctx, unchecked); err != nil {
		return j, err
	}
	made.replay(ctx, previous, entries)
	if len(entries) == 0 || entries[len(entries)-1].id != head {
		made.guess(ctx, p, commits)
	} else if err := made.nextDoor(ctx, p, commits, reflog); err != nil {
		return j, err
	}
	for _, c := range commits {
		if w, ok := made.find(ctx, c); ok {
			j.own = append(j.own, w)
		}
	}
	j.onlyOwn = len(j.own) > 0 && len(j.own) == len(commits) && commits[len(commits)-1].parent() == p.Head &&
		!slices.ContainsFunc(j.own, func(w work) bool { return len(w.absorbed) > 0 })
	if j.onlyOwn || p.Head == "" {
		return j, nil
	}

	// A reset or a squash takes pinned commits out of the history but leaves
	// their content in the files. A switch to other work does not.
	branch, err := s.repo.branch(ctx)
	if err != nil {
		return j, err
	}
	if branch != "" && branch == p.Branch || len(entries) > 0 && !switched(p.Head, entries) {
		base, err := s.repo.git().lookup(ctx, "merge-base", p.Head, head)
		if base != "" {
			j.start = base
		}
		return j, err
	}
	return j, nil
}

// switched reports whether a checkout moved HEAD to another commit.
func switched(from string, entries []commit) bool {
	for _, entry := range entries {
		if entry.verb() == "checkout" && entry.id != from {
			return true
		}
		from = entry.id
	}
	return false
}

// applyCommits carries the difference between two commits over to t.
func (s *Store) applyCommits(ctx context.Context, t Tree, from, to string) (Tree, error) {
	a, err := s.TreeOf(ctx, from)
	if err != nil {
		return "", err
	}
	b, err := s.TreeOf(ctx, to)
	if err != nil {
		return "", err
	}
	edits, err := s.merge(ctx, t, a, b, true)
	if err != nil {
		return "", err
	}
	return s.edit(ctx, t, edits)
}

// restore adds to t what the pinned tree had beyond start. Git brings work in, and takes none of that away.
func (s *Store) restore(ctx context.Context, t Tree, start string, pinned Tree) (Tree, error) {
	from, err := s.TreeOf(ctx, start)
	if err != nil {
		return "", err
	}
	edits, err := s.merge(ctx, t, from, pinned, false)
	if err != nil {
		return "", err
	}
	return s.edit(ctx, t, edits)
}
