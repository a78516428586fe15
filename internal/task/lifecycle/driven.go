package lifecycle

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/usagelog"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/turn"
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

// DriveSchema is the table of each worktree's latest drive.
const DriveSchema = `CREATE TABLE drive_runs (worktree TEXT PRIMARY KEY, run BLOB NOT NULL)`

// The sessions of a drive's turns.
const (
	DriveAgentTurn = "drive-agent" // an agent is at work
	DriveOwnTurn   = "drive-own"   // checks and git's hooks run
)

// Driven returns the trees and the turns that the unfinished drives need, to go on or to be dropped.
func Driven(db *store.DB) (trees []git.Tree, held turn.Held, err error) {
	if err := db.Migrate("drive", DriveSchema); err != nil {
		return nil, held, err
	}
	err = store.Each(db, func(rows *sql.Rows) error {
		var job struct {
			Began    time.Time
			Baseline git.Pin
			Sealed   git.Tree
		}
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return err
		}
		err := json.Unmarshal(data, &job)
		trees = append(trees, job.Baseline.Tree, job.Sealed)
		if held.Sessions == nil || job.Began.Before(held.Since) {
			held = turn.Held{Sessions: []string{DriveAgentTurn, DriveOwnTurn}, Since: job.Began}
		}
		return err
	}, `SELECT value FROM drive_runs, json_each(CAST(run AS TEXT), '$.tasks')
		WHERE value ->> 'base' != '' AND NOT CAST(run AS TEXT) ->> 'ended'`)
	return trees, held, err
}
