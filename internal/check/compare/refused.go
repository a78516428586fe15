package compare

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/check/verdict"
)

// A run in a copy may not change the project, and a test that tries to can fail for that alone.

// tellsOfRefusal recognises the words in which systems and databases refuse a write, or a gain of rights.
func tellsOfRefusal(said string) bool {
	said = strings.ToLower(said)
	return slices.ContainsFunc([]string{
		"permission denied", "permissiondenied", "not permitted", "accessdenied", "eacces", "eperm", "erofs",
		"read-only file system", "readonly database", "unable to open database", "cross-device link", "resource busy",
		"no new privileges", "must be owned by uid 0", "snap-confine",
	}, func(words string) bool { return strings.Contains(said, words) })
}

// refused reports whether a refusal may be behind the failure of f's subject. One
// that is in the output, and in no test's message, may be behind any.
func (r *Run) refused(f verdict.Finding) bool {
	if t := r.tests()[subjectID(f)]; t.Test != nil && tellsOfRefusal(t.Message) {
		return true
	}
	if b, ok := r.breakIn(f.Suite); ok && tellsOfRefusal(b.Message) {
		return true
	}
	return tellsOfRefusal(r.Output) &&
		!slices.ContainsFunc(r.Tests, func(t report.Test) bool { return tellsOfRefusal(t.Message) })
}
