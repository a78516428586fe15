package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/check/verdict"
)

func randomRun(random *rand.Rand) *Run {
	r := &Run{}
	r.Reported = true
	for i := range 8 {
		if random.IntN(4) > 0 {
			status := []report.Status{report.Passed, report.Passed, report.Failed, report.Skipped}[random.IntN(4)]
			r.Tests = append(r.Tests, report.Test{Suite: fmt.Sprint("suite", i%2), Name: fmt.Sprint("test", i), Status: status})
		}
	}
	return r
}

func verdictOf(before, after *Run) verdict.Verdict {
	result := verdict.Result{Findings: compare([]*pair{{before: before, after: after, onBase: true, onNow: true}},
		&Edits{}).findings}
	result.Settle()
	return result.Verdict
}

func TestComparisonsOfRandomRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		before, after := randomRun(random), randomRun(random)
		if got := verdictOf(before, before); got != verdict.Pass {
			t.Fatalf("a run compared with itself gives %s: %+v", got, before.Tests)
		}
		newFailure := slices.ContainsFunc(after.Tests, func(test report.Test) bool {
			return test.Status == report.Failed && before.tests()[idOf(&test)].Failed == 0
		})
		ran := func(r *Run) int { return r.Counts().Passed + r.Counts().Failed }
		got := verdictOf(before, after)
		if newFailure != (got == verdict.Fail) || got == verdict.Pass && ran(after) < ran(before) {
			t.Fatalf("%s for\n%+v\n%+v", got, before.Tests, after.Tests)
		}
		for _, f := range compare([]*pair{{before: before, after: best(after, after), onBase: true, onNow: true}},
			&Edits{}).findings {
			if f.Kind == verdict.Flaky {
				t.Fatalf("%s is flaky in two equal runs", f.Test)
			}
		}
	}
}

func FuzzSourceLines(f *testing.F) {
	f.Add("import (\n\t\"a/b\"\n)\nfunc TestA(t *testing.T) { it('x\\'', `y`) }\n")
	f.Fuzz(func(t *testing.T, source string) {
		lines := strings.Split(source, "\n")
		for _, line := range lines {
			if got := strings.Join(renamePieces(line), ""); got != line {
				t.Errorf("the pieces of %q join to %q", line, got)
			}
		}
		definitions(lines)
		substance(lines, "")
		if n := headerLength(lines); n > len(lines) {
			t.Errorf("a header of %d lines in %d", n, len(lines))
		}
	})
}
