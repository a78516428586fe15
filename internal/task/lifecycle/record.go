package lifecycle

import (
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/usagelog"
	"github.com/belay/belay/internal/task"
)

// record counts a step in a task's life for the statistics, under a hash of its name.
func (d *Desk) record(kind usagelog.Kind, slug string, cases int) {
	d.Project.Record(usagelog.Event{Kind: kind, ID: project.Key(slug), N: int64(cases)})
}

// recordLeft keeps the pass that follows giving up on the active task from counting as a fix.
func (d *Desk) recordLeft(slug, active string) {
	if slug == active {
		d.Project.Record(usagelog.Event{Kind: usagelog.TaskLeft, ID: d.Project.Worktree()})
	}
}

// recordDone counts a seal, with the edits that it took and the evidence that it rests on.
func (d *Desk) recordDone(e *task.Entry, cases []verdict.Case) {
	seal := &usagelog.Seal{Edits: d.Checker.Keeper.Turns.Edits(e.Started)}
	for _, c := range cases {
		switch {
		case c.Binding == string(task.Manual):
			seal.Manual++
		case c.Standing == verdict.Reviewed:
			seal.Reviewed++
		case c.Weak:
			seal.Weak++
			fallthrough
		default:
			seal.Verified++
		}
	}
	d.Project.Record(usagelog.Event{Kind: usagelog.TaskDone, ID: project.Key(e.Slug), N: int64(len(cases)), Seal: seal})
}
