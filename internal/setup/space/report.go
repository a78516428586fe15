package space

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/setup"
)

// A Report says how much room the home takes.
type Report struct {
	Bytes config.Bytes `json:"bytes"`
	Bound config.Bytes `json:"bound"`
	// Kept is the part that a clean-up would leave whatever the bound, and Largest names most of it.
	Kept    config.Bytes `json:"kept"`
	Largest []Part       `json:"largest"`
}

// A Part is a file or folder in the home.
type Part struct {
	Name     string       `json:"name"`
	Bytes    config.Bytes `json:"bytes"`
	Worktree string       `json:"worktree,omitempty"`
}

// Look measures the home, and changes nothing. It returns nil if the settings cannot be read.
func Look(home store.Home) *Report {
	cfg, err := config.Load(home, nil)
	if err != nil {
		return nil
	}
	stock := takeStock(home, day)
	r := &Report{Bytes: config.Bytes(stock.total()), Bound: cfg.MaxDisk, Largest: []Part{}}
	keep := func(name string, bytes int64) {
		r.Kept += config.Bytes(bytes)
		r.Largest = append(r.Largest, Part{name, config.Bytes(bytes), project.RootOf(home, worktreeOf(name))})
	}
	for name, bytes := range stock.rest {
		keep(name, bytes)
	}
	stock.items = slices.DeleteFunc(stock.items, func(it item) bool { return it.isAbandoned(home) })
	for _, it := range stock.items {
		if it.thin != nil || stock.inActiveUse(it, "") {
			keep(it.Name, it.Bytes)
		}
	}
	slices.SortFunc(r.Largest, func(a, b Part) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name))
	})
	r.Largest = r.Largest[:min(len(r.Largest), 3)]
	return r
}

// Lines is what doctor says of disk use.
func (r *Report) Lines() []string {
	switch {
	case r == nil:
		return nil
	case r.Bytes > r.Bound && r.Kept <= r.Bound:
		return []string{i18n.F("Disk: belay takes %s; the next clean-up brings that within %s.", r.Bytes, r.Bound)}
	}
	return []string{i18n.F("Disk: belay takes %s; max_disk is %s.", r.Bytes, r.Bound)}
}

// Problems says what takes the room, if the bound cannot be met.
func (r *Report) Problems(home store.Home) []setup.Problem {
	if r == nil || r.Kept <= r.Bound {
		return nil
	}
	var parts []string
	for _, p := range r.Largest {
		part := fmt.Sprintf("%s %s", p.Bytes, text.Line(p.Name))
		if p.Worktree != "" {
			part += " (" + text.Line(p.Worktree) + ")"
		}
		parts = append(parts, part)
	}
	return []setup.Problem{{
		Severity: setup.Warning,
		What: i18n.F("%s cannot keep within %s, since %s is in use or cannot be made again. The largest: %s",
			home.Path(), r.Bound, r.Kept, strings.Join(parts, ", ")),
		Fix: i18n.F("raise the bound: belay config --user max_disk %dGB", int64(r.Kept)/1e9+1),
	}}
}
