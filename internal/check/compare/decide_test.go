package compare_test

import (
	"testing"

	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/verdict"
)

// table_test.go explains the rows.

func TestEachTestIsComparedWithItself(t *testing.T) {
	play(t, []row{
		{name: "nothing fails", runs: runs{"now: A; B", "base: A; B"}},
		{name: "a regression", runs: runs{"now: A fails got 20; B", "base: A; B; in place", "now 2: A fails got 20; B"},
			want: "regressed A", says: "got 20"},
		{name: "a fix does not make up for a regression",
			runs: runs{"now: A fails; B", "base: A; B fails; in place", "now 2: A fails; B"},
			want: "regressed A, fixed B"},
		{name: "an old failure", runs: runs{"now: A fails; B", "base: A fails; B; in place"}, want: "preexisting A"},
		{name: "a new test passes", runs: runs{"now: A; B", "base: A"}, want: "added B"},
		{name: "a new test fails", runs: runs{"now: A; B fails", "base: A", "now 2: A; B fails"}, want: "failing B"},
		{name: "a test is skipped", runs: runs{"now: A; B skipped", "base: A; B"}, want: "skipped B"},
		{name: "a test is gone", runs: runs{"now: A", "base: A; B"}, want: "removed B"},
		{name: "a skipped test is gone", runs: runs{"now: A", "base: A; B skipped"}},
		{name: "a subtest speaks for its parent",
			runs: runs{"now: A fails; A/x fails", "base: A; A/x; in place", "now 2: A fails; A/x fails"},
			want: "regressed A/x"},
		{name: "one more failure inside a failing test",
			runs: runs{"now: A fails x & y", "base: A fails x; in place", "now 2: A fails x & y"},
			want: "regressed A", says: "in 2 places now, and in 1"},
		{name: "one failure less inside it", runs: runs{"now: A fails x", "base: A fails x & y; in place"},
			want: "preexisting A"},
		{name: "one more failure inside it, by chance",
			runs: runs{"now: A fails x & y", "base: A fails x; in place", "now 2: A fails x"}, want: "preexisting A"},
	})
}

func TestARunAsAWhole(t *testing.T) {
	play(t, []row{
		{name: "a build error is not repeated", runs: runs{"now: broken undefined: Tax", "base: A"},
			want: "broken", says: "undefined: Tax"},
		{name: "the changed code builds on neither side", runs: runs{"now: broken x", "base: broken x; in place"},
			want: "unrun (inherited)"},
		{name: "a hang is not repeated", runs: runs{"now: timed out", "base: A"}, want: "broken", says: "hangs"},
		{name: "both sides time out", runs: runs{"now: timed out", "base: timed out"}, want: "unrun"},
		{name: "the runner is missing", runs: runs{"now: not installed", "base: not installed; in place"},
			want: "unrun (inherited)", says: "go is not installed"},
		{name: "the run ends early with no failure",
			runs: runs{"now: A; cut short", "base: A; B", "now 2: A; cut short"}, want: "broken", says: "ended early"},
		{name: "a script fails now",
			runs: runs{"now: script; exit 1", "base: script; in place", "now 2: script; exit 1"}, want: "regressed"},
		{name: "a script fails on both sides", runs: runs{"now: script; exit 1", "base: script; exit 1; in place"},
			want: "unrun (inherited)"},
		{name: "a script is mended", runs: runs{"now: script", "base: script; exit 1"}, want: "fixed"},
		{name: "the command fails outside any test", runs: runs{"now: A; exit 1", "base: A", "now 2: A; exit 1"},
			want: "broken", says: "outside any test"},
		{name: "no test passes on either side",
			runs: runs{"now: A fails; B fails; C fails", "base: A fails; B fails; C fails; in place"},
			want: "preexisting A, preexisting B, preexisting C, unrun (inherited)"},
		{name: "there are no checks", given: func(e *compare.Evidence) { e.Now, e.Earlier = nil, nil },
			want: "unrun (inherited)", says: "No tests were found"},
		{name: "the base is the working tree", given: func(e *compare.Evidence) { e.Base = e.Current },
			runs: runs{"now: A fails; B"}, want: "preexisting A"},
		{name: "an unchanged tree keeps what planning found", want: "policy", given: func(e *compare.Evidence) {
			e.Unchanged, e.Findings = true, []verdict.Finding{{Kind: verdict.Policy}}
		}},
	})
}

func TestANewFailureIsRepeated(t *testing.T) {
	play(t, []row{
		{name: "it passes the second time", runs: runs{"now: A fails", "base: A; in place", "now 2: A"}, want: "flaky A",
			then: func(t *testing.T, d compare.Decision) {
				if len(d.Repeated) != 1 || !d.Repeated[0].Passes() {
					t.Errorf("the run to remember is not the merged one: %+v", d.Repeated)
				}
			}},
		{name: "a script passes the second time",
			runs: runs{"now: script; exit 1", "base: script; in place", "now 2: script"}, want: "flaky"},
		{name: "the code changes under the repeat", runs: runs{"now: A fails", "base: A; in place", "now 2: none"},
			want: "regressed A"},
		{name: "the repeat hangs", runs: runs{"now: A fails", "base: A; in place", "now 2: timed out"},
			want: "regressed A"},
		{name: "an unsteady suite gets more tries",
			runs: runs{"now: A fails; B fails", "base: A; B; in place", "now 2: A fails; B", "now 3: A; B"},
			want: "flaky A, flaky B"},
		{name: "but no more than four", want: "regressed A, flaky B", runs: runs{
			"now: A fails; B fails", "base: A; B; in place",
			"now 2: A fails; B", "now 3: A fails; B", "now 4: A fails; B", "now 5: A fails; B"}},
		{name: "the control is the repeat where the base ran in the copy",
			runs: runs{"now: A fails", "base: A", "control: A fails"}, want: "regressed A"},
		{name: "it passes in the control, and then in place",
			runs: runs{"now: A fails", "base: A", "control: A", "now 2: A"}, want: "flaky A"},
		{name: "it passes in any copy, and never in place", want: "unrun A", says: "behaves otherwise in a copy",
			runs: runs{"now: A fails", "base: A", "control: A",
				"now 2: A fails", "now 3: A fails", "now 4: A fails", "now 5: A fails"}},
	})
}

func TestOtherBases(t *testing.T) {
	// The person has written TestTax since the base, and the agent has changed their file.
	other := func(edits files, only ...string) func(*compare.Evidence) {
		return func(e *compare.Evidence) {
			e.Others = []compare.OtherBase{{Evidence: edits.evidence(), Files: only}}
		}
	}
	dropped := files{"shop_test.go": {taxTest, "package shop"}}
	play(t, []row{
		{name: "a regression that only an older base shows", given: other(nil), want: "regressed A", runs: runs{
			"now: A fails", "base: A fails; in place",
			"other now: A fails", "other base: A; in place", "other now 2: A fails"}},
		{name: "a finding of both is listed once", given: other(nil), want: "skipped B",
			runs: runs{"now: A; B skipped", "base: A; B", "other now: A; B skipped", "other base: A; B"}},
		{name: "what holds nothing open is left out", given: other(nil),
			runs: runs{"now: A; B", "base: A; B", "other now: A; B", "other base: A fails"}},
		{name: "a test of the person's is removed", given: other(dropped, "shop_test.go"), want: "removed TestTax",
			runs: runs{"now: A", "base: A", "other now: A", "other base: A; TestTax", "other old tests: A; TestTax"}},
		{name: "a test in another file is removed", given: other(dropped, "cart_test.go"),
			runs: runs{"now: A", "base: A", "other now: A", "other base: A; TestTax", "other old tests: A; TestTax"}},
	})
}
