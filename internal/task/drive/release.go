package drive

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/turn"
)

// release removes a worktree that the drive made, unless it has files that are nowhere else, which it returns.
// The ignored files of a task that is done are not among them, since its commit has passed without.
func (d *driver) release(ctx context.Context, dir string, done bool) (kept []string, err error) {
	ready, err := os.Stat(readyFile(dir))
	if _, gone := os.Stat(dir); err != nil || gone != nil {
		return nil, d.discard(ctx, dir)
	}
	desk, err := d.checkOut(ctx, d.main, dir, "HEAD")
	if err != nil {
		return nil, err
	}
	trees := desk.Checker.Trees()
	head, headErr := trees.TreeOf(ctx, "HEAD")
	now, nowErr := trees.Snapshot(ctx)
	changed, diffErr := trees.Differing(ctx, head, now)
	turns, turnsErr := turnsOf(desk, ready.ModTime())
	turns = list.Filter(turns, func(t turn.Turn) bool { return done || t.Session == ownTurn })
	isNew := func(file string) bool { return turn.ChangedAt(file).After(ready.ModTime()) } // the rest are copies
	ignored, err := ignoredWhere(ctx, desk, func(file string) bool { return isNew(file) && !changedIn(turns, file) })
	if err := errors.Join(headErr, nowErr, diffErr, turnsErr, err); err != nil {
		return nil, err
	}
	changed = list.Filter(changed, func(name string) bool { return isWork(name) && isNew(filepath.Join(dir, name)) })
	if kept = append(changed, slices.DeleteFunc(ignored, isOutput)...); len(kept) > 0 {
		return kept[:min(len(kept), 10)], nil
	}
	return nil, d.discard(ctx, dir)
}

// releaseJob releases the worktree that was made for a job, once that is over.
func (d *driver) releaseJob(ctx context.Context, job *Job) error {
	if job.underWay() || job.Dir == "" || job.Dir == d.run.Dir {
		return nil
	}
	d.landing.Lock()
	defer d.landing.Unlock()
	d.mu.Lock()
	reused := slices.ContainsFunc(d.run.Jobs, func(j *Job) bool { return j.underWay() && j.Dir == job.Dir })
	d.mu.Unlock()
	if reused {
		return nil
	}
	kept, err := d.release(context.WithoutCancel(ctx), job.Dir, job.Commit != "")
	return errors.Join(err, d.update(func(*Run) { job.Kept = kept }))
}

// releaseJobs removes the worktrees that a killed drive left, or that a person has emptied since.
func (d *driver) releaseJobs(ctx context.Context) (err error) {
	for _, job := range d.run.Jobs {
		if d.run.Chat == "" {
			err = errors.Join(err, d.releaseJob(ctx, job))
		}
	}
	return err
}
