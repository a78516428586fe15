package compare

import (
	"strings"
	"testing"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/check/verdict"
)

func runWith(status report.Status) *Run {
	r := &Run{}
	r.Reported, r.Tests = true, []report.Test{{Suite: "shop", Name: "TestTax", Status: status}}
	return r
}

func brokenRun(line int) *Run {
	r := &Run{}
	r.Exit, r.Reported, r.Broken = 1, true, []report.Break{{Suite: "shop", Line: line, Message: "read-only file system"}}
	return r
}

func TestOnlyARepeatThatRanClearsAnOldTest(t *testing.T) {
	timedOut := &Run{}
	timedOut.TimedOut = true
	for name, c := range map[string]struct {
		again *Run
		kept  int
	}{"passes": {runWith(report.Passed), 0}, "fails": {runWith(report.Failed), 1}, "breaks": {brokenRun(0), 1},
		"hangs": {timedOut, 1}} {
		p := &pair{before: runWith(report.Passed), after: runWith(report.Passed)}
		kept, err := confirm(p, runWith(report.Failed),
			[]verdict.Finding{{Kind: verdict.Rewritten, Suite: "shop", Test: "TestTax"}},
			func(int) (*Run, error) { return c.again, nil })
		if err != nil || len(kept) != c.kept {
			t.Errorf("a repeat that %s leaves %d findings (%v), want %d", name, len(kept), err, c.kept)
		}
	}
}

func TestABaseThatNeverStarted(t *testing.T) {
	if brokenRun(0).WorthRemembering() || !brokenRun(12).WorthRemembering() || !runWith(report.Failed).WorthRemembering() {
		t.Error("only a run that breaks at no line of the source is to be tried again")
	}
	c := &comparison{edits: &Edits{}}
	c.presentTests(&pair{before: brokenRun(0), after: runWith(report.Failed)})
	if len(c.findings) != 1 || !strings.Contains(c.findings[0].Message, "On the base: read-only file system") {
		t.Fatalf("the cause is not given: %+v", c.findings)
	}
	if said := verdict.Brief([]verdict.Finding{c.findings[0], c.findings[0], c.findings[0]}); strings.Count(said,
		"cannot tell") != 1 || !strings.HasSuffix(said, "2 more") {
		t.Errorf("the notice repeats itself: %s", said)
	}
}
