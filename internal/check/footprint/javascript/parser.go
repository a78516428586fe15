package javascript

import (
	"path"
	"slices"
	"strings"
)

// A token is a piece of source that is left when the program runs. Types, comments and layout are not.
type token struct {
	text string
	at   int
	role role
}

type role uint8

const (
	plain    role = iota
	variable      // a use of a name in scope
	property      // a name after a dot
	text          // a string in quotes
)

// A span is a range of tokens.
type span struct{ from, to int }

// A function's span is its parameters and its body.
type function struct {
	span
	label string
	// head is what shows without a call, such as the number of parameters.
	head string
	// declares is the name of a closure that is a statement of another function. Its span is that statement.
	declares string
	place
}

// A parser follows the grammar just far enough to find functions, statements, names and types.
// It accepts much that is wrong, which is left for the test runner to report.
type parser struct {
	src        string
	typed, jsx bool
	state
	fuel, depth int

	tokens    []token
	functions []function // each after those in it
	tests     []span     // whole calls of test or describe
	types     []token
	pragmas   []string

	decorated bool // types may become values, as decorators' metadata
	inlined   bool // the compiler may copy values from here into files that never load this one
	module
}

type state struct {
	next    lexeme
	last    int // where the lexeme before it ended
	failed  bool
	effects int // how many calls, assignments and the like were met outside functions
}

// A mark is a point to which the parser can go back.
type mark struct {
	state
	tokens, functions, tests, types, pragmas int
}

const maxDepth = 500

// parse returns nil for a file that it is unsure of.
func parse(file, src string) *parser {
	p := &parser{src: src, fuel: 20*len(src) + 10_000, tokens: make([]token, 0, len(src)/8)}
	switch path.Ext(file) {
	case ".ts", ".mts", ".cts":
		p.typed = true
	case ".tsx":
		p.typed, p.jsx = true, true
	case ".js", ".mjs", ".cjs", ".jsx":
		p.jsx = true
	default:
		return nil
	}
	p.moveTo(0)
	p.topLevel()
	if p.failed {
		return nil
	}
	return p
}

// fail ends every loop, by putting the end of the file next.
func (p *parser) fail() { p.failed, p.next = true, lexeme{at: len(p.src)} }

func (p *parser) moveTo(at int) {
	if p.failed {
		return
	}
	p.last, p.next = at, lex(p.src, at)
	if p.fuel -= p.next.end() - at + 1; p.fuel < 0 {
		p.fail()
	}
	if hasPragma(p.next.gap) {
		p.pragmas = append(p.pragmas, strings.Join(strings.Fields(p.next.gap), " "))
	}
}

// hasPragma reports whether comments may speak to a runner or a compiler.
func hasPragma(gap string) bool {
	return strings.IndexByte(gap, '/') >= 0 &&
		containsAny(gap, "@jest", "@vite", "@jsx", "@flow", "@module-tag", "@ngInject", "sourceMappingURL", "@preval")
}

func (p *parser) is(texts ...string) bool { return slices.Contains(texts, p.next.text) }

func (p *parser) peek() lexeme { return lex(p.src, p.next.end()) }

// beforeWord reports whether a word follows the next lexeme on the same line.
func (p *parser) beforeWord() bool {
	after := p.peek()
	return after.kind == word && !after.newline
}

func (p *parser) emit(text string, role role) {
	p.tokens = append(p.tokens, token{text, p.next.at, role})
}

func (p *parser) takeAs(role role) string {
	taken := p.next.text
	if taken == "" {
		p.fail()
	}
	p.emit(taken, role)
	p.skip()
	return taken
}

func (p *parser) take() string { return p.takeAs(plain) }

func (p *parser) skip() { p.moveTo(p.next.end()) }

func (p *parser) eat(texts ...string) bool {
	found := p.is(texts...)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.eat(text) {
		p.fail()
	}
}

func (p *parser) word(role role) string {
	if p.next.kind != word {
		p.fail()
	}
	return p.takeAs(role)
}

// resize makes the next lexeme as long as the parser knows it to be.
func (p *parser) resize(size int) {
	if p.fuel -= size; size == 0 {
		p.fail()
	}
	if !p.failed {
		p.next.text = p.rest()[:size]
	}
}

func (p *parser) rest() string { return p.src[p.next.at:] }

func (p *parser) before(closing string) bool { return !p.is(closing) && p.next.kind != endOfFile }

// list reads items between brackets. A comma after the last one is layout.
func (p *parser) list(opening, closing string, item func()) {
	p.expect(opening)
	for p.before(closing) {
		if item(); p.is(closing) {
			break
		}
		if !p.is(",") {
			p.fail()
		}
		if p.skip(); !p.is(closing) {
			p.emit(",", plain)
		}
	}
	p.expect(closing)
}

// semicolon ends a statement, whether or not one is written.
func (p *parser) semicolon() {
	p.emit(";", plain)
	if p.is(";") {
		p.skip()
	} else if !p.atStatementEnd() {
		p.fail()
	}
}

func (p *parser) atStatementEnd() bool {
	return p.next.newline || p.is(";", "}") || p.next.kind == endOfFile
}

func (p *parser) mark() mark {
	return mark{p.state, len(p.tokens), len(p.functions), len(p.tests), len(p.types), len(p.pragmas)}
}

// attempt keeps what read has read, or else goes back.
func (p *parser) attempt(read func() bool) bool {
	m := p.mark()
	if read() && !p.failed {
		return true
	}
	p.drop(m)
	p.state, p.types, p.pragmas = m.state, p.types[:m.types], p.pragmas[:m.pragmas]
	return false
}

func (p *parser) drop(m mark) {
	p.tokens, p.functions, p.tests = p.tokens[:m.tokens], p.functions[:m.functions], p.tests[:m.tests]
	p.effects = m.effects
}

// erase takes all that was read since a mark for a type.
func (p *parser) erase(m mark) {
	p.types = append(p.types, p.tokens[m.tokens:]...)
	p.drop(m)
}

func (p *parser) erased(read func()) {
	m := p.mark()
	read()
	p.erase(m)
}

// enter counts a level of nesting, and reports whether to go on. Each call has one of leave.
func (p *parser) enter() bool {
	if p.depth++; p.depth > maxDepth {
		p.fail()
	}
	return !p.failed
}

func (p *parser) leave() { p.depth-- }

// back is the text of the nth last token.
func (p *parser) back(n int) string {
	if n > len(p.tokens) {
		return ""
	}
	return p.tokens[len(p.tokens)-n].text
}

func textOf(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(t.text)
		b.WriteByte(0)
	}
	return b.String()
}
