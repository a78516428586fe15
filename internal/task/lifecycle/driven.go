package lifecycle

import (
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/usagelog"
	"github.com/belay/belay/internal/task"
)

// These are for a drive, which owns its worktree and knows the commit that each task stands on.

// StartAt is Start with pin as both the baseline and the task's base.
func (d *Desk) StartAt(ctx context.Context, name, session string, pin git.Pin) error {
	return d.changeOne(ctx, name, func(_ *task.Board, e *task.Entry) error {
		if err := ready(e); err != nil {
			return err
		}
		if err := d.Checker.Keeper.Set(ctx, pin, time.Now()); err != nil {
			return err
		}
		d.record(usagelog.TaskStarted, e.Slug, len(e.Cases))
		return d.Tasks.Update(e.Slug, func(p *task.Progress) {
			*p = task.Progress{Current: true, Session: session, Base: &pin, Started: time.Now()}
		})
	})
}

// SetAside blocks a task whose work has been taken out of the worktree.
func (d *Desk) SetAside(ctx context.Context, slug, reason string) error {
	var pin git.Pin
	head, err := d.Project.Repo.Head(ctx)
	if err == nil {
		pin, err = d.Checker.Keeper.PinOf(ctx, head)
	}
	if err == nil {
		err = d.Checker.Keeper.Set(ctx, pin, time.Now())
	}
	return errors.Join(err, d.Tasks.Update(slug, func(p *task.Progress) { *p = task.Progress{Reason: reason} }))
}
