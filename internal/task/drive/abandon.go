package drive

import (
	"context"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/task/lifecycle"
)

// Abandon ends the worktree's drive for good, and returns it, or nil if none was
// unfinished. Its commits stay, and a task under way is set aside as if stuck.
func Abandon(ctx context.Context, p *project.Project, who approval.Person) (run *Run, err error) {
	if err := who.Present(); err != nil {
		return nil, err
	}
	if _, err := Stop(ctx, p.Place); err != nil {
		return nil, err
	}
	ctx, leave, err := occupy(ctx, p.Place)
	if err != nil {
		return nil, err
	}
	defer leave()
	d := &driver{origin: p, counted: time.Now()}
	if d.run, err = Latest(p); err != nil || d.run == nil || d.run.Ended {
		return nil, err
	}
	if d.main, err = lifecycle.Open(p); err != nil {
		return nil, err
	}
	if err := d.discardLanded(ctx); err != nil {
		return nil, err
	}
	for _, job := range d.run.Jobs {
		if !job.underWay() || d.run.Chat != "" { // a chat's task stays its own
			continue
		}
		job.Wall = wall(NeedsPerson, i18n.T("its drive was given up"), "", "belay task reopen "+job.Slug)
		if err := d.enter(ctx); err != nil {
			return nil, err
		}
		if err := d.work(ctx, job); err != nil {
			return nil, err
		}
	}
	return d.run, d.update(func(r *Run) { r.Ended, r.Wall = true, nil })
}
