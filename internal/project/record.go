package project

import (
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/usagelog"
)

// Record counts an event for this clone's statistics, or for no project's outside a repository.
func (p Place) Record(e usagelog.Event) {
	cfg, _ := p.Settings()
	p.RecordWith(cfg, e)
}

// RecordWith is Record for a caller that has read the settings already.
func (p Place) RecordWith(cfg config.Config, e usagelog.Event) {
	if !cfg.Stats {
		return
	}
	if p.Repo != nil {
		e.Project = p.Clone()
	}
	usagelog.Record(p.Home, e)
}
