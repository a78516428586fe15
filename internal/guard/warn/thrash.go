package warn

import (
	"hash/fnv"
	"strings"

	"github.com/belay/belay/internal/host"
)

// A Change is an edit, as hashes of the path and of the text before and after.
type Change struct{ File, From, To uint64 }

// ChangeOf describes an edit that follows the earlier ones.
func ChangeOf(file host.File, earlier []Change) Change {
	c := Change{hash(file.Path), hash(file.Removed), hash(file.Added)}
	if file.Whole && file.Removed == "" { // the client does not say what was replaced
		for _, e := range earlier {
			if e.File == c.File {
				c.From = e.To
			}
		}
	}
	return c
}

// Seesaws reports whether c undoes an edit for the second time. Undoing a fix once and
// redoing it is normal: that is how an agent shows that a test fails without it.
func (c Change) Seesaws(earlier []Change) bool {
	same, opposite := 1, 0
	for _, e := range earlier {
		switch e {
		case c:
			same++
		case Change{c.File, c.To, c.From}:
			opposite++
		}
	}
	return same >= 2 && opposite >= 2
}

// A Failure is a call that failed, as hashes of the call and of its error.
type Failure struct{ Call, Error uint64 }

// Patience is how many equal failures make thrashing.
const Patience = 3

// FailureOf describes a call if it failed. With guess, for a client that reports
// no exit status, a command has failed if its output says so. Waiting for
// something to come up is no failure.
func FailureOf(tool host.Tool, guess bool) (f Failure, failed bool) {
	if !tool.Failed && (!guess || tool.Kind != host.Shell) ||
		containsAny(tool.Command, "sleep ", "Start-Sleep", "gh pr checks") {
		return f, false
	}
	output := host.Text(tool.Response, 64<<10)
	if !tool.Failed && !saysFailed(output) {
		return f, false
	}
	call := tool.Command // the rest of a command's input is a description that varies
	if call == "" {
		call = string(tool.Input)
	}
	return Failure{hash(tool.Name + " " + call), hash(varying().ReplaceAllString(output, ""))}, true
}

// varying is what differs between two runs that fail alike.
var varying = pattern(`\d+(\.\d+)? ?(ms|µs|s|secs?|seconds)\b|\d+:\d\d:\d\d(\.\d+)?|0x[0-9a-f]+|` +
	`(duration_ms|seed|pid):? [\d.]+|/tmp/\S+`)

func saysFailed(output string) bool {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		for _, start := range [...]string{"FAIL", "--- FAIL", "not ok ", "error:", "error[", "Error:", "ERROR:", "fatal:",
			"panic:", "Traceback (", "npm error", "npm ERR!", "make: ***", "[ERROR]", "BUILD FAILED"} {
			if strings.HasPrefix(line, start) {
				return true
			}
		}
		if strings.HasSuffix(line, ": command not found") || strings.HasSuffix(line, ": No such file or directory") ||
			strings.HasSuffix(line, ": Permission denied") {
			return true
		}
	}
	return false
}

func hash(s string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(strings.TrimSpace(s))) // writing to a hash never fails
	return h.Sum64()
}
