package javascript

import (
	"slices"
	"strings"
)

// statement reads one, and returns the names that it declares.
func (p *parser) statement() []string {
	defer p.leave()
	if !p.enter() {
		return nil
	}
	if names, found := p.declaration(); found {
		return names
	}
	p.effects++
	if !p.control() {
		if p.next.kind == word && p.peek().text == ":" {
			p.take()
			p.take()
			p.statement()
			return nil
		}
		p.expression()
		p.semicolon()
	}
	return nil
}

func (p *parser) declaration() (names []string, found bool) {
	switch {
	case p.atFunction():
		m := p.mark()
		name, hasBody := p.keywordFunction()
		if !hasBody {
			p.semicolon()
			p.erase(m)
		}
		return []string{name}, true
	case p.atClass():
		return []string{p.class()}, true
	case p.atEnum():
		return []string{p.enum()}, true
	case p.atVariables():
		names = p.variables()
		p.semicolon()
		return names, true
	}
	return nil, p.typed && p.typeDeclaration()
}

func (p *parser) atVariables() bool {
	switch p.next.text {
	case "var", "const":
		return true
	case "let":
		after := p.peek()
		return after.kind == word || after.text == "[" || after.text == "{"
	case "using":
		return p.beforeWord()
	case "await":
		return p.peek().text == "using"
	}
	return false
}

func (p *parser) variables() (names []string) {
	if p.eat("await"); p.take() == "using" {
		p.effects++
	}
	for more := true; more; more = p.eat(",") {
		names = p.pattern(names)
		p.annotation()
		if p.eat("=") {
			p.assignment()
		}
	}
	return names
}

// pattern reads what a value is bound to, and adds its names.
func (p *parser) pattern(names []string) []string {
	defer p.leave()
	if !p.enter() {
		return nil
	}
	element := func() {
		if names = p.pattern(names); p.eat("=") {
			p.assignment()
		}
	}
	switch {
	case p.is("["):
		p.array(func() {
			p.eat("...")
			element()
		})
	case p.is("{"):
		p.list("{", "}", func() {
			short := p.eat("...") || p.next.kind == word && p.peek().text != ":"
			if !short {
				p.key()
				p.expect(":")
			}
			element()
		})
	default:
		names = append(names, p.word(plain))
	}
	return names
}

// control reads a statement that begins with a keyword or a sign of its own, if one is next.
func (p *parser) control() bool {
	switch p.next.text {
	case "{":
		p.block(false)
	case ";":
		p.take()
	case "if":
		p.ifStatement()
	case "while":
		p.take()
		p.parenthesized()
		p.statement()
	case "do":
		p.take()
		p.statement()
		p.expect("while")
		p.parenthesized()
		p.eat(";")
	case "for":
		p.forStatement()
	case "switch":
		p.switchStatement()
	case "try":
		p.tryStatement()
	case "return", "throw", "break", "continue":
		if p.take(); !p.atStatementEnd() {
			p.expression()
		}
		p.semicolon()
	case "with": // any name in it may be a property
		p.fail()
	case "export": // in a namespace
		p.take()
		p.statement()
	default:
		return false
	}
	return true
}

func (p *parser) ifStatement() {
	for p.eat("if") {
		p.parenthesized()
		if p.statement(); !p.eat("else") {
			return
		}
	}
	p.statement()
}

func (p *parser) forStatement() {
	p.take()
	p.eat("await")
	p.expect("(")
	if p.atVariables() {
		p.variables()
	}
	for p.before(")") {
		if !p.eat(";", "in", "of") {
			p.expression()
		}
	}
	p.expect(")")
	p.statement()
}

func (p *parser) switchStatement() {
	p.take()
	p.parenthesized()
	p.expect("{")
	for p.before("}") {
		switch {
		case p.eat("case"):
			p.beforeColon()
			p.expect(":")
		case p.eat("default"):
			p.expect(":")
		default:
			p.statement()
		}
	}
	p.expect("}")
}

func (p *parser) tryStatement() {
	p.take()
	p.block(false)
	if p.eat("catch") {
		if p.is("(") {
			p.parameters()
		}
		p.block(false)
	}
	if p.eat("finally") {
		p.block(false)
	}
}

func (p *parser) block(isBody bool) {
	p.expect("{")
	for p.before("}") {
		if p.is(";") {
			p.skip()
			continue
		}
		m := p.mark()
		names := p.statement()
		if p.noteTest(m.tokens); isBody && len(names) == 1 {
			p.noteClosure(m, names[0])
		}
	}
	p.expect("}")
}

// noteClosure finds out whether the statement since a mark does nothing but give a function a name.
func (p *parser) noteClosure(m mark, name string) {
	if p.failed || len(p.functions) == m.functions {
		return
	}
	f := &p.functions[len(p.functions)-1]
	isOther := func(t token) bool {
		declaring := []string{name, "const", "let", "=", "async", "function", "*", ";"}
		return t.role == variable || !slices.Contains(declaring, t.text)
	}
	lead := p.tokens[m.tokens:f.from]
	if !slices.ContainsFunc(lead, isOther) && !slices.ContainsFunc(p.tokens[f.to:], isOther) {
		f.declares, f.head, f.span = name, textOf(lead)+f.head, span{m.tokens, len(p.tokens)}
	}
}

// noteTest finds out whether the statement from a token on is one whole test or group, which leaves others alone.
func (p *parser) noteTest(from int) {
	tokens := p.tokens[from:]
	if len(tokens) < 4 || !isGroup(tokens[0]) && tokens[0].text != "test" && tokens[0].text != "it" {
		return
	}
	const links = " ; . each for skip todo skipIf runIf concurrent sequential fails failing "
	depth := 0
	for i, t := range tokens[1:] {
		replacesModule := i > 0 && (tokens[i-1].text == "vi" || tokens[i-1].text == "jest") &&
			slices.Contains([]string{"mock", "unmock", "hoisted"}, t.text)
		switch {
		case replacesModule || slices.Contains([]string{"only", "fit", "fdescribe"}, strings.Trim(t.text, `"'`)):
			return
		case t.text == "(":
			depth++
		case t.text == ")":
			depth--
		case depth == 0 && !strings.Contains(links, " "+t.text+" "):
			return
		}
	}
	p.tests = append(p.tests, span{from, len(p.tokens)})
}

func isGroup(t token) bool { return t.text == "describe" || t.text == "suite" || t.text == "context" }
