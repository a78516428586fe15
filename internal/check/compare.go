package check

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// A placed test is a test with the run that reported it.
type placed struct {
	tally
	in *run
}

func (p placed) finding(kind Kind, sentence string) Finding {
	f := Finding{Kind: kind, Check: p.in.check.Name, Suite: p.Suite, Test: p.Name, File: p.File, Line: p.Line}
	if kind != Added && kind != Renamed && kind != Fixed && kind != Removed {
		said := p.Message
		if said == string(runner.CutShort) { // runs are kept and compared in English
			said = runner.CutShort.String()
		}
		f.Message, f.Rerun = explain(sentence, said), runner.Rerun(p.in.check, *p.Test)
	} else {
		f.Message = sentence
	}
	return f
}

// A comparison gathers the findings of two sides.
type comparison struct {
	edits    *edits
	findings []Finding
	// Tests that only one side has, though the other side's run was whole.
	gone, fresh []placed
	// heirs maps a test of the base to the test that it became.
	heirs map[testID]placed
}

func (c *comparison) add(f Finding) { c.findings = append(c.findings, f) }

// compare looks at runs only; it starts none.
func compare(pairs []*pair, edits *edits) *comparison {
	c := &comparison{edits: edits, heirs: map[testID]placed{}}
	for _, p := range pairs {
		if c.wholeRuns(p) {
			c.breaks(p)
			c.tests(p)
		}
	}
	c.pairUp()
	return c
}

func rerunCheck(check runner.Check) string {
	if check.Dir == "." {
		return check.Command
	}
	return "cd " + text.ShellQuote(check.Dir) + " && " + check.Command
}

func checkFinding(kind Kind, r *run, message string) Finding {
	return Finding{Kind: kind, Check: r.check.Name, Message: strings.TrimSpace(text.Plain(message)),
		Rerun: rerunCheck(r.check)}
}

// wholeRuns compares what is known of each run as a whole, and reports whether
// there are tests to compare.
func (c *comparison) wholeRuns(p *pair) bool {
	before, after := p.before, p.after
	command, output := "`"+after.check.Command+"`", text.Tail(after.Output, 12)
	baseWorked := p.onBase && before.blind() == "" && !before.red()
	switch {
	case after.TimedOut && baseWorked && before.Took < after.check.Timeout/3:
		c.add(checkFinding(Broken, after, i18n.F("%s hangs: it was stopped after %s, and the base took %.1fs.\n%s",
			command, after.check.Timeout, before.Took.Seconds(), output)))
		return false
	case after.blind() != "" && !after.TimedOut && baseWorked && (before.plain() || len(before.Tests) > 0) &&
		(before.InCopy && !before.cached || after.Unrunnable == ""):
		c.add(checkFinding(Broken, after,
			i18n.F("%s works on the base, and gives no results now. %s", command, after.blind())))
		return false
	case after.blind() != "":
		f := checkFinding(Unrun, after, i18n.F("%s gave no evidence. %s", command, after.blind()))
		f.Inherited = !baseWorked && !after.TimedOut
		c.add(f)
		return false
	case after.red() && baseWorked && before.Exit == 0 && after.plain() && before.plain():
		c.add(checkFinding(Regressed, after,
			i18n.F("%s passes on the base, and exits with %d now.\n%s", command, after.Exit, output)))
	case after.red() && baseWorked && (before.Exit == 0 || !after.Reported):
		c.add(checkFinding(Broken, after, i18n.F("%s exits with %d now, outside any test.\n%s", command, after.Exit, output)))
	case after.red() && !p.onBase:
		c.add(checkFinding(Failing, after, i18n.F("%s is new, and exits with %d.\n%s", command, after.Exit, output)))
	case after.red():
		f := checkFinding(Unrun, after,
			i18n.F("%s fails on the base too, with no test to name, so a new failure would not show.\n%s", command, output))
		f.Inherited = true
		c.add(f)
	case p.onNow && before.red() && after.Exit == 0:
		c.add(Finding{Kind: Fixed, Check: after.check.Name})
	case p.onNow && before.blind() != "" && after.counts().Skipped > 0:
		c.add(checkFinding(Unrun, after,
			i18n.F("Some tests are skipped, and the base cannot run to show whether they were before. %s", before.blind())))
	case !p.onNow && before.plain():
		c.add(Finding{Kind: Removed, Check: before.check.Name,
			Message: i18n.F("The base has the check `%s`, and the working tree does not.", before.check.Command)})
	}
	return after.Reported || len(after.Broken) > 0 || !after.red()
}

// breaks compares build and load errors, and runs that ended early on both sides.
func (c *comparison) breaks(p *pair) {
	for _, b := range p.after.Broken {
		f := checkFinding(Broken, p.after, explain("", b.Message))
		f.Suite, f.File, f.Line = b.Suite, b.File, b.Line
		old, wasBroken := p.before.breakIn(b.Suite)
		switch {
		case !wasBroken && (p.before.blind() == "" && len(p.before.Broken) == 0 || len(p.before.Tests) > 0 ||
			c.edits.byPath[b.File] != nil):
		case wasBroken && !c.edits.touch(b.File, b.Suite) && old.File == b.File:
			f.Kind = Preexisting
		default:
			f.Kind, f.Inherited = Unrun, true
			f.Message = explain(i18n.F("%s does not build or load, here or on the base, so its tests say nothing about "+
				"this change.", f.Name()), b.Message)
		}
		c.add(f)
	}
	for _, suite := range p.after.Cut {
		if _, broken := p.after.breakIn(suite); !broken && slices.Contains(p.before.Cut, suite) {
			f := checkFinding(Unrun, p.after, "")
			f.Suite, f.Inherited = suite, true
			f.Message = i18n.F("The run of %s ends early, here and on the base, so its later tests never run. "+
				"Mend or skip the test that stops it.", f.Name())
			c.add(f)
		}
	}
}

func (c *comparison) tests(p *pair) {
	for t := range p.after.each {
		now := placed{t, p.after}
		if old, ok := p.before.tests()[idOf(t.Test)]; ok {
			c.transition(placed{old, p.before}, now)
		} else if !p.before.misses(t.Test) || c.edits.introduce(t.Test) {
			c.fresh = append(c.fresh, now)
		} else if t.Failed > 0 {
			why := i18n.F("%s fails, and did not run on the base, so belay cannot tell who broke it.", t.Name)
			if cause := p.before.whyMissing(t.Suite); cause != "" {
				why += "\n" + i18n.F("On the base: %s\nNow:", cause)
			}
			c.add(now.finding(Unrun, why))
		}
	}
	hidden := map[string]int{}
	var suites []string
	for t := range p.before.each {
		if _, ok := p.after.tests()[idOf(t.Test)]; ok || p.after.brokenAt(t.Test) {
			continue
		}
		if !p.after.cutAt(t.Test) {
			c.gone = append(c.gone, placed{t, p.before})
		} else if hidden[t.Suite]++; hidden[t.Suite] == 1 {
			suites = append(suites, t.Suite)
		}
	}
	for _, suite := range suites {
		// With no failure to account for it, an early end is itself the fault.
		kind := Unrun
		if p.after.counts().Failed == 0 {
			kind = Broken
		}
		f := checkFinding(kind, p.after,
			i18n.F("The run ended early, before %s of %s that ran on the base.", i18n.Count(hidden[suite], "%d test"), suite))
		f.Suite = suite
		c.add(f)
	}
}

// transition compares one test's two sides.
func (c *comparison) transition(old, now placed) {
	switch {
	case now.Failed > old.Failed && now.Passed < old.Passed:
		c.add(now.finding(Regressed, ""))
	case now.Failed > old.Failed:
		c.add(now.finding(Failing, ""))
	case now.Skipped > old.Skipped && now.Passed+now.Failed < old.Passed+old.Failed:
		c.add(now.finding(Skipped, i18n.T("It ran on the base, and is skipped now.")))
	case now.total() < old.total() && now.Passed < old.Passed && len(c.edits.tests) > 0:
		c.add(now.finding(Removed,
			i18n.F("The base has %s of this name, and the working tree %d.", i18n.Count(old.total(), "%d test"), now.total())))
	case now.Failed > 0:
		c.add(now.finding(Preexisting, ""))
	case now.Flaky:
		c.add(now.finding(Flaky, i18n.T("It failed, and passed when the same command ran again.")))
	case old.Failed > 0:
		c.add(now.finding(Fixed, ""))
	}
}

// arrive reports a test that the base does not have.
func (c *comparison) arrive(now placed) {
	switch {
	case now.Failed > 0:
		c.add(now.finding(Failing, ""))
	case now.Flaky:
		c.add(now.finding(Flaky, i18n.T("It failed, and passed when the same command ran again.")))
	default:
		c.add(now.finding(Added, ""))
	}
}

// withoutParents drops a finding on a Go test when one of its subtests has a
// finding of the same kind, which says the same more exactly.
func withoutParents(findings []Finding) []Finding {
	parents := map[string]bool{}
	for _, f := range findings {
		if f.Kind == Added || strings.Contains(f.Test, " ") {
			continue
		}
		for i := strings.LastIndex(f.Test, "/"); i > 0; i = strings.LastIndex(f.Test, "/") {
			f.Test = f.Test[:i]
			parents[f.Key()] = true
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return parents[f.Key()] })
}

// introduce reports whether the change wrote test.
func (all *edits) introduce(test *report.Test) bool {
	return all.body(test, newSide).found() && !all.body(test, oldSide).found()
}
