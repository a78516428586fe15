package work

import (
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/events"
	"github.com/belay/belay/internal/task"
)

// These are for a drive, which owns its worktree and knows the commit that each task stands on.

// StartAt is Start with a commit as both the baseline and the task's base.
func (d *Desk) StartAt(ctx context.Context, name, session, commit string) error {
	return d.changeOne(ctx, name, func(_ *task.Board, e *task.Entry) error {
		if err := ready(e); err != nil {
			return err
		}
		pin, err := d.Checker.PinCommit(ctx, commit)
		if err != nil {
			return err
		}
		d.record(events.TaskStarted, e.Slug, len(e.Cases))
		return d.Tasks.Update(e.Slug, func(p *task.Progress) {
			*p = task.Progress{Current: true, Session: session, Base: pin, Started: time.Now()}
		})
	})
}

// SetAside blocks a task whose work has been taken out of the worktree.
func (d *Desk) SetAside(ctx context.Context, slug, reason string) error {
	head, err := d.Project.Repo.Head(ctx)
	if err == nil {
		_, err = d.Checker.PinCommit(ctx, head)
	}
	return errors.Join(err, d.Tasks.Update(slug, func(p *task.Progress) { *p = task.Progress{Reason: reason} }))
}

// ChangedSinceSeal reports whether the files differ from those that the latest seal proved.
func (d *Desk) ChangedSinceSeal(ctx context.Context) bool {
	pin, err := d.Checker.BaselinePin()
	return err != nil || pin == nil || d.Checker.Since(ctx)(pin.Tree)
}
