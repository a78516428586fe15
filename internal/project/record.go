package project

import "github.com/belay/belay/internal/events"

// Record counts an event for this clone's statistics, or for no project's outside a repository.
func (p Place) Record(e events.Event) {
	if cfg, _ := p.Settings(); !cfg.Stats {
		return
	}
	if p.Repo != nil {
		e.Project = p.Clone()
	}
	events.Record(p.Home, e)
}
