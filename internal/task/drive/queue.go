package drive

import (
	"context"
	"slices"

	"github.com/belay/belay/internal/task"
)

// workThrough does every task that can be done, as many at once as is allowed.
func (d *driver) workThrough(ctx context.Context) (err error) {
	type ending struct {
		slug string
		err  error
	}
	ended, running := make(chan ending), map[string]bool{}
	for {
		for err == nil && len(running) < d.run.Settings.Parallel {
			var job *Job
			if job, err = d.next(ctx, running); job == nil {
				break
			}
			running[job.Slug] = true
			go func() { ended <- ending{job.Slug, d.work(ctx, job)} }()
		}
		if len(running) == 0 {
			return err
		}
		// After a wall no task starts, and those under way meet it themselves or finish.
		e := <-ended
		delete(running, e.slug)
		if err == nil {
			err = e.err
		}
	}
}

// next picks the task to work on: an unfinished one, or the first in the queue.
func (d *driver) next(ctx context.Context, running map[string]bool) (job *Job, err error) {
	d.landing.Lock()
	defer d.landing.Unlock()
	inPlace := func(j *Job) bool { return j.underWay() && j.Dir == d.main.Project.Repo.Root }
	d.mu.Lock()
	unfinished := slices.IndexFunc(d.run.Jobs, func(j *Job) bool { return j.underWay() && !running[j.Slug] })
	exclusive := slices.ContainsFunc(d.run.Jobs, inPlace)
	d.mu.Unlock()
	if unfinished >= 0 {
		return d.run.Jobs[unfinished], nil
	} else if exclusive {
		return nil, nil
	}
	b, err := d.main.Board(ctx)
	if err != nil {
		return nil, err
	}
	queue := slices.DeleteFunc(ready(b), func(e *task.Entry) bool {
		return running[e.Slug] || d.run.Request != "" && !slices.Contains(d.run.Filed, e.Slug)
	})
	if len(queue) == 0 {
		return nil, nil
	}
	// The active task goes first: no other can start beside it.
	e := queue[max(0, slices.IndexFunc(queue, func(e *task.Entry) bool { return e.Current }))]
	if w := d.limit(true); w != nil {
		return nil, w
	}
	return d.begin(ctx, e)
}
