package report

import (
	"cmp"
	"strings"
)

// A jestRun is the JSON of jest or vitest. A test's suite is its file.
type jestRun struct {
	seen, failed, interrupted bool
	success                   *bool
	files, total              int
	ownFormat                 bool // jest's, whose total counts files; vitest's counts groups too
}

func (r *jestRun) read(j *jsonReader, key string) (known bool, err error) {
	switch key {
	case "testResults":
		r.seen = true
		return true, j.each('[', func() error { return r.file(j) })
	case "success":
		return true, j.d.Decode(&r.success)
	case "numTotalTestSuites":
		return true, j.d.Decode(&r.total)
	case "wasInterrupted":
		r.ownFormat = true
		return true, j.d.Decode(&r.interrupted)
	}
	return false, nil
}

type jestTest struct {
	AncestorTitles  []loose
	Title           loose
	Status          string
	FailureMessages []loose
	Invocations     int
	Location        struct{ Line int }
}

func (r *jestRun) file(j *jsonReader) error {
	var (
		name, status, problem string
		tests                 []*Test
		failed                bool
	)
	err := j.object(func(key string) error {
		switch key {
		case "name":
			return j.d.Decode(&name)
		case "status":
			return j.d.Decode(&status)
		case "message":
			return j.d.Decode(&problem)
		case "assertionResults":
			return decodeEach(j, func(t *jestTest) { tests = append(tests, j.add(t.convert())) })
		}
		return j.skip()
	})
	for _, t := range tests {
		t.Suite, t.File = name, name
		if t.Status == Failed {
			failed = true
			t.Line = LineIn(t.Message, name, t.Line)
		}
	}
	if status == "failed" && !failed {
		problem = message(problem)
		problem = strings.TrimSpace(strings.TrimPrefix(problem, "● Test suite failed to run"))
		j.broken = append(j.broken, Break{Suite: name, File: name, Line: LineIn(problem, name, 0),
			Message: cmp.Or(problem, "the file failed outside any test")})
	}
	r.files++
	r.failed = r.failed || failed
	return err
}

func (t *jestTest) convert() Test {
	var name, failure strings.Builder
	for _, group := range t.AncestorTitles {
		if group != "" {
			name.WriteString(string(group) + " > ")
		}
	}
	test := Test{Name: name.String() + string(t.Title), Line: t.Location.Line}
	switch t.Status {
	case "passed":
		// vitest keeps the failures of earlier tries.
		test.Flaky = t.Invocations > 1 || len(t.FailureMessages) > 0
	case "pending", "skipped", "todo", "disabled":
		test.Status = Skipped
	default:
		for _, m := range t.FailureMessages {
			failure.WriteString(string(m) + "\n")
		}
		test.Status, test.Message = Failed, message(failure.String())
		test.Faults = len(t.FailureMessages)
	}
	return test
}

func (r *jestRun) finish(j *jsonReader) {
	if r.interrupted || r.ownFormat && r.files < r.total {
		j.cut("")
	}
	// Both tools also call a run that found no test file unsuccessful.
	unsuccessful := r.success != nil && !*r.success && r.files > 0
	if unsuccessful && !r.failed && len(j.broken) == 0 {
		j.broken = append(j.broken, Break{Message: "the run failed outside any test"})
	}
}
