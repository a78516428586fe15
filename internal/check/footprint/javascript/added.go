package javascript

import (
	"maps"
	"slices"
	"strings"
)

// onlyAddsTests reports whether a test file is another one with more whole tests, and with imports and declarations
// that the other's code does not mention.
func onlyAddsTests(fewer, more *Outline) bool {
	if !maps.Equal(fewer.exports, more.exports) || !slices.Equal(fewer.stars, more.stars) || fewer.tags() != more.tags() {
		return false
	}
	isMentioned := func(name string) bool { return len(fewer.mentions[name]) > 0 }
	for _, name := range sortedKeys(fewer.imports, more.imports) {
		if fewer.imports[name] != more.imports[name] && isMentioned(name) {
			return false
		}
	}
	// Imports that the old code uses, and those that are there for their effects, are the same.
	needed := func(o *Outline) (modules []string) {
		for _, r := range o.requests {
			if len(r.names) == 0 || slices.ContainsFunc(r.names, isMentioned) {
				modules = append(modules, r.from)
			}
		}
		return modules
	}
	small, large := scriptOf(fewer, isMentioned), scriptOf(more, isMentioned)
	return slices.Equal(needed(fewer), needed(more)) &&
		small.fits(span{0, len(small.tokens)}, large, span{0, len(large.tokens)})
}

// tags is the comment at a test file's start, if it has tags, which a runner hands to the test's environment.
func (o *Outline) tags() string {
	if comment := lex(o.source, 0).gap; strings.Contains(comment, "@") {
		return strings.Join(strings.Fields(comment), " ")
	}
	return ""
}

// A script is a test file's tokens, and for each piece that can be added on its own the token at which it ends.
type script struct {
	tokens []token
	ends   map[int]int
}

func scriptOf(o *Outline, isMentioned func(string) bool) script {
	p := parse(o.path, o.source)
	s := script{p.tokens, map[int]int{}}
	for _, test := range p.tests {
		s.ends[test.from] = test.to
	}
	for _, declared := range p.statements {
		if !declared.effects && !slices.ContainsFunc(declared.names, isMentioned) {
			s.ends[declared.from] = declared.to
		}
	}
	return s
}

// fits reports whether a span of a larger script is one of this script, but for some more pieces.
func (s script) fits(own span, large script, other span) bool {
	for other.from < other.to {
		if end, isPiece := large.ends[other.from]; isPiece {
			piece := span{own.from, s.ends[own.from]}
			if own.from < piece.to && piece.to <= own.to && s.samePiece(piece, large, span{other.from, end}) {
				own.from = piece.to
			}
			other.from = end
			continue
		}
		if own.from == own.to || s.tokens[own.from].text != large.tokens[other.from].text {
			return false
		}
		own.from, other.from = own.from+1, other.from+1
	}
	return own.from == own.to
}

func (s script) samePiece(own span, large script, other span) bool {
	if first := s.tokens[own.from]; isGroup(first) && first.text == large.tokens[other.from].text {
		return s.fits(span{own.from + 1, own.to}, large, span{other.from + 1, other.to})
	}
	return slices.EqualFunc(s.tokens[own.from:own.to], large.tokens[other.from:other.to],
		func(a, b token) bool { return a.text == b.text })
}
