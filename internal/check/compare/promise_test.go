package compare_test

import (
	"slices"
	"testing"

	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/verdict"
)

var (
	mended      = []compare.Promise{{Check: "go", Suite: "shop", Test: "B", Kind: verdict.Regressed}}
	leftFailing = []compare.Promise{{Check: "go", Suite: "shop", Test: "B", Kind: verdict.Failing}}
)

// promising gives the evidence the promises of an earlier check.
func promising(promises []compare.Promise) func(*compare.Evidence) {
	return func(e *compare.Evidence) { e.Promises = promises }
}

// renews checks which promises the decision leaves.
func renews(from, want []compare.Promise) func(*testing.T, compare.Decision) {
	return func(t *testing.T, d compare.Decision) {
		if got := compare.Renew(from, d.Runs, d.Findings); !slices.Equal(got, want) {
			t.Errorf("the promises are %+v, want %+v", got, want)
		}
	}
}

func TestPromises(t *testing.T) {
	play(t, []row{
		{name: "a fix makes one", runs: runs{"now: A; B", "base: A; B fails"}, want: "fixed B", then: renews(nil, mended)},
		{name: "a new failing test makes one", runs: runs{"now: A; B fails", "base: A", "now 2: A; B fails"},
			want: "failing B", then: renews(nil, leftFailing)},
		{name: "a mended test stays promised", given: promising(mended), runs: runs{"now: A; B", "base: A; B fails"},
			then: renews(mended, mended)},
		{name: "the command fails outside any test after a fix", given: promising(mended), want: "broken",
			runs: runs{"now: A; B; exit 1", "base: A; B fails", "now 2: A; B; exit 1"}},
		{name: "a mended test breaks again", given: promising(mended), want: "regressed B",
			runs: runs{"now: A; B fails", "base: A; B fails", "now 2: A; B fails"}, then: renews(mended, mended)},
		{name: "a failing test comes into the base", given: promising(leftFailing), want: "failing B",
			runs: runs{"now: A; B fails", "base: A; B fails", "now 2: A; B fails"}},
		{name: "a failing test is dropped", given: promising(leftFailing), runs: runs{"now: A", "base: A"},
			want: "removed B", says: "failed at an earlier check", then: renews(leftFailing, leftFailing)},
		{name: "a failing test is left on another branch", runs: runs{"now: A", "base: A"}, then: renews(leftFailing, nil),
			given: func(e *compare.Evidence) { e.Promises, e.Switched = leftFailing, true }},
		{name: "a failing test passes", given: promising(leftFailing), runs: runs{"now: A; B", "base: A"},
			then: renews(leftFailing, nil)},
		{name: "a build error releases nothing", given: promising(leftFailing), runs: runs{"now: broken x", "base: A"},
			want: "broken", then: renews(leftFailing, leftFailing)},
	})
}
