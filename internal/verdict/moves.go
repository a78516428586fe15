package verdict

import (
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/git"
)

// moves tell which files git itself may have written. They are read when first
// needed, and serve one check only.
type moves struct {
	repo   *git.Repo
	trees  *git.Store
	readAt time.Time
	all    []git.Move
}

// within lists the moves that may lie between two times. The reflog keeps whole seconds.
func (m *moves) within(ctx context.Context, from, to time.Time) (_ []git.Move, err error) {
	if m.readAt.Before(to) {
		at := time.Now()
		if m.all, err = m.repo.Moves(ctx); err != nil {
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

// files lists what a move changed, with the tree that it left.
func (m *moves) files(ctx context.Context, move git.Move) (paths []string, from git.Tree, err error) {
	from, err = m.trees.TreeOf(ctx, move.From)
	if err != nil {
		return nil, "", err
	}
	to, err := m.trees.TreeOf(ctx, move.To)
	if err != nil {
		return nil, "", err
	}
	paths, err = m.trees.Differing(ctx, from, to)
	return paths, from, err
}

// mostMoves bounds the moves that are looked into for one stretch of time.
const mostMoves = 40

// brought keeps the paths that a move between two times may have written.
func (m *moves) brought(ctx context.Context, paths []string, from, to time.Time) ([]string, error) {
	found, err := m.within(ctx, from, to)
	if found = joined(found, from, to); err != nil || len(found) > mostMoves {
		return paths, err
	}
	var all []string
	for _, move := range found {
		files, _, err := m.files(ctx, move)
		if err != nil {
			return paths, ctx.Err() // its commits are gone, so it may have written any
		}
		all = append(all, files...)
	}
	return among(paths, all), nil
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
		files, from, err := m.files(ctx, move)
		if files = filter(among(g.Files, files), func(file string) bool { return !decided[file] }); err != nil || len(files) == 0 {
			continue
		}
		if move.Last == g.At.Unix() { // it came first, unless it found the files as they were given
			other, err := m.trees.Differing(ctx, from, g.Tree)
			if err != nil {
				return nil, err
			}
			files = without(files, other)
		}
		for _, file := range files {
			decided[file] = true
		}
		move.To = found[len(found)-1].To
		if still, _, err := m.files(ctx, move); err == nil {
			gone = append(gone, among(files, still)...)
		}
	}
	return gone, ctx.Err()
}
