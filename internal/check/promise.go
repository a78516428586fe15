package check

import (
	"slices"
	"time"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// A promise is a test that must pass until the baseline moves, whatever the
// base says of it: one that an agent has mended, or was found to have left
// failing. Otherwise a mended test could be broken again, a new failing one be
// dropped, and a failure come back through a squashed merge as an old one.
type promise struct {
	Check, Suite, Test, File string
	// Kind is what a failure of it is called.
	Kind Kind
	// Tree and At are of the check that made it.
	Tree git.Tree  `json:",omitempty"`
	At   time.Time `json:",omitzero"`
}

const mostPromises = 2000

// holdToPromises has each base count the promised tests as passed.
func (t *trial) holdToPromises() {
	for _, p := range filter(t.pairs, func(p *pair) bool { return p.onNow }) {
		due := map[testID]Kind{}
		var tests []report.Test
		for _, pr := range t.promises {
			id := testID{pr.Suite, pr.Test}
			was, inBase := p.before.tests()[id]
			_, here := p.after.tests()[id]
			// After a switch to other work, a test that neither side has is no loss.
			if pr.Check == p.after.check.Name &&
				(inBase && was.Passed == 0 || !inBase && (here || pr.Kind == Failing && !t.switched)) {
				due[id], tests = pr.Kind, append(tests,
					report.Test{Suite: pr.Suite, Name: pr.Test, File: pr.File, Status: report.Passed})
			}
		}
		if len(due) > 0 {
			held := *p.before
			held.Tests = append(filter(held.Tests, func(test report.Test) bool { return due[idOf(&test)] == "" }), tests...)
			held.byID, held.promised = nil, due
			p.before = &held
		}
	}
}

// wordPromises keeps findings from saying that the base had what it did not.
func (t *trial) wordPromises(findings []Finding) {
	for i, f := range findings {
		p := t.pairOf(f.Check)
		if p == nil || p.before.promised[f.id()] != Failing {
			continue
		}
		switch f.Kind {
		case Regressed:
			findings[i].Kind = Failing
		case Skipped, Removed:
			findings[i].Message = i18n.F("This new test failed at an earlier check, and is %s now.", f.Kind.Word())
		}
	}
}

// renew adds the promises that findings make, and drops those on new tests that
// pass now, or that are gone with a person's consent or under another name.
func (t *trial) renew(promises []promise, result *Result) []promise {
	findings, open := result.Findings, map[string]bool{}
	for _, f := range filter(findings, Finding.Open) {
		open[f.subject()] = true
	}
	promises = slices.DeleteFunc(promises, func(pr promise) bool {
		f, p := Finding{Check: pr.Check, Suite: pr.Suite, Test: pr.Test}, t.pairOf(pr.Check)
		judged := p != nil && !p.after.misses(&report.Test{Suite: pr.Suite, File: pr.File})
		return judged && !open[f.subject()] &&
			(pr.Kind == Failing || p.after.sign(f) != "passed" && (len(t.shelf.out) == 0 || !p.after.fails(f)))
	})
	for _, f := range findings {
		kind := f.Kind
		if kind == Fixed {
			kind = Regressed
		}
		if f.Test != "" && !f.OfGoal() && kind.Verdict() == Fail && len(promises) < mostPromises &&
			!slices.ContainsFunc(promises, func(pr promise) bool {
				return pr.Test == f.Test && pr.Suite == f.Suite && pr.Check == f.Check
			}) {
			promises = append(promises, promise{f.Check, f.Suite, f.Test, f.File, kind, result.Tree, result.At})
		}
	}
	return promises
}
