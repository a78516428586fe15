package project

import "github.com/belay/belay/internal/project/usagelog"

// Record counts an event for this clone's statistics, or for no project's outside a repository.
func (p Place) Record(e usagelog.Event) {
	if cfg, _ := p.Settings(); !cfg.Stats {
		return
	}
	if p.Repo != nil {
		e.Project = p.Clone()
	}
	usagelog.Record(p.Home, e)
}
