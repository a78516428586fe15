package guard

import (
	"slices"
	"strings"
)

// Patterns are a user's own rules. A pattern is a program with arguments, in
// which * stands for any text within one word. A Stop pattern matches when its
// words appear in that order, whatever else is there. An Allow pattern must
// account for every word, so that `rm -rf data` does not allow `rm -rf data ~`;
// only a last word ** lets any more follow.
type Patterns struct{ Allow, Stop []string }

func (p Patterns) stops(words []string) string {
	for _, pattern := range p.Stop {
		wanted := strings.Fields(pattern)
		if !matchWord(wanted[0], words[0]) {
			continue
		}
		wanted = wanted[1:]
		for _, word := range words[1:] {
			if len(wanted) > 0 && matchWord(wanted[0], word) {
				wanted = wanted[1:]
			}
		}
		if !slices.ContainsFunc(wanted, func(word string) bool { return word != "**" }) {
			return pattern
		}
	}
	return ""
}

func (p Patterns) allows(words []string) bool {
	return slices.ContainsFunc(p.Allow, func(pattern string) bool {
		wanted := strings.Fields(pattern)
		last := len(wanted) - 1
		for i, word := range words {
			// A last word with a star also covers all the words that the shell expanded it to.
			want := wanted[min(i, last)]
			if want == "**" && i >= last {
				return true
			}
			surplus := i > last && !strings.Contains(want, "*")
			climbsOut := strings.Contains(word, "..") && !strings.Contains(want, "..")
			if surplus || climbsOut || !matchWord(want, word) {
				return false
			}
		}
		return len(words) > last || len(words) == last && wanted[last] == "**"
	})
}

func matchWord(pattern, word string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(word, parts[0])
	if !ok || len(parts) == 1 {
		return word == pattern
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
