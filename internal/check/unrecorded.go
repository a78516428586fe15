package check

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/basecopy"
	"github.com/belay/belay/internal/check/language"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/turn"
)

// A rewrite is what the turns since the baseline have written that no snapshot records: ignored
// files, or line ends that git converts. After one, the same tree need not give the same results.
type rewrite struct {
	at   time.Time // of the last write; zero if there was none
	code bool      // one of the files is source code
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
			found.code = found.code || language.IsSource(name)
			if at.After(found.at) {
				found.at = at
			}
		}
	}
	return found, err
}

// failedUnchanged reports whether the last check found a regression in the baseline's own tree.
// That must be seen mended, whatever has touched the files' times since.
func (g *gatherer) failedUnchanged() bool {
	last := g.began.Standing
	return last != nil && last.Tree == last.Base.Tree && slices.ContainsFunc(last.Findings, func(f verdict.Finding) bool {
		return f.Kind == verdict.Regressed || f.Kind == verdict.Broken
	})
}
