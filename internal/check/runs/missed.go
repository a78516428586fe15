package runs

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/platform/store"
)

// A whole run is the test of the footprints. A unit whose failure they have missed always runs from then on.

// missedFile holds those units, by check.
const missedFile = "always-run.json"

// Overlooked lists the tests that fail in a whole run of the working tree, and would have been
// carried over as passed. It must be called before that run is remembered.
func (m Maker) Overlooked(ctx context.Context, ran *compare.Run) (tests []report.Test, err error) {
	failures := failuresIn(ran)
	if len(failures) == 0 {
		return nil, nil
	}
	from, _, err := m.bestSource(ctx, target{tree: ran.Tree, check: ran.Check, inPlace: true})
	if from == nil {
		return nil, err
	}
	return list.Filter(from.Tests, func(test report.Test) bool {
		_, fails := failures[subject{test.Suite, test.Name}]
		notRunOnThisTree := from.Tree != ran.Tree || test.Carried != 0
		return fails && test.Status == report.Passed && notRunOnThisTree && from.choice.Why(test.Unit) == ""
	}), nil
}

// AlwaysRun keeps some tests of a check from being carried over again.
func (m Maker) AlwaysRun(check string, tests []report.Test) error {
	missed, err := m.missed()
	if err != nil {
		return err
	}
	for _, test := range tests {
		missed[check] = append(missed[check], test.Unit)
	}
	slices.Sort(missed[check])
	missed[check] = slices.Compact(missed[check])
	data, err := json.Marshal(missed)
	if err != nil {
		return err
	}
	return store.WriteFile(m.Project.Path(missedFile), data, 0o600)
}

func (m Maker) missed() (map[string][]string, error) {
	missed := map[string][]string{}
	data, err := os.ReadFile(m.Project.Path(missedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return missed, nil
	} else if err != nil {
		return nil, err
	}
	return missed, json.Unmarshal(data, &missed)
}

// missedBefore gives the units of a check that always run, with the reason.
func (m Maker) missedBefore(check runner.Check) (map[string]string, error) {
	missed, err := m.missed()
	again := map[string]string{}
	for _, unit := range missed[check.Name] {
		again[unit] = i18n.T("its footprint has missed a failure before")
	}
	return again, err
}
