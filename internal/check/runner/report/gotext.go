package report

import (
	"strings"
)

// isGoFraming tells the testing package's own lines from a test's.
func isGoFraming(line string) bool {
	line = strings.TrimLeft(line, " ")
	for _, lead := range [...]string{"=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "=== ATTR ", "--- PASS: ",
		"--- FAIL: ", "--- SKIP: "} {
		if strings.HasPrefix(line, lead) {
			return true
		}
	}
	return false
}

func isGoCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

func isGoCrashed(output string) bool { return goCrashAt(output) >= 0 }

// goCrashAt returns the offset of the first line of a panic, or -1.
func goCrashAt(output string) int {
	offset := 0
	for line := range strings.Lines(output) {
		if isGoCrash(line) {
			return offset
		}
		offset += len(line)
	}
	return -1
}

// goMessage leads with a panic, if there is one, and takes off the indent that
// the testing package adds.
func goMessage(output string) string {
	if at := goCrashAt(output); at > 0 {
		output = output[at:] + output[:at]
	}
	return message(strings.ReplaceAll(output, "\n    ", "\n"))
}

// goFailure finds where a test failed: the innermost test file in a stack
// trace, else the first line logged through testing.T.
func goFailure(output string) (file string, line int) {
	if at := goCrashAt(output); at >= 0 {
		if file, line = locate(output[at:], func(f string) bool { return strings.HasSuffix(f, "_test.go") }); line > 0 {
			return file, line
		}
	}
	for row := range strings.Lines(output) {
		if name, rest, ok := strings.Cut(row, ".go:"); ok && strings.HasPrefix(name, "    ") &&
			!strings.Contains(name, "\t") {
			if line = leadingNumber(rest); line > 0 && strings.HasPrefix(strings.TrimLeft(rest, "0123456789"), ":") {
				return strings.TrimSpace(name) + ".go", line
			}
		}
	}
	return "", 0
}
