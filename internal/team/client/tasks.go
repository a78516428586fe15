package client

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/team/wire"
	"github.com/belay/belay/internal/text"
	"github.com/belay/belay/internal/verdict"
	"github.com/belay/belay/internal/work"
)

// publish sends where the worktree's tasks stand. Plans and proof stay here.
func (x *exchange) publish(ctx context.Context, p *project.Project) error {
	d, err := work.Open(p)
	if err != nil {
		return err
	}
	b, err := d.Tasks.Board(d.Checker.Since(ctx))
	if err != nil {
		return err
	}
	for entries := range slices.Chunk(b.Entries, wire.MaxChanges) {
		standing := wire.Standing{Key: x.key, Name: x.name, Space: x.space}
		for _, e := range entries {
			standing.Tasks = append(standing.Tasks, standingOf(e))
		}
		if err := x.login.call(ctx, http.MethodPost, "tasks/standing", standing, nil); err != nil {
			return err
		}
		x.report.Tasks += len(entries)
	}
	return nil
}

func standingOf(e *task.Entry) wire.Task {
	t := wire.Task{Slug: e.Slug, Title: text.Cut(secret.Mask(e.Title), 120), State: "queued", Parent: e.Parent,
		Priority: strconv.Itoa(e.Priority), Note: text.Cut(secret.Mask(e.Reason), 300), Cases: len(e.Cases)}
	switch {
	case e.State == task.Active, e.State == task.Verified, e.State == task.Claimed:
		t.State = "active"
	case e.State == task.Blocked, !e.Open():
		t.State = string(e.State)
	case e.DeferredFrom != "":
		t.State = "deferred"
	}
	for i := range e.Cases {
		if e.State == task.Done || work.Standing(e, i) == verdict.Verified {
			t.Proven++
		}
	}
	return t
}
