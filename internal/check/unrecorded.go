package check

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/basecopy"
	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/language"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/turn"
)

// A rewrite is what the turns since the baseline have written that no snapshot records: ignored
// files, or line ends that git converts. After one, the same tree need not give the same results.
type rewrite struct {
	at    time.Time // of the last write; zero if there was none
	files []string
}

func (g *gatherer) findRewrite(ctx context.Context) (found rewrite, err error) {
	if !g.usesBaseline() {
		return found, nil
	}
	turns, err := g.Keeper.Turns.Since(g.began.PinnedAt)
	if err != nil || len(turns) == 0 {
		return found, err
	}
	names, err := basecopy.Unrecorded(ctx, g.project.Repo, g.trees)
	for name := range g.began.Ignored { // some may have been deleted
		names = append(names, name)
	}
	for _, name := range names {
		at := turn.ChangedAt(filepath.Join(g.project.Repo.Root, name))
		during := func(t turn.Turn) bool { return t.Began.Before(at) && (t.IsOpen() || t.Ended.After(at)) }
		if at.After(g.began.PinnedAt) && slices.ContainsFunc(turns, during) {
			found.files = append(found.files, name)
			if at.After(found.at) {
				found.at = at
			}
		}
	}
	return found, err
}

// rewroteIgnoredCode reports whether a turn has written source code that git ignores. It looks only if something fails.
func (g *gatherer) rewroteIgnoredCode(ctx context.Context, e *compare.Evidence) (bool, error) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(e.Runs)), func(ran *compare.Run) bool { return !ran.Passes() }) {
		return false, nil
	}
	wrote, err := g.rewritten()
	if err != nil {
		return false, err
	}
	recorded, err := g.trees.Entries(ctx, e.Current)
	return slices.ContainsFunc(wrote.files, func(name string) bool {
		_, inSnapshot := recorded[name]
		return !inSnapshot && language.IsSource(name)
	}), err
}

// failedUnchanged reports whether the last check found a regression in the baseline's own tree.
// That must be seen mended, whatever has touched the files' times since.
func (g *gatherer) failedUnchanged() bool {
	last := g.began.Standing
	return last != nil && last.Tree == last.Base.Tree && slices.ContainsFunc(last.Findings, func(f verdict.Finding) bool {
		return f.Kind == verdict.Regressed || f.Kind == verdict.Broken
	})
}
