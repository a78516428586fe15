package javascript

import (
	"cmp"
	"strconv"
	"strings"
)

// tokensOff is how far before a function a source map may put its start.
const tokensOff = 5

// begin notes where a function starts, and the name that what is before it suggests.
func (p *parser) begin() function {
	f := function{label: "function", place: place{near: p.next.at, start: p.next.at}}
	if len(p.tokens) > 0 {
		f.near = p.tokens[max(0, len(p.tokens)-tokensOff)].at
	}
	if name := p.back(2); strings.Contains("=:(", p.back(1)) && name != "" && wordLength(name) == len(name) {
		f.label = name
	}
	return f
}

func (p *parser) finish(f function, effects int) {
	f.to, f.end, p.effects = len(p.tokens), p.last, effects
	p.functions = append(p.functions, f)
}

func (p *parser) atFunction() bool {
	return p.is("function") || p.is("async") && p.beforeWord() && p.peek().text == "function"
}

func (p *parser) keywordFunction() (name string, hasBody bool) {
	f := p.begin()
	p.eat("async")
	p.expect("function")
	if p.eat("*"); p.next.kind == word {
		name = p.take()
	}
	f.label = cmp.Or(name, f.label)
	return name, p.method(f)
}

// method reads a function from its parameters on, and reports whether it has a body.
func (p *parser) method(f function) bool {
	effects := p.effects
	p.signature(&f)
	if !p.is("{") {
		return false
	}
	f.body = p.next.end()
	p.block(true)
	p.finish(f, effects)
	return true
}

func (p *parser) signature(f *function) (hasResult bool) {
	p.typeParameters()
	f.from = len(p.tokens)
	f.head = p.parameters()
	f.body = p.last
	hasResult = p.is(":")
	p.annotation()
	return hasResult
}

// parameters returns what can be known of them without a call: the function's length, and their decorators.
func (p *parser) parameters() string {
	length, counting, decorated := 0, true, false
	from := len(p.tokens)
	p.list("(", ")", func() {
		decorated = decorated || p.is("@")
		p.decorators()
		for p.is("public", "private", "protected", "readonly", "override") && p.beforeWord() {
			p.take()
		}
		counting = !p.eat("...") && counting
		p.pattern(nil)
		if p.annotation(); p.eat("=") {
			counting = false
			p.assignment()
		}
		if counting {
			length++
		}
	})
	if decorated && !p.failed {
		p.types = append(p.types, p.tokens[from:]...)
	}
	return strconv.Itoa(length)
}

// arrow reads an arrow function, if one is next. Where a colon must follow, "(a) : b => c" is none.
func (p *parser) arrow(beforeColon bool) bool {
	mayBegin := p.is("(", "async") || p.typed && p.is("<")
	if !mayBegin && (p.next.kind != word || p.peek().text != "=>") {
		return false
	}
	f, effects, committed := p.begin(), p.effects, false
	read := p.attempt(func() bool {
		hasResult := p.arrowHead(&f)
		if !p.eat("=>") {
			return false
		}
		committed = !hasResult || !beforeColon
		if p.is("{") {
			f.body = p.next.end()
			p.block(true)
		} else {
			p.assignmentBefore(beforeColon)
		}
		return committed || p.is(":")
	})
	if read {
		f.head += "=>"
		p.finish(f, effects)
	} else if committed {
		p.fail()
	}
	return read
}

func (p *parser) arrowHead(f *function) (hasResult bool) {
	if p.is("async") && p.peek().text != "=>" && !p.peek().newline {
		p.take()
	}
	if p.next.kind != word {
		return p.signature(f)
	}
	f.from, f.head, f.body = len(p.tokens), "1", p.next.end()
	p.emit("(", plain)
	p.take()
	p.emit(")", plain)
	return false
}

func (p *parser) atClass() bool {
	return p.is("class", "@") || p.is("abstract") && p.beforeWord() && p.peek().text == "class"
}

func (p *parser) class() (name string) {
	p.decorators()
	if p.is("abstract") {
		p.skip()
	}
	p.expect("class")
	if p.next.kind == word && !p.is("extends", "implements") {
		name = p.take()
	}
	p.typeParameters()
	if p.eat("extends") {
		if p.operand(); p.is("<") {
			p.erased(p.typeArguments)
		}
	}
	p.erased(func() {
		for p.eat("implements", ",") {
			p.typ()
		}
	})
	p.expect("{")
	for p.before("}") {
		if p.is(";") {
			p.skip()
		} else {
			p.member()
		}
	}
	p.expect("}")
	return name
}

func (p *parser) decorators() {
	for p.eat("@") {
		p.decorated = true
		p.effects++
		p.primary()
		for p.eat(".") {
			p.word(property)
		}
		if p.typed && p.is("<") {
			p.erased(p.typeArguments)
		}
		if p.is("(") {
			p.arguments()
		}
	}
}

// atModifier reports whether one of these words is next, and is not itself a member's name.
func (p *parser) atModifier(words ...string) bool {
	if !p.is(words...) {
		return false
	}
	after := p.peek()
	if after.newline && !p.is("static", "get", "set") {
		return false
	}
	return after.kind != sign || after.text == "[" || after.text == "*"
}

func (p *parser) member() {
	if p.is("static") && p.peek().text == "{" {
		p.take()
		p.effects++
		p.block(false)
		return
	}
	m, f := p.mark(), p.begin()
	p.decorators()
	static, ambient := p.modifiers()
	if p.atIndexSignature() {
		p.balanced()
		ambient = true
	} else {
		f.label = p.key()
	}
	if p.is("?") {
		p.skip()
	}
	if p.is("(", "<") {
		if p.method(f) {
			return
		}
		ambient = true
	}
	p.annotation()
	if effects := p.effects; p.eat("=") {
		if p.assignment(); !static {
			p.effects = effects
		}
	}
	if p.semicolon(); ambient {
		p.erase(m)
	}
}

func (p *parser) modifiers() (static, ambient bool) {
	for {
		switch {
		case p.atModifier("public", "private", "protected", "readonly", "override", "declare", "abstract"):
			ambient = ambient || p.is("declare", "abstract")
			p.skip()
		case p.atModifier("static", "async", "get", "set", "accessor") || p.is("*"):
			static = p.take() == "static" || static
		default:
			return static, ambient
		}
	}
}

func (p *parser) atIndexSignature() bool {
	return p.typed && p.is("[") && lex(p.src, p.peek().end()).text == ":"
}

// key reads the name of a member or a property.
func (p *parser) key() string {
	if p.eat("[") {
		p.assignment()
		name := p.back(1)
		p.expect("]")
		return name
	}
	if p.next.kind == sign {
		p.fail()
	}
	return p.take()
}
