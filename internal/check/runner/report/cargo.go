package report

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/belay/belay/internal/platform/text"
)

// A CargoStream reads the text of cargo test: standard output and standard
// error together, in the order written. The zero value is ready.
//
// A test's suite is its binary without the hash, and the binary's source:
// "calc (src/lib.rs)", "api (tests/api.rs)", "calc (doc)". Doc-tests are named
// without their line. Files are relative to the workspace root.
type CargoStream struct {
	// Suite, if set, names suites instead. It gets the binary's path as cargo
	// printed it and its source file, or a crate's name and "doc".
	Suite func(binary, source string) string

	b        builder
	seen     bool
	suite    string
	bin      *cargoBinary // between "running N tests" and "test result:"
	output   excerpt      // since the binary started, outside any test's section
	failures int          // of the latest binary
	last     bool         // a binary failed, and neither another nor the closing list followed
	errors   excerpt      // the compiler's, not yet assigned to a crate
	inError  bool
}

type cargoBinary struct {
	announced int
	tests     map[string]*Test // by printed name
	open      string           // a test whose name is printed and whose result is not
	section   *Test            // the failure whose output is being printed
	detail    excerpt
	listing   bool // results are over; what follows is tests' own output
}

func isCargoLine(line []byte) bool {
	s := text.Plain(string(line))
	_, _, starts := cargoStart(s)
	_, runs := cargoCount(s)
	return starts || runs || strings.HasPrefix(s, "error: could not compile `")
}

// cargoStart reads "Running unittests src/lib.rs (target/debug/deps/x-0f)" and "Doc-tests x".
func cargoStart(line string) (binary, source string, ok bool) {
	line = strings.TrimRight(line, "\r\n")
	if crate, ok := strings.CutPrefix(line, "   Doc-tests "); ok {
		return crate, "doc", true
	}
	rest, ok := strings.CutPrefix(line, "     Running ")
	source, binary, found := strings.Cut(strings.TrimPrefix(rest, "unittests "), ".rs (")
	return strings.TrimSuffix(binary, ")"), strings.ReplaceAll(source, `\`, "/") + ".rs", ok && found
}

func cargoCount(line string) (n int, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "running ")
	word := strings.TrimLeft(rest, "0123456789")
	return leadingNumber(rest), ok && word != rest && (word == " test" || word == " tests")
}

// CargoTarget returns the name of the target that a test binary was built from.
func CargoTarget(binary string) string {
	name, _, _ := strings.Cut(baseName(binary), "-")
	return name
}

// Line takes one line, with or without its end, and returns it without its end
// for a person to see, or nil if it only says that a test passed.
func (s *CargoStream) Line(raw []byte) []byte {
	raw = bytes.TrimRight(raw, "\r\n")
	line := string(raw[:min(len(raw), 4*MaxMessage)])
	if strings.Contains(line, "\x1b") {
		// libtest resets colours with a sequence that Plain reads one byte short.
		line = text.Plain(strings.ReplaceAll(line, "\x1b(B", ""))
	}
	if s.bin != nil && s.bin.listing {
		s.listed(line)
		return raw
	}
	if s.bin != nil {
		// A binary that dies leaves its line open for cargo's next words.
		for _, next := range [...]string{"     Running ", "   Doc-tests ", "error: test failed"} {
			if i := strings.Index(line, next); i > 0 && strings.HasSuffix(line[:i], " ... ") {
				s.result(line[:i])
				line = line[i:]
			}
		}
	}
	if binary, source, ok := cargoStart(line); ok {
		s.endBinary(false)
		s.seen, s.last, s.failures, s.output = true, false, 0, nil
		if s.suite = CargoTarget(binary) + " (" + source + ")"; s.Suite != nil {
			s.suite = s.Suite(binary, source)
		}
	} else if n, ok := cargoCount(line); ok && s.bin == nil {
		s.seen, s.bin = true, &cargoBinary{announced: n, tests: map[string]*Test{}}
	} else if s.cargoSays(line) {
		return raw
	} else if s.bin != nil && s.result(line) {
		return nil
	}
	return raw
}

// Finished returns the number of tests with a result so far.
func (s *CargoStream) Finished() int { return s.b.n }

// Report ends the stream. It returns nil if no test binary started and no
// crate failed to build.
func (s *CargoStream) Report() *Report {
	if !s.seen {
		return nil
	}
	if s.bin != nil || s.last {
		s.endBinary(false)
		s.b.cut("")
	}
	return s.b.report(Cargo)
}

// cargoSays handles the lines of cargo and the compiler.
func (s *CargoStream) cargoSays(line string) bool {
	switch {
	case strings.HasPrefix(line, "error: test failed"), strings.HasPrefix(line, "error: doctest failed"):
		s.endBinary(false)
		if s.failures == 0 {
			s.b.broken = append(s.b.broken,
				Break{Suite: s.suite, Message: message(line + "\n" + string(s.output) + string(s.errors))})
		}
		s.last, s.errors, s.inError = true, nil, false
	case s.bin != nil:
		return false
	case strings.HasPrefix(line, "error: ") &&
		(strings.HasSuffix(line, " target failed:") || strings.HasSuffix(line, " targets failed:")):
		s.last = false
	case strings.HasPrefix(line, "error: could not compile `"),
		strings.HasPrefix(line, "error: failed to run custom build command"):
		// A crate is built twice, and its errors are printed once.
		if len(s.errors) > 0 || len(s.b.broken) == 0 {
			b := Break{Message: cmp.Or(message(string(s.errors)), line)}
			if _, at, ok := strings.Cut(b.Message, "--> "); ok {
				b.File, b.Line = locate(at, anyFile)
			}
			s.b.broken = append(s.b.broken, b)
		}
		s.seen, s.errors, s.inError = true, nil, false
		s.b.cut("")
	default:
		if strings.HasPrefix(line, "error") || strings.HasPrefix(line, "warning") || line == "" {
			s.inError = strings.HasPrefix(line, "error")
		}
		if s.inError {
			s.errors.add(line + "\n")
		} else {
			s.output.add(line + "\n")
		}
	}
	return true
}

// result handles a line printed while tests run, and says if it told of a pass.
func (s *CargoStream) result(line string) (passed bool) {
	bin := s.bin
	if line == "failures:" || line == "successes:" {
		bin.listing = true
		return false
	}
	if strings.HasPrefix(line, "test result: ") {
		s.endBinary(true)
		return false
	}
	// What a test writes past the capture can land before, inside or after the line.
	outcome := line
	if head, rest, ok := strings.Cut(line, " ... "); ok && strings.Contains(head, "test ") {
		_, bin.open, _ = strings.Cut(head, "test ")
		outcome = rest
	}
	t := Test{Suite: s.suite}
	switch word, reason, _ := strings.Cut(outcome, ", "); {
	case bin.open == "":
		s.output.add(line + "\n")
		return false
	case word == "ok", strings.HasPrefix(word, "ok <"), strings.HasPrefix(word, "bench:"):
	case strings.HasPrefix(word, "FAILED"):
		t.Status = Failed
	case word == "ignored":
		t.Status, t.Message = Skipped, message(reason)
	default:
		s.output.add(outcome + "\n")
		return false
	}
	s.record(bin.open, t)
	return t.Status == Passed
}

func (s *CargoStream) record(printed string, t Test) {
	for _, mode := range [...]string{" - should panic", " - compile fail", " - compile"} {
		printed = strings.TrimSuffix(printed, mode)
	}
	printed = strings.Clone(printed)
	t.Name = printed
	if name, rest, ok := strings.Cut(printed, "(line "); ok {
		t.File, _, _ = strings.Cut(name, " - ")
		t.Name, t.Line = strings.TrimRight(name, " -"), leadingNumber(rest)
	}
	if t.Status == Failed {
		s.failures++
	}
	s.bin.open, s.bin.tests[printed] = "", s.b.add(t)
}

// listed handles the output of tests, printed after their results.
func (s *CargoStream) listed(line string) {
	bin := s.bin
	name, opens := strings.CutPrefix(line, "---- ")
	name, closes := strings.CutSuffix(name, " stdout ----")
	switch {
	case opens && closes:
		bin.endSection()
		if t := bin.tests[name]; t != nil && t.Status == Failed {
			bin.section = t
		}
	case line == "failures:":
		bin.endSection()
	case bin.section != nil:
		if !strings.HasPrefix(line, "note: run with `RUST_BACKTRACE") {
			bin.detail.add(line + "\n")
		}
	case strings.HasPrefix(line, "test result: "):
		s.endBinary(true)
	}
}

func (bin *cargoBinary) endSection() {
	if t := bin.section; t != nil {
		ExplainPanic(t, string(bin.detail))
	}
	bin.section, bin.detail = nil, bin.detail[:0]
}

// ExplainPanic sets a failed Rust test's message and place from its output. The
// panic goes first, without the thread's name and id.
func ExplainPanic(t *Test, output string) {
	if i := strings.LastIndex(output, " panicked at "); i >= 0 {
		before, after := output[:i], output[i+len(" panicked at "):]
		output = "panicked at " + strings.TrimSpace(after) + "\n" + before[:strings.LastIndexByte(before, '\n')+1]
		if t.File == "" {
			t.File, t.Line = locate(output, func(f string) bool {
				return strings.HasSuffix(f, ".rs") && !strings.HasPrefix(f, "/rustc/")
			})
		}
	}
	t.Message = message(output)
}

// endBinary closes the running binary, if any; summed says that it printed its totals.
func (s *CargoStream) endBinary(summed bool) {
	bin := s.bin
	if bin == nil {
		return
	}
	bin.endSection()
	if bin.open != "" && !summed {
		s.record(bin.open, Test{
			Suite: s.suite, Status: Failed, Unfinished: true, Message: "the test binary ended while this test ran",
		})
	}
	if !summed || len(bin.tests) < bin.announced {
		s.b.cut(s.suite)
	}
	// Without capture, panics are printed as they happen.
	for printed, t := range bin.tests {
		if t.Status == Failed && (t.Message == "" || t.Unfinished) {
			if _, after, ok := strings.Cut(string(s.output), "thread '"+printed+"'"); ok {
				after, _, _ = strings.Cut(after, "\nthread '")
				ExplainPanic(t, "thread '"+printed+"'"+after)
			}
		}
	}
	s.bin = nil
}
