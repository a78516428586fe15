package compare

import (
	"slices"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/list"
)

// A Promise is a test that must pass until the baseline moves, whatever the
// base says of it: one that an agent has mended, or was found to have left
// failing. Otherwise a mended test could be broken again, a new failing one be
// dropped, and a failure come back through a squashed merge as an old one.
type Promise struct {
	Check, Suite, Test, File string
	// Kind is what a failure of it is called: Regressed, or Failing for a new test.
	Kind verdict.Kind
}

const maxPromises = 2000

func (pr Promise) subject() verdict.Finding {
	return verdict.Finding{Check: pr.Check, Suite: pr.Suite, Test: pr.Test}
}

// withPromises returns the base's run with the promised tests counted as passed.
func (e *Evidence) withPromises(before, after *Run) *Run {
	due := map[testID]verdict.Kind{}
	var tests []report.Test
	for _, pr := range e.Promises {
		if pr.Check != after.Check.Name {
			continue
		}
		id := testID{pr.Suite, pr.Test}
		was, inBase := before.tests()[id]
		_, here := after.tests()[id]
		// After a switch to other work, a test that neither side has is no loss.
		stillOwed := here || pr.Kind == verdict.Failing && !e.Switched
		if inBase && was.Passed == 0 || !inBase && stillOwed {
			due[id] = pr.Kind
			tests = append(tests, report.Test{Suite: pr.Suite, Name: pr.Test, File: pr.File, Status: report.Passed})
		}
	}
	if len(due) == 0 {
		return before
	}
	others := list.Filter(before.Tests, func(test report.Test) bool { return due[idOf(&test)] == "" })
	held := before.withTests(append(others, tests...))
	held.promised = due
	if held.FailedOutsideTests() && !before.FailedOutsideTests() {
		held.Exit = 0 // the promised tests were its only failures
	}
	return held
}

// Renew returns the promises after a check with these runs and findings. It adds those that the findings make,
// and drops those on new tests that pass now, or that are gone with a person's consent or under another name.
func Renew(promises []Promise, runs []*Run, findings []verdict.Finding) []Promise {
	open := map[string]bool{}
	for _, f := range list.Filter(findings, verdict.Finding.Open) {
		open[f.Subject()] = true
	}
	promised := map[string]bool{}
	promises = list.Filter(promises, func(pr Promise) bool {
		f := pr.subject()
		i := slices.IndexFunc(runs, func(r *Run) bool { return r.Check.Name == pr.Check })
		judged := i >= 0 && !runs[i].misses(&report.Test{Suite: pr.Suite, File: pr.File})
		staysMended := judged && pr.Kind == verdict.Regressed && runs[i].Clears(f)
		promised[f.Subject()] = !judged || open[f.Subject()] || staysMended
		return promised[f.Subject()]
	})
	for _, f := range findings {
		kind := f.Kind
		if kind == verdict.Fixed {
			kind = verdict.Regressed
		}
		makesPromise := f.Test != "" && !f.OfGoal() && kind.Verdict() == verdict.Fail
		if makesPromise && !promised[f.Subject()] && len(promises) < maxPromises {
			promises = append(promises, Promise{f.Check, f.Suite, f.Test, f.File, kind})
			promised[f.Subject()] = true
		}
	}
	return promises
}
