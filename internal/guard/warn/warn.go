// Package warn reads what tools return and what an agent writes. It finds things
// that call for a warning but never stop a call: secrets to mask, planted
// instructions, shortcuts in new code, repeated failures, and commands that a reply
// asks the user to run.
//
// It keeps no state and touches no file. It runs after every tool call, so a regular
// expression is compiled only after a plain search has found one of its keywords.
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
