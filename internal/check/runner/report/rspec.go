package report

import (
	"cmp"
	"strings"
)

// An rspecRun is the output of rspec's json formatter. A test's suite is its file.
type rspecRun struct {
	seen     bool
	messages []string
	summary  *struct {
		Examples int `json:"example_count"`
		Errors   int `json:"errors_outside_of_examples_count"`
	}
}

type rspecExample struct {
	ID, Status string
	Name       string `json:"full_description"`
	File       string `json:"file_path"`
	Line       int    `json:"line_number"`
	Pending    string `json:"pending_message"`
	Faults     int    // added by belay's listener
	Exception  struct {
		Class, Message string
		Backtrace      []string
	}
}

func (r *rspecRun) read(j *jsonReader, key string) (known bool, err error) {
	switch key {
	case "examples":
		r.seen = true
		return true, decodeEach(j, func(e *rspecExample) {
			t := e.convert()
			if t.Unfinished {
				j.cut("")
			}
			j.add(t)
		})
	case "messages":
		return true, j.d.Decode(&r.messages)
	case "summary":
		return true, j.d.Decode(&r.summary)
	}
	return false, nil
}

func (e *rspecExample) convert() Test {
	// A shared example's file is where it is written; its id has the file that runs it.
	suite := e.File
	if i := strings.LastIndexByte(e.ID, '['); i > 0 {
		suite = e.ID[:i]
	}
	t := Test{Suite: strings.TrimPrefix(suite, "./"), Name: strings.TrimSpace(e.Name), ID: e.ID,
		File: strings.TrimPrefix(e.File, "./"), Line: e.Line}
	switch e.Status {
	case "passed":
	case "pending":
		t.Status, t.Message = Skipped, message(e.Pending)
	default:
		t.Status, t.Unfinished, t.Faults = Failed, e.Status != "failed", e.Faults
		detail := e.Exception.Message
		if class := e.Exception.Class; class != "" && !strings.HasPrefix(class, "RSpec::") {
			detail = class + ": " + detail
		}
		t.Message = message(detail)
		t.Line = LineIn(strings.Join(e.Exception.Backtrace, "\n"), t.File, t.Line)
	}
	return t
}

func (r *rspecRun) finish(j *jsonReader) {
	if r.summary.Errors == 0 {
		return
	}
	for _, m := range r.messages {
		m = message(m)
		first, _, _ := strings.Cut(m, "\n")
		if !strings.HasPrefix(first, "An error occurred") && !strings.HasPrefix(first, "While loading ") {
			continue
		}
		b := Break{Message: m}
		if _, file, ok := strings.Cut(first, " loading "); ok {
			file, _, _ = strings.Cut(strings.TrimSuffix(file, "."), " a `")
			b.Suite = strings.TrimPrefix(file, "./")
			b.File, b.Line = b.Suite, LineIn(m, file, 0)
		}
		j.broken = append(j.broken, b)
	}
	if len(j.broken) == 0 {
		j.broken = append(j.broken,
			Break{Message: cmp.Or(message(strings.Join(r.messages, "\n")), "an error occurred outside of examples")})
	}
	// One file that does not load stops every example.
	if r.summary.Examples == 0 {
		j.cut("")
	}
}
