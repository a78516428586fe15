package lifecycle

import (
	"context"
	"os"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/turn"
)

// Watch returns a watch that knows the trees of the last check and of the
// tasks' proofs. It takes a new one only if the saved one lacks any of them.
func (d *Desk) Watch(ctx context.Context) (*turn.Watch, error) {
	trees, err := d.provedTrees()
	if err != nil {
		return nil, err
	}
	w := turn.LoadWatch(d.Project.Place)
	known := !w.At.IsZero()
	for _, tree := range trees {
		_, asked := w.Holds[tree]
		known = known && asked
	}
	if !known {
		w = turn.TakeWatch(ctx, d.Project.Place, trees, d.Checker.Since(ctx))
	}
	return w, nil
}

func (d *Desk) provedTrees() ([]git.Tree, error) {
	trees, err := d.Tasks.ProvedTrees()
	if err != nil {
		return nil, err
	}
	last, err := d.Checker.Last()
	if last != nil {
		trees = append(trees, last.Tree)
	}
	return trees, err
}

// renewWatch updates the watch after a check, if a status line uses one, so that a redraw need not take a snapshot.
func (d *Desk) renewWatch(ctx context.Context) {
	if _, err := os.Stat(turn.WatchPath(d.Project.Place)); err != nil {
		return
	}
	if trees, err := d.provedTrees(); err == nil {
		turn.TakeWatch(ctx, d.Project.Place, trees, d.Checker.Since(ctx))
	}
}

// Check gives the verdict, with the cases of the active task. An agent session
// gets them only if the task is its own; a person, with no session, always does.
func (d *Desk) Check(ctx context.Context, req check.Request, session string) (*verdict.Result, error) {
	defer d.renewWatch(ctx)
	return d.check(ctx, req, session)
}
