package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// matchesAny reports whether word is one of the patterns. One that ends in * matches by its start.
func matchesAny(word, patterns, separator string) bool {
	if !strings.Contains(patterns, word) && !strings.Contains(patterns, "*") {
		return false // the common case, settled without splitting the list
	}
	for pattern := range strings.SplitSeq(patterns, separator) {
		if start, open := strings.CutSuffix(pattern, "*"); word == pattern || open && strings.HasPrefix(word, start) {
			return true
		}
	}
	return false
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func anyWordAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return shell.Among(word, list) })
}
