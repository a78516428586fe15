package check

import (
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

type testID struct{ suite, name string }

// A tally is every record of one test. Names can repeat, so it keeps counts
// beside the worst record.
type tally struct {
	*report.Test
	Counts
}

func (t tally) total() int { return t.Passed + t.Failed + t.Skipped }

// A run is one check's result on one tree.
type run struct {
	runner.Result
	InCopy bool
	At     time.Time
	EnvKey string

	check  runner.Check
	cached bool
	// promised holds the tests of a base that count as passed because of a promise.
	promised map[testID]Kind
	byID     map[testID]tally
}

func idOf(t *report.Test) testID { return testID{t.Suite, t.Name} }

func (r *run) tests() map[testID]tally {
	if r.byID != nil {
		return r.byID
	}
	r.byID = make(map[testID]tally, len(r.Tests))
	for i := range r.Tests {
		test := &r.Tests[i]
		t := r.byID[idOf(test)]
		if t.Test == nil || t.Failed == 0 && test.Status != report.Passed {
			t.Test = test
		}
		t.add(test.Status)
		r.byID[idOf(test)] = t
	}
	return r.byID
}

// each yields every distinct test once, in the order of the report.
func (r *run) each(yield func(tally) bool) {
	for i := range r.Tests {
		if t := r.tests()[idOf(&r.Tests[i])]; t.Test == &r.Tests[i] && !yield(t) {
			return
		}
	}
}

func (c *Counts) add(status report.Status) {
	switch status {
	case report.Passed:
		c.Passed++
	case report.Failed:
		c.Failed++
	case report.Skipped:
		c.Skipped++
	}
}

func (r *run) counts() (c Counts) {
	for i := range r.Tests {
		c.add(r.Tests[i].Status)
	}
	return c
}

func (r *run) summary() Ran {
	return Ran{r.check.Name, r.check.Command, r.check.Dir, r.Exit, r.Took.Milliseconds(), r.counts()}
}

// plain reports whether the exit code is all that this check has to say.
func (r *run) plain() bool { return !r.Reported && !r.Expected && r.Unreadable == "" }

// blind says why the run as a whole is no evidence, or nothing if it is some.
func (r *run) blind() string {
	switch {
	case r.Unrunnable != "":
		return r.Unrunnable
	case r.TimedOut:
		return i18n.F("It did not finish in %s. If it needs longer, raise the limit: belay config timeout 30m",
			r.check.Timeout.String())
	case r.Unreadable != "":
		return i18n.F("Its report cannot be read: %s", r.Unreadable)
	case r.Expected && !r.Reported && len(r.Broken) == 0 && len(r.Tests) == 0:
		return i18n.F("It ended without test results.\n%s", text.Tail(r.Output, 6))
	}
	return ""
}

// red reports whether the command failed for a reason that no test, build
// error or crash accounts for: a linter, a coverage floor, a plain script.
func (r *run) red() bool {
	return r.Exit != 0 && r.blind() == "" && len(r.Broken) == 0 && len(r.Cut) == 0 && r.counts().Failed == 0 &&
		(!r.Reported || len(r.Tests) > 0) // runners exit non-zero when they find no tests
}

// breakIn returns the build or load error of a suite.
func (r *run) breakIn(suite string) (report.Break, bool) {
	i := slices.IndexFunc(r.Broken, func(b report.Break) bool { return b.Suite == suite })
	if i < 0 {
		return report.Break{}, false
	}
	return r.Broken[i], true
}

// brokenAt reports whether a build or load error could have kept test from
// running. Runners name a whole build, a folder, a file or a suite.
func (r *run) brokenAt(test *report.Test) bool {
	return slices.ContainsFunc(r.Broken, func(b report.Break) bool {
		return b.Suite == "" || b.Suite == test.Suite || test.File != "" &&
			(b.File == test.File || strings.HasPrefix(test.File, b.Suite+"/") ||
				path.Base(b.File) == "conftest.py" && under(test.File, path.Dir(b.File)))
	}) || len(r.Broken) > 0 && len(r.Tests) == 0
}

// stillborn reports whether the run broke before any test, at no line of the
// source. That is as often the machine's doing as the code's.
func (r *run) stillborn() bool {
	return len(r.Tests) == 0 && len(r.Broken) > 0 &&
		!slices.ContainsFunc(r.Broken, func(b report.Break) bool { return b.Line > 0 })
}

// whyMissing says in a few lines what kept tests of a suite from running.
func (r *run) whyMissing(suite string) string {
	why := r.blind()
	if b, ok := r.breakIn(suite); ok && why == "" {
		why = b.Message
	} else if why == "" && len(r.Broken) > 0 {
		why = r.Broken[0].Message
	}
	if why == "" {
		return text.Tail(text.Plain(r.Output), 3)
	}
	return text.Head(text.Plain(why), 3)
}

// cutAt reports whether the run ended before it had been through test's suite.
func (r *run) cutAt(test *report.Test) bool {
	return slices.Contains(r.Cut, "") || slices.Contains(r.Cut, test.Suite)
}

// misses reports whether test may exist although the run does not list it.
func (r *run) misses(test *report.Test) bool {
	return r.blind() != "" || r.brokenAt(test) || r.cutAt(test) || r.red() && !r.Reported
}

// sign is how the subject of f fared in this run, down to the wording of its
// failure but without the numbers, which vary from run to run.
func (r *run) sign(f Finding) string {
	said := func(state, message string) string {
		return state + strings.Map(func(c rune) rune {
			if unicode.IsDigit(c) || unicode.IsSpace(c) {
				return -1
			}
			return c
		}, text.Head(message, 8))
	}
	if f.Test != "" {
		switch t, ok := r.tests()[f.id()]; {
		case !ok:
			return "absent"
		case t.Failed > 0:
			return said("failed", t.Message)
		case t.Skipped > 0:
			return "skipped"
		}
		return "passed"
	}
	if b, ok := r.breakIn(f.Suite); ok {
		return said("failed", b.Message)
	}
	if f.Suite == "" && (r.red() || r.blind() != "") {
		return "failed"
	}
	return "passed"
}

// shows reports whether what f complains of is so in this run.
func (r *run) shows(f Finding) bool {
	switch f.Kind {
	case Skipped:
		return r.sign(f) == "skipped"
	case Removed:
		return r.sign(f) == "absent"
	}
	return r.fails(f)
}

// fails reports whether the subject of f fails in this run.
func (r *run) fails(f Finding) bool { return strings.HasPrefix(r.sign(f), "failed") }

// best merges two runs of the same command on the same tree. What went wrong
// only once counts as flaky.
func best(first, second *run) *run {
	if second.blind() != "" {
		return first
	}
	merged := *second
	if first.blind() != "" {
		return &merged
	}
	merged.byID, merged.Tests = nil, nil
	for i := range first.Tests {
		test := first.Tests[i]
		if again, ok := second.tests()[idOf(&test)]; ok && test.Status == report.Failed && again.Failed == 0 &&
			again.Passed > 0 {
			test.Status, test.Flaky = report.Passed, true
		}
		merged.Tests = append(merged.Tests, test)
	}
	for i := range second.Tests {
		if test := &second.Tests[i]; first.misses(test) && first.tests()[idOf(test)].Test == nil {
			merged.Tests = append(merged.Tests, *test)
		}
	}
	merged.Broken = filter(first.Broken, func(b report.Break) bool { _, ok := second.breakIn(b.Suite); return ok })
	merged.Cut = filter(first.Cut, func(suite string) bool { return slices.Contains(second.Cut, suite) })
	if merged.red() && !second.red() { // the exit code was owed to a failure that only the second run had
		merged.Exit = 0
	}
	if first.red() && second.Exit != 0 {
		merged.Exit = first.Exit
	}
	return &merged
}

func under(file, dir string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }
