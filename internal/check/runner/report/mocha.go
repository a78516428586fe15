package report

import (
	"cmp"
	"strings"
)

// A mochaRun is the output of mocha's json reporter. Its lists of passes,
// failures and pending tests are read; "tests" repeats them without a status.
type mochaRun struct {
	stats bool
	lists int
}

type mochaTest struct {
	Title, FullTitle, File string
	CurrentRetry           int
	Err                    struct{ Message, Stack loose }
}

func (r *mochaRun) read(j *jsonReader, key string) (known bool, err error) {
	var status Status
	switch key {
	case "stats":
		r.stats = true
		return true, j.skip()
	case "tests":
		return true, decodeEach(j, func(*struct{}) {})
	case "passes":
		status = Passed
	case "failures":
		status = Failed
	case "pending":
		status = Skipped
	default:
		return false, nil
	}
	r.lists++
	return true, decodeEach(j, func(m *mochaTest) {
		t := Test{Suite: m.File, File: m.File, Name: cmp.Or(m.FullTitle, m.Title), Status: status}
		t.Flaky = status == Passed && m.CurrentRetry > 0
		if status == Failed {
			detail := string(m.Err.Stack)
			if !strings.Contains(detail, string(m.Err.Message)) {
				detail = string(m.Err.Message) + "\n" + detail
			}
			t.Message, t.Line = message(detail), LineIn(detail, m.File, 0)
			// A failed hook is listed as a test, and ends its group.
			if isMochaHook(m.Title) {
				j.broken = append(j.broken,
					Break{Suite: t.Suite, File: t.File, Line: t.Line, Message: message(t.Name + "\n" + detail)})
				j.cut(t.Suite)
				return
			}
		}
		j.add(t)
	})
}

func isMochaHook(title string) bool {
	kind, _, _ := strings.Cut(title, `" hook`)
	return kind == `"before all` || kind == `"before each` || kind == `"after all` || kind == `"after each`
}
