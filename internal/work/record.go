package work

import (
	"github.com/belay/belay/internal/events"
	"github.com/belay/belay/internal/project"
)

// record counts a step in a task's life for the statistics, under a hash of its name.
func (d *Desk) record(kind events.Kind, slug string, cases int) {
	d.Project.Record(events.Event{Kind: kind, ID: project.Key(slug), N: int64(cases)})
}

// recordLeft keeps the pass that follows giving up on the active task from counting as a fix.
func (d *Desk) recordLeft(slug, active string) {
	if slug == active {
		d.Project.Record(events.Event{Kind: events.TaskLeft, ID: d.Project.Worktree()})
	}
}
