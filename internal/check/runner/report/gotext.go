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
		if site, ok := goLogSite(row); ok {
			return site.File, site.Line
		}
	}
	return "", 0
}

// goLogSite reads the "file.go:12:" that the testing package puts before a log entry.
func goLogSite(row string) (_ LogSite, ok bool) {
	name, rest, ok := strings.Cut(row, ".go:")
	if !ok || !strings.HasPrefix(name, "    ") || strings.Contains(name, "\t") {
		return LogSite{}, false
	}
	line := leadingNumber(rest)
	return LogSite{File: strings.TrimSpace(name) + ".go", Line: line},
		line > 0 && strings.HasPrefix(strings.TrimLeft(rest, "0123456789"), ":")
}

// maxLogSites bounds the distinct places kept for one test.
const maxLogSites = 1000

// goLogs counts a test's log entries by the place that wrote them.
type goLogs struct {
	counts map[LogSite]int
	latest LogSite // of the previous line, if that began an entry
}

func (l *goLogs) add(line string) {
	site := l.latest
	l.latest = LogSite{}
	if strings.HasPrefix(line, "     ") { // a further line of an entry, whatever it looks like
		if site.Line > 0 && strings.HasPrefix(strings.TrimLeft(line, " "), "\tError Trace:") {
			l.counts[site]--
			site.Traced = true
			l.counts[site]++
		}
		return
	}
	site, ok := goLogSite(line)
	if !ok || l.counts[site] == 0 && len(l.counts) >= maxLogSites {
		return
	}
	if l.counts == nil {
		l.counts = map[LogSite]int{}
	}
	l.counts[site]++
	l.latest = site
}
