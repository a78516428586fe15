package compare

import (
	"slices"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/list"
)

// maxRepeats limits how often a check runs again on one tree. Only a failure in a
// suite that has shown itself unsteady gets more than one repeat: a race that a
// busy machine loses half the time fails twice in a row too often to be blamed.
const maxRepeats = 4

// unsteady is the set of suites in which a test has both passed and failed on one tree.
type unsteady map[string]bool

// unsteadyIn starts the set with the flaky tests of some runs.
func unsteadyIn(runs ...*Run) unsteady {
	u := unsteady{}
	for _, ran := range runs {
		u.note(ran, ran)
	}
	return u
}

// note adds what two runs of one tree show.
func (u unsteady) note(first, second *Run) {
	improved := func(from, to tally) bool { return from.Failed > to.Failed && to.Passed > from.Passed }
	for t := range first.each {
		again := second.tests()[idOf(t.Test)]
		if t.Flaky || improved(t, again) || improved(again, t) {
			u[t.Suite] = true
		}
	}
}

// explains reports whether chance may be behind any of the findings.
func (u unsteady) explains(findings []verdict.Finding) bool {
	return slices.ContainsFunc(findings, func(f verdict.Finding) bool { return f.Test != "" && u[f.Suite] })
}

// repeatFailures has each check that failed in a new way run again, whole, and keeps in its
// pair only what went wrong every time. It returns findings for the rest that name no test.
func (j judge) repeatFailures() (flaky []verdict.Finding, repeated []*Run, err error) {
	if !slices.ContainsFunc(j.workingRuns(), func(r *Run) bool { return !r.Passes() || len(r.Cut) > 0 }) {
		return nil, nil, nil
	}
	first := compare(j.pairs, j.Edits).findings
	// An error at a line of the source does not come by chance.
	mayBeChance := func(f verdict.Finding) bool { return f.Kind != verdict.Broken || f.Line == 0 }
	for _, p := range j.presentPairs() {
		failures := list.Filter(first, func(f verdict.Finding) bool {
			return f.Check == p.check().Name && f.Kind.Verdict() == verdict.Fail
		})
		if p.after.TimedOut || p.after.Selected || !slices.ContainsFunc(failures, mayBeChance) {
			continue
		}
		merged, err := j.repeat(p, failures)
		if err != nil {
			return nil, nil, err
		} else if merged == p.after {
			continue
		}
		p.after, repeated = merged, append(repeated, merged)
		for _, f := range failures {
			if f.Test == "" && !merged.fails(f) && len(merged.Cut) == 0 {
				f.Kind, f.Message = verdict.Flaky, Explain(passedOnRepeat.String(), f.Message)
				flaky = append(flaky, f)
			}
		}
	}
	return flaky, repeated, nil
}

// repeat merges further runs of the working tree into its first.
func (j judge) repeat(p *pair, failures []verdict.Finding) (*Run, error) {
	shaky := unsteadyIn(p.before, p.after)
	// What passed on the base in the copy is first tried there. One run then shows both
	// that the failure is no chance, and that it is not the copy which made the base pass.
	if !slices.ContainsFunc(failures, func(f verdict.Finding) bool { return !p.passedOnlyInCopy(f) }) {
		control, err := j.control(p)
		if err != nil {
			return nil, err
		}
		shaky.note(p.after, control)
		if len(list.Filter(failures, control.fails)) == len(failures) && !shaky.explains(failures) {
			return p.after, nil
		}
	}
	merged := p.after
	for try := 1; try <= maxRepeats; try++ {
		again, err := j.run(p.check(), WorkingTree, try, Recipe{Onto: j.Current})
		if again == nil { // it is still to be made, or the code changed under it
			return merged, err
		}
		shaky.note(merged, again)
		merged = best(merged, again)
		if !shaky.explains(list.Filter(failures, merged.fails)) {
			break
		}
	}
	return merged, nil
}

// passedOnlyInCopy reports whether f is a regression whose one known pass was in the copy.
func (p *pair) passedOnlyInCopy(f verdict.Finding) bool {
	return f.Kind == verdict.Regressed && p.before.inCopy(f) && p.before.promised[subjectID(f)] == "" && p.before.Clears(f)
}

// mayDifferInCopy reports whether the base may have been spared a failure only because it ran in a copy.
func (p *pair) mayDifferInCopy(f verdict.Finding) bool {
	skippedInCopy := f.Kind == verdict.Failing && p.before.inCopy(f) && p.before.outcome(f).state == skipped
	return skippedInCopy || p.passedOnlyInCopy(f)
}

// confirm keeps the suspects from a run of old tests that fail each time it is repeated.
// A repeat that did not get as far as a test does not clear it.
func confirm(
	p *pair, old *Run, suspects []verdict.Finding, repeat func(try int) (*Run, error),
) ([]verdict.Finding, error) {
	shaky := unsteadyIn(p.before, p.after)
	for try := 1; try <= maxRepeats; try++ {
		again, err := repeat(try)
		if err != nil {
			return nil, err
		}
		shaky.note(old, again)
		suspects = list.Filter(suspects, func(f verdict.Finding) bool {
			buildError := f.Test == "" && f.Suite != ""
			unreached := again.outcome(f).state == absent && again.misses(&report.Test{Suite: f.Suite, File: f.File})
			return buildError || unreached || again.fails(f)
		})
		if !shaky.explains(suspects) {
			break
		}
	}
	return suspects, nil
}

// best merges two runs of the same command on the same tree. What went wrong only once counts as flaky.
func best(first, second *Run) *Run {
	if second.noResults() {
		return first
	}
	if first.noResults() {
		return second
	}
	tests := slices.Clone(first.Tests)
	for i := range tests {
		test, again := &tests[i], second.tests()[idOf(&tests[i])]
		switch {
		case test.Status != report.Failed:
		case again.Failed > 0:
			test.Faults = min(test.Faults, again.Faults)
		case again.Passed > 0:
			test.Status, test.Flaky = report.Passed, true
		}
	}
	for i := range second.Tests {
		if test := &second.Tests[i]; first.tests()[idOf(test)].Test == nil && first.misses(test) {
			tests = append(tests, *test)
		}
	}
	merged := second.withTests(tests)
	merged.Broken = list.Filter(first.Broken, func(b report.Break) bool {
		_, again := second.breakIn(b.Suite)
		return again
	})
	merged.Cut = list.Among(first.Cut, second.Cut)
	// The exit code may be owed to a failure that only the second run had.
	if merged.FailedOutsideTests() && !second.FailedOutsideTests() {
		merged.Exit = 0
	}
	if first.FailedOutsideTests() && second.Exit != 0 {
		merged.Exit = first.Exit
	}
	return merged
}
