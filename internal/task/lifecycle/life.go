package lifecycle

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/usagelog"
	"github.com/belay/belay/internal/task"
)

// ready refuses a task that may not be worked on or sealed.
func ready(e *task.Entry) error {
	switch {
	case e.State == task.Done || e.State == task.Dropped:
		return refuse("%s is %s; `belay task reopen %s` brings it back", e.Slug, e.State.Word(), e.Slug)
	case e.State == task.Claimed:
		return refuse("%s was moved without belay, which proves nothing; `belay task reopen %s` brings it back",
			e.File, e.Slug)
	case len(e.Cases) == 0:
		return refuse("%s has no cases; add a list item such as: - An empty password is refused ::test TestLoginEmpty",
			e.File)
	case e.Changed:
		return refuse("the plan of %s has changed since it was approved; a person approves the change with: "+
			"belay approve %s", e.Slug, e.Slug)
	case e.State == task.Planned:
		return refuse("%s is not approved; a person approves it with: belay approve %s", e.Slug, e.Slug)
	case len(e.Waits) > 0:
		return refuse("%s waits for %s to be done", e.Slug, strings.Join(e.Waits, ", "))
	}
	return nil
}

// Start makes an approved task the active one, and assigns it to session, or with none
// to the first session that writes. Starting a task again hands it to another session.
func (d *Desk) Start(ctx context.Context, name, session string) (started *task.Entry, err error) {
	err = d.changeOne(ctx, name, func(b *task.Board, e *task.Entry) error {
		if err := ready(e); err != nil {
			return err
		}
		if other, err := b.Find(b.Active); b.Active != "" && b.Active != e.Slug {
			// Work that waits only for its seal or for a person may be parked.
			if err != nil || other.Proof == nil || !other.Proof.Handed || other.Stale {
				return refuse("%s is active; finish it with `belay task done`, "+
					"or set it aside with `belay task block %s REASON`", b.Active, b.Active)
			}
			if err := d.Checker.Keeper.Release(b.Active); err != nil {
				return err
			}
		}
		if e.Base == nil {
			if e.Base, err = d.Checker.Keeper.CatchUp(ctx); err != nil {
				return err
			}
			e.Started = time.Now()
			d.record(usagelog.TaskStarted, e.Slug, len(e.Cases))
		}
		e.State, e.Current, e.Session, e.Reason, started = task.Active, true, session, "", e
		return d.Tasks.Update(e.Slug, func(p *task.Progress) {
			p.Current, p.Session, p.Reason, p.Base, p.Started = true, session, "", e.Base, e.Started
		})
	})
	return started, err
}

// Block sets a task aside with the reason, which a person then sees. It is an
// agent's honest way out; Start or Reopen lifts it.
func (d *Desk) Block(ctx context.Context, name, reason string) (slug string, err error) {
	if reason = text.Cut(secret.Mask(strings.TrimSpace(reason)), 2000); reason == "" {
		return "", i18n.Errorf("say why the task is blocked, and what would lift it")
	}
	err = d.change(ctx, func(b *task.Board) error {
		// The active task can be left even when its file can no longer be read.
		slug = task.Name(name)
		if b.Active != "" && (name == "" || slug == b.Active) {
			slug = b.Active
		} else if e, err := Find(b, name); err != nil {
			return err
		} else if e.State == task.Done || e.State == task.Dropped || e.State == task.Planned {
			return ready(e)
		}
		d.recordLeft(slug, b.Active)
		return errors.Join(d.Checker.Keeper.Release(slug),
			d.Tasks.Update(slug, func(p *task.Progress) { p.Current, p.Reason = false, reason }))
	})
	return slug, err
}

// Defer moves cases into planned tasks of their own. That changes the plan, so
// it counts only with a person's consent: who, or else a later approval.
func (d *Desk) Defer(
	ctx context.Context, who approval.Person, name string, cases []string,
) (deferred []*task.Task, waits bool, err error) {
	err = d.changeOne(ctx, name, func(b *task.Board, e *task.Entry) error {
		if !e.Open() || e.State == task.Claimed {
			return ready(e)
		}
		chosen, err := e.Choose(cases)
		if err != nil || len(chosen) == 0 {
			return errors.Join(i18n.Errorf("name the cases to defer, by number or by their words"), err)
		}
		var rest *task.Task
		if rest, deferred, err = d.Tasks.Defer(b, e.Task, chosen); err != nil {
			return err
		}
		d.record(usagelog.TaskDeferred, e.Slug, len(chosen))
		waits = who.Present() != nil || e.State == task.Planned || e.Changed
		if waits {
			return nil
		}
		return d.Tasks.Approve(who, rest)
	})
	return deferred, waits, err
}

// Drop gives a task up. Its file is kept, and no code is put back.
func (d *Desk) Drop(ctx context.Context, who approval.Person, name string) error {
	return d.change(ctx, func(b *task.Board) error {
		e, err := b.Find(name)
		if err != nil && b.Active == task.Name(name) { // its file is gone or cannot be read
			if a, err := d.Absent(ctx, b); err != nil {
				return err
			} else if a.Branch != "" {
				return refuse("%[1]s is on the branch %[2]s, and can be dropped only there; to set it aside from here: "+
					"belay task block %[1]s REASON", a.Slug, a.Branch)
			}
			return errors.Join(who.Present(), d.Checker.Keeper.Release(b.Active),
				d.Tasks.Update(b.Active, func(p *task.Progress) { *p = task.Progress{} }))
		} else if err != nil {
			return err
		} else if !e.Open() {
			return ready(e)
		}
		if err := d.Tasks.Drop(who, e.Task); err != nil {
			return err
		}
		d.recordLeft(e.Slug, b.Active)
		return d.Checker.Keeper.Release(e.Slug)
	})
}

// Reopen brings back a task that is done, dropped or blocked.
func (d *Desk) Reopen(ctx context.Context, name string) error {
	return d.changeOne(ctx, name, func(_ *task.Board, e *task.Entry) error {
		if e.Open() && e.State != task.Blocked && e.State != task.Claimed {
			return refuse("%s is open already", e.Slug)
		}
		return d.Tasks.Reopen(e.Task)
	})
}

// Retro adds what was learned to a finished task.
func (d *Desk) Retro(ctx context.Context, name, retro string) error {
	if strings.TrimSpace(retro) == "" || len(retro) > 16<<10 {
		return i18n.Errorf("a retro is some text, of at most 16 KB")
	}
	return d.changeOne(ctx, name, func(_ *task.Board, e *task.Entry) error {
		if e.State != task.Done {
			return refuse("%s is not done yet; a retro can go with `belay task done --retro`", e.Slug)
		}
		return d.Tasks.AddRetro(e.Task, retro)
	})
}
