package check

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/project/git"
)

// This file finds what changed while no agent was at work. It goes by snapshots,
// not by a file's time of change, which shows only its last author.

// A stretch is the time between two snapshots, in which a person may have changed files.
// Doubt excuses no edit and takes the guard off none, so it sorts them by how sure that is.
type stretch struct {
	from, to Moment
	// unclaimed are the changed files that no tool call is known to have written, and
	// untouched those of them that none can have written.
	unclaimed, untouched []string
	// brought are those that git changed, as by a move of HEAD, perhaps to an agent's version.
	brought []string
	// own are the untouched ones that came neither that way nor from a stash.
	own []string
	// firstSecond is the first in which a commit is the person's. Git keeps no fractions.
	firstSecond int64
}

// LongestCall is how long a tool call whose end was not seen can have run, unless it
// left a job behind.
const LongestCall = time.Hour

// mostTurns bounds the turns that one check looks into.
const mostTurns = 8

func (s *state) seen() Moment { return Moment{Tree: s.SeenTree, At: s.SeenAt} }

// stretches finds a person's edits from a moment on. There are none unless a session's
// turn followed, since an agent without hooks leaves no trace either.
func (t *trial) stretches(ctx context.Context, was state, from Moment) (found []stretch, err error) {
	if t.req.History == nil {
		return nil, nil
	}
	recent, err := t.req.History(from.At)
	if err != nil {
		return nil, err
	}
	moments := recent.Turns(from.At)
	if len(moments) > mostTurns {
		moments = moments[:mostTurns]
	} else if len(moments) > 0 && t.req.Quick {
		moments = append(moments, t.first)
	}
	for _, to := range moments {
		changed, err := t.trees.Differing(ctx, from.Tree, to.Tree)
		if err != nil {
			return found, ctx.Err() // a snapshot that has expired proves nothing
		}
		if unclaimed := recent.Unclaimed(changed, from, to); len(unclaimed) > 0 {
			s, err := t.sortOut(ctx, was, unclaimed, from, to)
			if err != nil {
				return nil, err
			}
			found = append(found, s)
		}
		from = to
	}
	return found, nil
}

// sortOut rules out a job that an agent left running, and an agent's work that git brought back.
func (t *trial) sortOut(ctx context.Context, was state, paths []string, from, to Moment) (stretch, error) {
	s := stretch{from: from, to: to, unclaimed: paths, firstSecond: from.At.Unix()}
	all, err := t.req.History(was.PinnedAt.Add(-LongestCall))
	if err != nil {
		return s, err
	}
	s.untouched = all.Untouched(paths, was.PinnedAt, from, to)
	if len(all.Untouched(s.untouched, was.PinnedAt, Moment{At: time.Unix(s.firstSecond, 0)}, to)) == 0 {
		s.firstSecond++
	}
	s.brought, err = t.moves.brought(ctx, s)
	s.own = without(s.untouched, s.brought)
	for _, st := range was.Stashes {
		s.own = without(s.own, st.Other)
	}
	return s, err
}

// after is the tree that a stretch began with, and some files as it left them.
func (t *trial) after(ctx context.Context, s stretch, paths []string) (git.Tree, error) {
	return t.trees.Overlay(ctx, s.from.Tree, s.to.Tree, paths, nil)
}

// claimStash finds a person's work in a stash that holds more than the baseline had, or a
// check has passed. What a turn began with joins Whole, so that an agent may stash it.
// What no agent had a hand in leaves Other, so that it is the person's when they pop it.
func (t *trial) claimStash(ctx context.Context, was state, entry git.Stash, st *stash) error {
	st.Claimed = true
	if len(st.Other) == 0 || entry.Time < was.SeenAt.Unix() || !t.trees.Has(ctx, was.SeenTree) {
		return nil
	}
	was.Stashes = filter(was.Stashes, func(other stash) bool { return other.ID != st.ID })
	_, kept, err := t.trees.Stashed(ctx, entry)
	if err != nil {
		return err
	}
	stretches, err := t.stretches(ctx, was, was.seen())
	if err != nil {
		return err
	}
	agents, _ := t.trees.Differing(ctx, cmp.Or(was.Own.Tree, was.Baseline.Tree), was.SeenTree)
	if !t.trees.Has(ctx, cmp.Or(was.Own.Tree, was.Baseline.Tree)) {
		agents = st.Other
	}
	disown := func(paths []string, from, to Moment) error {
		s, err := t.sortOut(ctx, was, without(paths, agents), from, to)
		st.Other = without(st.Other, s.own)
		return err
	}
	for _, s := range stretches {
		changed, err := t.trees.Differing(ctx, s.to.Tree, kept)
		if err != nil {
			return err
		}
		found := without(among(st.Other, s.unclaimed), slices.Concat(changed, s.brought))
		if st.Whole, err = t.trees.Overlay(ctx, st.Whole, kept, found, nil); err != nil {
			return err
		}
		if err := disown(found, was.seen(), s.to); err != nil {
			return err
		}
	}
	if here, err := t.project.Repo.StashedHere(ctx, entry); err != nil || !here {
		return err
	}
	made := Moment{At: time.Unix(entry.Time, 0), Took: time.Second}
	if made.At.Before(was.SeenAt) {
		return disown(st.Other, made, made)
	}
	return disown(st.Other, was.seen(), made)
}

// dropCopied counts as brought the test files that a person took from another branch,
// which may be an agent's.
func (t *trial) dropCopied(ctx context.Context, was state, s *stretch) error {
	if !slices.ContainsFunc(s.own, t.isTest) {
		return nil
	}
	changes, err := t.trees.Diff(ctx, s.from.Tree, s.to.Tree)
	if err != nil {
		return err
	}
	left, err := t.moves.within(ctx, was.PinnedAt, s.to.End()) // the branch may be gone
	if err != nil {
		return err
	}
	var tips []string
	for _, move := range left {
		tips = append(tips, move.From, move.To)
	}
	// The person may have amended or rebased their own commits since.
	copied, err := t.project.Repo.Elsewhere(ctx, changes, tips, s.to.End().Unix(), func(commit string) bool {
		return t.moves.madeIn(*s, commit)
	})
	s.brought, s.own = append(s.brought, among(s.own, copied)...), without(s.own, copied)
	return err
}
