package check

import (
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/project/git"
)

// moves tell which files git itself may have written. They are read when first
// needed, and serve one check only.
type moves struct {
	repo   *git.Repo
	trees  *git.Store
	readAt time.Time
	all    []git.Move
	made   map[string]int64
}

// within lists the moves that may lie between two times. The reflog keeps whole seconds.
func (m *moves) within(ctx context.Context, from, to time.Time) (_ []git.Move, err error) {
	if m.readAt.Before(to) {
		at := time.Now()
		if m.all, m.made, err = m.repo.Moves(ctx); err != nil {
			return nil, err
		}
		m.readAt = at
	}
	return filter(m.all, func(move git.Move) bool { return move.Last >= from.Unix() && move.First <= to.Unix() }), nil
}

// joined makes one move of those that follow each other and surely lie between two
// times, so that a switch away and back is none.
func joined(all []git.Move, from, to time.Time) (found []git.Move) {
	for _, move := range all {
		move.Clean = move.Clean && move.First > from.Unix() && move.Last < to.Unix()
		if n := len(found) - 1; n >= 0 && move.Clean && found[n].Clean && found[n].To == move.From {
			found[n].To, found[n].Last = move.To, move.Last
		} else {
			found = append(found, move)
		}
	}
	return slices.DeleteFunc(found, func(move git.Move) bool { return move.From == move.To })
}

// files lists what a move changed, with the trees that it left and reached.
func (m *moves) files(ctx context.Context, move git.Move) (paths []string, from, to git.Tree, err error) {
	if from, err = m.trees.TreeOf(ctx, move.From); err != nil {
		return nil, "", "", err
	}
	if to, err = m.trees.TreeOf(ctx, move.To); err != nil {
		return nil, "", "", err
	}
	paths, err = m.trees.Differing(ctx, from, to)
	return paths, from, to, err
}

// unlike keeps the paths that are not known to be the same in two trees.
func (m *moves) unlike(ctx context.Context, paths []string, a, b git.Tree) []string {
	if len(paths) == 0 {
		return nil
	}
	changed, err := m.trees.Differing(ctx, a, b)
	if err != nil {
		return paths
	}
	return among(paths, changed)
}

// madeIn reports whether this worktree made a commit since a stretch began.
func (m *moves) madeIn(s stretch, commit string) bool {
	at, made := m.made[commit]
	return made && at >= s.firstSecond
}

// mostMoves bounds the moves that are looked into for one stretch of time.
const mostMoves = 40

// brought keeps the unclaimed files that a move in a stretch may have written. It brings
// nothing by going to the version that the stretch began with, nor to a file that ends
// as the person had committed it before.
func (m *moves) brought(ctx context.Context, s stretch) ([]string, error) {
	found, err := m.within(ctx, s.from.At, s.to.End())
	if found = joined(found, s.from.At, s.to.End()); err != nil || len(found) > mostMoves {
		return s.unclaimed, err
	}
	var all []string
	open := s.unclaimed
	for _, move := range found {
		files, from, to, err := m.files(ctx, move)
		if err != nil {
			return s.unclaimed, ctx.Err() // its commits are gone, so it may have written any
		}
		files = among(open, files)
		changed := files
		if m.madeIn(s, move.From) {
			changed = m.unlike(ctx, files, from, s.to.Tree)
		}
		fresh := m.unlike(ctx, changed, to, s.from.Tree)
		all, open = append(all, fresh...), without(open, slices.Concat(fresh, without(files, changed)))
	}
	return among(s.unclaimed, all), ctx.Err()
}

// followed is g with what git has brought to its files since, as the baseline takes that in.
// It keeps the files that current has otherwise.
func (m *moves) followed(ctx context.Context, g given, current git.Tree, to time.Time) (given, error) {
	moved, err := m.replaced(ctx, g, to)
	if err != nil || len(moved) == 0 {
		return g, err
	}
	tree, err := m.trees.FollowSince(ctx, g.Tree, g.At, current)
	if err == nil {
		tree, err = m.trees.Overlay(ctx, tree, g.Tree, without(g.Files, moved), nil)
	}
	if err != nil {
		return g, ctx.Err() // its commits are gone, so the version stays as it was given
	}
	return given{tree, m.unlike(ctx, g.Files, tree, current), g.At}, nil
}

// replaced keeps the files of g that a switch, merge, pull or rebase has replaced since
// they were given, and no later one has brought back. Where it cannot tell, it keeps none.
func (m *moves) replaced(ctx context.Context, g given, to time.Time) (gone []string, err error) {
	found, err := m.within(ctx, g.At, to)
	if found = filter(found, func(move git.Move) bool { return move.Clean }); err != nil || len(found) == 0 {
		return nil, err
	}
	found = found[max(0, len(found)-mostMoves):]
	decided := map[string]bool{}
	for _, move := range found {
		files, from, _, err := m.files(ctx, move)
		if files = filter(among(g.Files, files), func(file string) bool { return !decided[file] }); err != nil ||
			len(files) == 0 {
			continue
		}
		if move.Last == g.At.Unix() { // it came first, unless it found the files as they were given
			files = without(files, m.unlike(ctx, files, from, g.Tree))
		}
		for _, file := range files {
			decided[file] = true
		}
		move.To = found[len(found)-1].To
		if still, _, _, err := m.files(ctx, move); err == nil {
			gone = append(gone, among(files, still)...)
		}
	}
	return gone, ctx.Err()
}
