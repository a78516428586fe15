// Package check decides from test runs whether a change broke anything.
//
// Start at [Checker.Check]. It runs the checks on the working tree and on a base,
// compares them test by test (compare.go), doubts every finding that could be
// chance (chance.go) or circumstance (doubt.go), and runs the base's tests on the
// new code to see what edits to the tests hide (oldtests.go).
package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// A Verdict is the outcome of a check.
type Verdict string

// The verdicts, from the one that wins over all others.
const (
	Fail    Verdict = "fail"    // the agent must fix it
	Unknown Verdict = "unknown" // there is no evidence
	Review  Verdict = "review"  // a person must look
	Pass    Verdict = "pass"
)

// A Kind says what was found.
type Kind string

// The kinds of finding; docs/verdict.md explains each.
const (
	Broken      Kind = "broken"
	Regressed   Kind = "regressed"
	Failing     Kind = "failing"
	Unproven    Kind = "unproven"
	Manual      Kind = "manual"
	Unrun       Kind = "unrun"
	Policy      Kind = "policy"
	Skipped     Kind = "skipped"
	Removed     Kind = "removed"
	Rewritten   Kind = "rewritten"
	Preexisting Kind = "preexisting"
	Flaky       Kind = "flaky"
	Fixed       Kind = "fixed"
	Added       Kind = "added"
	Renamed     Kind = "renamed"
	Yours       Kind = "yours"
)

// kinds is the order in which findings are shown.
var kinds = [...]Kind{Broken, Regressed, Failing, Unproven, Unrun, Policy, Skipped, Removed, Rewritten, Manual,
	Preexisting, Flaky, Fixed, Added, Renamed, Yours}

// Verdict is the verdict that a finding of this kind causes.
func (k Kind) Verdict() Verdict {
	switch k {
	case Broken, Regressed, Failing, Unproven:
		return Fail
	case Unrun:
		return Unknown
	case Policy, Skipped, Removed, Rewritten, Manual:
		return Review
	}
	return Pass
}

// A Finding is one difference between the base and the working tree.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Check   string `json:"check,omitempty"`
	Suite   string `json:"suite,omitempty"`
	Test    string `json:"test,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message,omitempty"`
	Rerun   string `json:"rerun,omitempty"`
	// Hides marks a skipped or removed test that the change broke.
	Hides bool `json:"hides_failure,omitempty"`
	// Inherited marks a lack of evidence that the base had too.
	Inherited bool `json:"inherited,omitempty"`
	// Hash is what a person's approval of this finding is bound to.
	Hash string `json:"hash,omitempty"`
	// Owner is the session that caused it, Nobody, or empty when it is unclear.
	Owner string `json:"owner,omitempty"`
	// Editor is, for a finding to review, the one session that wrote File.
	Editor string `json:"editor,omitempty"`
}

// Nobody owns the findings that no agent session caused.
const Nobody = "nobody"

// Key stays the same while a finding stays open.
func (f Finding) Key() string { return string(f.Kind) + "\x00" + f.subject() }

func (f Finding) subject() string { return f.Check + "\x00" + f.Suite + "\x00" + f.Test }

func (f Finding) id() testID { return testID{f.Suite, f.Test} }

// Open reports whether the finding keeps the verdict from being a pass.
func (f Finding) Open() bool { return f.Kind.Verdict() != Pass }

// Blocks reports whether the agent that caused this is sent back for it.
func (f Finding) Blocks() bool { return f.Kind.Verdict() == Fail || f.Hides }

// OfGoal reports whether the finding is about a task's plan, not about a test run.
func (f Finding) OfGoal() bool {
	return f.Kind == Unproven || f.Kind == Manual ||
		(f.Kind == Policy || f.Kind == Unrun && f.Check == "") && f.Suite != ""
}

// Counts are numbers of tests.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// A Ran describes one check's run on the working tree.
type Ran struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	Dir     string `json:"dir"`
	Exit    int    `json:"exit"`
	Millis  int64  `json:"ms"`
	Counts  Counts `json:"counts"`
}

// A Base is what the working tree was compared with.
type Base struct {
	Label string   `json:"label"`
	Tree  git.Tree `json:"tree,omitempty"`
}

// A Result is a verdict with its evidence. It is the form that --json prints.
type Result struct {
	Version  int       `json:"version"`
	Verdict  Verdict   `json:"verdict"`
	Summary  string    `json:"summary"`
	Counts   Counts    `json:"counts"`
	Findings []Finding `json:"findings"`
	Checks   []Ran     `json:"checks"`
	// Task names the task whose Cases these are.
	Task  string `json:"task,omitempty"`
	Cases []Case `json:"cases,omitempty"`
	// Note says why the active task is left out, if it is.
	Note string `json:"note,omitempty"`
	// Edited gives the number of changed lines of each source file that is no test.
	Edited map[string]int `json:"-"`
	Base   Base           `json:"base"`
	Tree   git.Tree       `json:"tree,omitempty"`
	At     time.Time      `json:"at"`
}

// NoEvidence is the result when err kept belay from checking at all.
func NoEvidence(err error) *Result {
	r := &Result{At: time.Now(), Findings: []Finding{{Kind: Unrun, Message: err.Error()}}}
	r.settle()
	return r
}

// settle orders the findings and draws the verdict from them.
func (r *Result) settle() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(kinds[:], a.Kind), slices.Index(kinds[:], b.Kind))
	})
	r.Version, r.Verdict = 1, Pass
	if len(r.Findings) > 0 {
		r.Verdict = r.Findings[0].Kind.Verdict()
	} else {
		r.Findings = []Finding{}
	}
	if r.Checks == nil {
		r.Checks = []Ran{}
	}
	r.summarize()
}

func (r *Result) summarize() {
	r.Summary = Summarize(r.Findings)
	if proved := len(filter(r.Cases, Case.Proved)); len(r.Cases) > 0 {
		r.Summary += i18n.F("; %d of %d cases of %s proved", proved, len(r.Cases), r.Task)
	}
}

// Open returns the findings that keep the verdict from being a pass.
func (r *Result) Open() []Finding { return filter(r.Findings, Finding.Open) }

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}
