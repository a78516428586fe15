package affected

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/check/footprint"
)

// A chance ranks a unit by how soon it may show a failure. Lower is sooner.
type chance struct {
	unrelated bool // by its name, to every changed file
	took      time.Duration
}

func (a chance) compare(b chance) int {
	if a.unrelated != b.unrelated {
		if a.unrelated {
			return 1
		}
		return -1
	}
	return cmp.Compare(a.took, b.took)
}

// Order lists the units that are to run, with those named after a changed file first, and then the quickest.
func (c *Choice) Order(changed []footprint.Changed) (units []string) {
	chances := map[string]chance{}
	for _, u := range c.record.Units {
		if u.Within == "" || !c.runs(u.ID) {
			continue
		}
		units = append(units, u.ID)
		for around := range c.record.Around(u.ID) {
			chances[around.ID] = chance{took: chances[around.ID].took + u.Took}
		}
	}
	var stems []string
	for _, file := range changed[:min(len(changed), maxNamesCompared)] {
		if stem, _, _ := strings.Cut(path.Base(file.Path), "."); len(stem) > 2 && !IsAside(file.Path) {
			stems = append(stems, strings.ToLower(strings.Trim(stem, "_")))
		}
	}
	for _, id := range units {
		name := strings.ToLower(id)
		related := slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(name, stem) })
		chances[id] = chance{unrelated: !related, took: chances[id].took}
	}
	slices.SortStableFunc(units, func(a, b string) int { return chances[a].compare(chances[b]) })
	return units
}

const maxNamesCompared = 50
