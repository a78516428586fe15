// Package warn reads what tools return and what an agent writes, for things
// worth a word but never a stop: secrets to mask, planted instructions,
// shortcuts in new code, thrashing, and destructive offers.
//
// It keeps no state and touches no file. It runs after every tool call, so
// patterns are compiled only once a plain search has found a reason to.
package warn

import (
	"regexp"
	"strings"
	"sync"
)

// pattern compiles an expression at its first use.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
