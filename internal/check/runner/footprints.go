package runner

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/check/runner/report"
)

// selection says what this run may leave out. It is empty for a whole run.
func (r *run) selection() *footprint.Selection { return cmp.Or(r.opts.Select, &footprint.Selection{}) }

// selectionJSON is the selection as the hooks read it, where no list is null.
func (r *run) selectionJSON() (string, error) {
	s := *r.selection()
	for _, list := range []*[]string{&s.Skip, &s.First, &s.Failing} {
		*list = append([]string{}, *list...)
	}
	data, err := json.Marshal(s)
	return string(data), err
}

// noteUnfollowed records a part of the command that has left no footprint.
func (r *run) noteUnfollowed() {
	record := r.result.Footprints
	if len(record.Units) == 0 {
		return
	}
	lacksUnit := func(t report.Test) bool { return record.Unit(t.Unit) == nil }
	if i := slices.IndexFunc(r.result.Tests, lacksUnit); i >= 0 {
		record.Unfollowed = cmp.Or(record.Unfollowed, r.result.Tests[i].Runner, r.check.Command)
	}
	if r.direct || record.Unfollowed != "" {
		return
	}
	for _, s := range r.expand().steps {
		ran := func(in launch) bool { return in.tool == s.tool() }
		if !slices.ContainsFunc(r.started, ran) && !s.readsNothing() && !r.leftAllOf(s) {
			record.Unfollowed = strings.Join(s.argv, " ")
			return
		}
	}
}

// leftAllOf reports whether a step is a runner that may have given no results because all its units were left out.
func (r *run) leftAllOf(s step) bool { return s.tool() != "" && len(r.result.Left) > 0 }

// readsNothing reports whether no file of the project can change what a step does to the tests.
func (s step) readsNothing() bool {
	return hasWord([]string{"", ":", "true", "echo", "printf", "exit", "set", "unset", "export", "shift", "cd",
		"mkdir", "rm", "rimraf"}, programOf(s.argv))
}
