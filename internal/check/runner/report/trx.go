package report

import (
	"encoding/xml"
	"hash/maphash"
	"strings"
)

// trxRun reads a TestRun. Results and the definitions that give their classes
// may come in either order, so they are joined at the end.
func (x *xmlReader) trxRun() error {
	type method struct{ class, name string }
	type result struct {
		test *Test
		id   uint64
	}
	var (
		results  []result
		methods  = map[uint64]method{} // by a hash of the id, which is longer than most names
		seed     = maphash.MakeSeed()
		outcome  string
		problems excerpt
	)
	var visit func(e xml.StartElement) error
	visit = func(e xml.StartElement) error {
		switch e.Name.Local {
		case "UnitTestResult":
			t, err := x.trxResult(e)
			results = append(results, result{x.add(t), maphash.String(seed, attr(e, "testId"))})
			return err
		case "UnitTest":
			id := maphash.String(seed, attr(e, "id"))
			return x.walk(nil, func(child xml.StartElement) error {
				if child.Name.Local == "TestMethod" {
					// Older tools add the assembly and its version after a comma.
					class, _, _ := strings.Cut(attr(child, "className"), ", ")
					name, _, _ := strings.Cut(attr(child, "name"), "(")
					methods[id] = method{x.intern(class), name}
				}
				return x.skip()
			})
		case "ResultSummary":
			outcome = attr(e, "outcome")
		case "RunInfo":
			if attr(e, "outcome") == "Error" {
				return x.walk(&problems, nil)
			}
		}
		return x.walk(nil, visit)
	}
	if err := x.walk(nil, visit); err != nil {
		return err
	}
	failed := false
	for _, r := range results {
		t, m := r.test, methods[r.id]
		t.Suite, t.Name = m.class, strings.TrimPrefix(t.Name, m.class+".")
		if name := strings.TrimPrefix(m.name, m.class+"."); name != t.Name {
			t.ID = name
		}
		failed = failed || t.Status == Failed
	}
	aborted := outcome == "Aborted" || outcome == "Timeout" || strings.Contains(string(problems), "run was aborted")
	if aborted {
		x.cut("")
	}
	if aborted || !failed && (outcome == "Failed" || outcome == "Error") {
		x.broken = append(x.broken,
			Break{Message: xmlMessage("the test run failed outside any test\n" + strings.TrimSpace(string(problems)))})
	}
	return nil
}

// trxResult reads one result. Its inner results, the rows of a data-driven
// test, are summed up in its own outcome and faults.
func (x *xmlReader) trxResult(e xml.StartElement) (Test, error) {
	t := Test{Name: attr(e, "testName"), Status: Failed}
	switch attr(e, "outcome") {
	case "Passed", "PassedButRunAborted", "Warning", "Completed":
		t.Status = Passed
		return t, x.skip()
	case "NotExecuted", "Inconclusive", "Pending":
		t.Status = Skipped
	case "InProgress", "Aborted", "Disconnected":
		t.Unfinished = true
	}
	var detail excerpt
	var visit func(e xml.StartElement) error
	visit = func(e xml.StartElement) error {
		if e.Name.Local == "UnitTestResult" && attr(e, "outcome") == "Failed" {
			t.Faults++
		}
		if e.Name.Local != "Message" && e.Name.Local != "StackTrace" {
			return x.walk(nil, visit)
		}
		s, err := x.text()
		detail.add(s + "\n")
		if e.Name.Local == "StackTrace" && t.File == "" {
			// Libraries built for release name their sources under "/_/".
			t.File, t.Line = locate(s, func(f string) bool { return !strings.HasPrefix(f, "/_/") })
		}
		return err
	}
	err := x.walk(nil, visit)
	t.Message = xmlMessage(string(detail))
	return t, err
}
