package check

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// runCurrent snapshots the working tree and runs the checks on it, again if it
// changed under them.
func (t *trial) runCurrent(ctx context.Context, was state, result *Result) (err error) {
	result.At = time.Now()
	if t.current, err = t.trees.Snapshot(ctx); err != nil {
		return err
	}
	t.first = Moment{t.current, result.At, time.Since(result.At)}
	var disturbed []string
	var claim stashClaim
	if t.req.History != nil {
		claim = t.claimStash
	}
	for attempt := 1; ; attempt++ {
		if result.Base, t.shelf, err = t.baseFor(ctx, t.req.Base, was, t.current, claim); err != nil {
			return err
		}
		t.base, result.Tree = result.Base.Tree, t.current
		t.switched = was.Standing != nil && cmp.Or(was.Followed, was.Standing.Base.Tree) != cmp.Or(t.shelf.followed, t.base)
		if t.plan, err = t.Checker.plan(ctx, t.req, t.base, t.current); err != nil {
			return err
		}
		if t.idle = t.req.Quick && t.base == t.current && len(t.promises)+len(t.shelf.out)+len(t.altered) == 0 &&
			t.req.Goal == nil; t.idle {
			t.pairs = nil
			return nil
		}
		fresh, err := t.runChecks(ctx)
		if err != nil || len(fresh) == 0 {
			return err
		}
		ended := time.Now()
		after, err := t.trees.Snapshot(ctx)
		if err != nil {
			return err
		}
		inputs, err := t.changedInputs(ctx, after)
		if err != nil {
			return err
		}
		// Files that change in every run are the tests' own output, unless they are code.
		if len(inputs) == 0 || slices.Equal(inputs, disturbed) && !slices.ContainsFunc(inputs, isSource) {
			result.Tree = after
			for _, ran := range fresh {
				err = errors.Join(err, t.remember(t.current, ran))
			}
			return err
		}
		if attempt == 3 {
			return i18n.Errorf("%s kept changing while the tests ran, so the runs prove nothing; check again when the edits "+
				"have stopped, or have git ignore it if the tests write it", inputs[0])
		}
		disturbed, t.current, result.At = inputs, after, ended
	}
}

// runChecks starts a pair for each check of the working tree, and returns the
// runs that were not remembered ones.
func (t *trial) runChecks(ctx context.Context) (fresh []*run, err error) {
	t.pairs = nil
	for _, check := range t.now {
		var ran *run
		if t.req.Quick || t.req.Recent {
			if ran, err = t.recall(t.current, check, false); err != nil {
				return nil, err
			}
		}
		if ran == nil || ran.InCopy {
			if ran, err = t.inPlace(ctx, check, i18n.T("working tree")); err != nil {
				return nil, err
			}
			fresh = append(fresh, ran)
		}
		t.pairs = append(t.pairs, &pair{before: &run{check: check}, after: ran, onNow: true})
	}
	return fresh, nil
}

// changedInputs lists what differs in after, leaving out prose and new files
// that are not code, such as logs and coverage data.
func (t *trial) changedInputs(ctx context.Context, after git.Tree) (paths []string, err error) {
	if after == t.current {
		return nil, nil
	}
	changes, err := t.trees.Diff(ctx, t.current, after)
	for _, c := range changes {
		if !runner.IsInert(c.Path) && (c.Kind != 'A' || isSource(c.Path)) {
			paths = append(paths, c.Path)
		}
	}
	return paths, err
}

func isSource(file string) bool {
	switch path.Ext(file) {
	case ".go", ".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".rs",
		".java", ".kt",
		".groovy", ".scala", ".cs", ".fs", ".vb", ".rb", ".php", ".c", ".cc", ".cpp", ".h", ".hpp", ".swift", ".sh":
		return true
	}
	return false
}
