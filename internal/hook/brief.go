package hook

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/ui/overview"
)

// brief gives a session that starts, has been compacted, or starts a subagent
// the goal and the open cases of the active task.
func (c *call) brief(ctx context.Context, d *lifecycle.Desk) error {
	b, err := d.Board(ctx)
	if err != nil {
		return err
	}
	e, err := b.Find(b.Active)
	switch {
	case err != nil:
	case e.Session == "" || e.Session == c.folder.key:
		c.inform("the active task is " + lifecycle.Brief(e))
	case c.event.Kind == host.SessionStart:
		c.inform("another session started this task, and you are not held to it. If the user asks you to go on with it, " +
			"take it over with belay's task tool (start): " + lifecycle.Brief(e))
	}
	if c.event.Kind != host.SessionStart || c.event.Source == "compact" {
		return nil
	}
	return c.briefQueue(ctx, d, b)
}

func (c *call) briefQueue(ctx context.Context, d *lifecycle.Desk, b *task.Board) error {
	var parts, deferred []string
	for _, state := range []task.State{task.Approved, task.Planned, task.Blocked} {
		if n := len(b.With(state)); n > 0 {
			parts = append(parts, text.Count(n, string(state)+" task"))
		}
	}
	for _, e := range b.Entries {
		if e.DeferredFrom != "" && e.Open() && len(deferred) < 5 {
			deferred = append(deferred, e.Slug)
		}
	}
	if len(deferred) > 0 {
		parts = append(parts, "deferred: "+text.Line(strings.Join(deferred, ", ")))
	}
	if len(parts) > 0 {
		c.inform("open here: " + strings.Join(parts, "; ") + ". Its status tool gives the next step.")
	}
	if offer := d.Grouping(b); offer != "" {
		c.inform(offer)
	}
	news, specErr := d.SpecNews(ctx, b, time.Now())
	if news != "" {
		c.tell(news)
		c.inform("the user was told: " + news)
	}
	others, err := overview.Elsewhere(d.Project)
	err = errors.Join(err, specErr)
	if others != "" {
		c.inform("open tasks in other projects, for the user's information only: " + others + ".")
	}
	// A commit raises the question once; a later one raises it again.
	for _, hint := range d.Hints(ctx, b) {
		if e, _ := b.Find(hint.Slug); e != nil && e.Asked != hint.Commit {
			c.tell(i18n.F("%s Only proof closes it; see belay status.", hint.Question()))
			err = errors.Join(err, d.Tasks.Update(hint.Slug, func(p *task.Progress) { p.Asked = hint.Commit }))
		}
	}
	return err
}
