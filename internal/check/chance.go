package check

import (
	"context"
	"slices"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/i18n"
)

// maxReruns limits how often a check runs again on one tree. Only a failure in a
// suite that has shown itself unsteady gets more than one rerun: a race that a
// busy machine loses half the time fails twice in a row too often to be blamed.
const maxReruns = 4

// unsteady is the set of suites in which a test has both passed and failed on one tree.
type unsteady map[string]bool

// note adds what two runs of one tree show; a run alone shows its flaky tests.
func (u unsteady) note(first, second *run) {
	for t := range first.each {
		again := second.tests()[idOf(t.Test)]
		if t.Flaky || t.Failed > again.Failed && again.Passed > t.Passed ||
			again.Failed > t.Failed && t.Passed > again.Passed {
			u[t.Suite] = true
		}
	}
}

// explains reports whether chance may be behind any of the findings.
func (u unsteady) explains(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Test != "" && u[f.Suite] })
}

// rerunFailures runs a check again, whole, if it failed in a new way, and keeps
// only what went wrong every time. It returns findings for the rest that name no test.
func (t *trial) rerunFailures(ctx context.Context) (flaky []Finding, err error) {
	first := compare(t.pairs, t.edits).findings
	for _, p := range filter(t.pairs, func(p *pair) bool { return p.onNow && !p.after.TimedOut }) {
		failures := filter(first, func(f Finding) bool { return f.Check == p.after.check.Name && f.Kind.Verdict() == Fail })
		// An error at a line of the source does not come by chance.
		if !slices.ContainsFunc(failures, func(f Finding) bool { return f.Kind != Broken || f.Line == 0 }) {
			continue
		}
		if err := t.rerun(ctx, p, failures); err != nil {
			return nil, err
		}
		for _, f := range failures {
			if f.Test == "" && p.reran && !p.after.shows(f) && len(p.after.Cut) == 0 {
				f.Kind, f.Message = Flaky, explain(i18n.T("It failed, and passed when the same command ran again."), f.Message)
				flaky = append(flaky, f)
			}
		}
	}
	return flaky, nil
}

// rerun merges further runs of the working tree into p.after.
func (t *trial) rerun(ctx context.Context, p *pair, failures []Finding) error {
	shaky := unsteady{}
	shaky.note(p.before, p.before)
	for range maxReruns {
		again, err := t.inPlace(ctx, p.after.check, i18n.T("again, in case it is flaky"))
		if err != nil {
			return err
		}
		// A rerun that saw other code says nothing about this tree.
		after, err := t.trees.Snapshot(ctx)
		if err != nil {
			return err
		}
		if inputs, err := t.changedInputs(ctx, after); err != nil || slices.ContainsFunc(inputs, isSource) {
			return err
		}
		shaky.note(p.after, again)
		p.after, p.reran = best(p.after, again), true
		if err := t.remember(t.current, p.after); err != nil {
			return err
		}
		if !shaky.explains(filter(failures, p.after.fails)) {
			break
		}
	}
	return nil
}

// confirm keeps the suspects from a run of old tests that fail each time it is repeated.
// A repeat that did not get as far as a test clears it of nothing.
func confirm(p *pair, old *run, suspects []Finding, repeat func() (*run, error)) ([]Finding, error) {
	shaky := unsteady{}
	shaky.note(p.before, p.before)
	shaky.note(p.after, p.after)
	for range maxReruns {
		again, err := repeat()
		if err != nil {
			return nil, err
		}
		shaky.note(old, again)
		suspects = filter(suspects, func(f Finding) bool {
			unreached := f.Test != "" && again.sign(f) == "absent" && again.misses(&report.Test{Suite: f.Suite, File: f.File})
			return f.Test == "" && f.Suite != "" || unreached || again.fails(f)
		})
		if !shaky.explains(suspects) {
			break
		}
	}
	return suspects, nil
}
