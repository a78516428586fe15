package javascript

import (
	"slices"
	"strings"
)

func (p *parser) expression() {
	for more := true; more; more = p.eat(",") {
		p.assignment()
	}
}

func (p *parser) parenthesized() {
	p.expect("(")
	p.expression()
	p.expect(")")
}

func (p *parser) assignment() { p.assignmentBefore(false) }

func (p *parser) beforeColon() { p.assignmentBefore(true) }

// assignmentBefore reads an expression without commas. Which operator binds first makes no difference here.
func (p *parser) assignmentBefore(colon bool) {
	defer p.leave()
	if !p.enter() {
		return
	}
	for !p.failed {
		if p.eat("yield") {
			if p.next.newline || p.is(")", "]", "}", ",", ";", ":") {
				return
			}
			p.eat("*")
			continue
		}
		if p.arrow(colon) {
			return
		}
		p.binary()
		switch {
		case p.eat("?"):
			p.beforeColon()
			p.expect(":")
		case p.eat("=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", ">>=", ">>>=", "&=", "|=", "^=", "&&=", "||=", "??="):
			p.effects++
		default:
			return
		}
	}
}

func (p *parser) binary() {
	for more := true; more; more = p.operator() {
		p.unary()
		for p.typed && !p.next.newline && p.is("as", "satisfies") {
			p.skip()
			p.erased(p.typ)
		}
	}
}

func (p *parser) operator() bool {
	switch p.next.text {
	case ">":
		rest := p.rest()[:min(4, len(p.rest()))]
		size := len(rest) - len(strings.TrimLeft(rest, ">"))
		if strings.HasPrefix(rest[size:], "=") {
			size++
		}
		p.resize(size)
		return p.eat(">", ">=", ">>", ">>>")
	case "+", "-", "*", "/", "%", "**", "<", "<=", "<<", "==", "!=", "===", "!==", "&", "|", "^", "&&", "||", "??",
		"in", "instanceof":
		p.take()
		return true
	}
	return false
}

func (p *parser) unary() {
	for {
		switch {
		case p.eat("!", "-", "+", "~", "typeof", "void"):
		case p.eat("++", "--", "delete", "await"):
			p.effects++
		case p.is("<") && !p.jsx:
			p.erased(p.typeArguments)
		default:
			if p.operand(); !p.next.newline && p.eat("++", "--") {
				p.effects++
			}
			return
		}
	}
}

// operand reads a value with the properties and calls that follow it.
func (p *parser) operand() {
	from := len(p.tokens)
	promised := strings.Contains(p.next.gap, "__PURE__")
	constructs := false
	for p.is("new") && p.peek().text != "." {
		p.take()
		constructs = true
	}
	p.primary()
	calls := 0
	for {
		switch {
		case p.is("("):
			if !p.onlyMakesValue(from) {
				calls++
			}
			constructs = false
			p.arguments()
		case p.is("`"):
			calls++
			p.template(p.expression)
		case p.access():
		default:
			if promised {
				calls = max(0, calls-1)
			} else if constructs {
				calls++
			}
			p.effects += calls
			return
		}
	}
}

// onlyMakesValue reports whether the tokens from one on name a built-in whose call changes nothing.
func (p *parser) onlyMakesValue(from int) bool {
	if len(p.tokens)-from > 3 {
		return false
	}
	callee := strings.ReplaceAll(textOf(p.tokens[from:]), "\x00", "")
	if callee == "Object.freeze" {
		return p.peek().text == "{" || p.peek().text == "["
	}
	return slices.Contains([]string{"newSet", "newMap", "newWeakSet", "newWeakMap", "newRegExp", "RegExp", "Symbol",
		"Symbol.for", "BigInt", "Object.create", "Object.keys", "Object.values", "Object.entries"}, callee)
}

// access reads a property, an index, or a type that clings to a value, if one is next.
func (p *parser) access() bool {
	switch {
	case p.eat("."):
		p.word(property)
	case p.eat("?."):
		if p.next.kind == word {
			p.word(property)
		}
	case p.eat("["):
		p.expression()
		p.expect("]")
	case p.typed && p.is("!") && !p.next.newline:
		p.skip()
	case p.typed && p.is("<"):
		return p.attempt(func() bool {
			p.erased(p.typeArguments)
			return p.is("(", "`", ")", "]", "}", ",", ";", "?.", "as", "implements") || p.atStatementEnd()
		})
	default:
		return false
	}
	return true
}

func (p *parser) arguments() { p.list("(", ")", p.element) }

func (p *parser) element() {
	p.eat("...")
	p.assignment()
}

// array is a list in which a comma alone makes a hole.
func (p *parser) array(item func()) {
	p.list("[", "]", func() {
		if p.is(",") {
			p.emit("undefined,", plain)
		} else {
			item()
		}
	})
}

func (p *parser) primary() {
	defer p.leave()
	switch {
	case !p.enter():
	case p.next.kind == quoted:
		p.takeAs(text)
	case p.next.kind == number:
		p.take()
	case p.is("("):
		p.parenthesized()
	case p.is("["):
		p.array(p.element)
	case p.is("{"):
		p.list("{", "}", p.property)
	case p.is("`"):
		p.template(p.expression)
	case p.is("/", "/="):
		p.resize(regexpLength(p.rest()))
		p.take()
	case p.is("<") && p.jsx:
		p.markup()
	case p.atFunction():
		if _, hasBody := p.keywordFunction(); !hasBody {
			p.fail()
		}
	case p.atClass():
		p.class()
	case p.is("eval") && p.peek().text == "(": // it can use any name
		p.fail()
	default:
		p.word(variable)
	}
}

func (p *parser) property() {
	if p.is("...") {
		p.element()
		return
	}
	if p.next.kind == word && slices.Contains([]string{",", "}", "="}, p.peek().text) {
		p.assignment()
		return
	}
	f := p.begin()
	for p.atModifier("async", "get", "set") || p.is("*") {
		p.take()
	}
	if f.label = p.key(); p.eat(":") {
		p.assignment()
	} else if !p.method(f) {
		p.fail()
	}
}

func (p *parser) template(inside func()) {
	for {
		p.resize(templateLength(p.rest()))
		piece := p.next.text
		p.emit(strings.ReplaceAll(piece, "\r\n", "\n"), plain)
		if p.skip(); !strings.HasSuffix(piece, "{") {
			return
		}
		if inside(); !p.is("}") {
			p.fail()
		}
	}
}
