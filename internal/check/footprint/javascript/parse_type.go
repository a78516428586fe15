package javascript

// annotation passes a colon and a type, with a "?" or a "!" before them.
func (p *parser) annotation() {
	if !p.typed {
		return
	}
	if p.is("?", "!") && !p.next.newline {
		p.skip()
	}
	if p.is(":") {
		p.erased(func() {
			p.take()
			p.typ()
		})
	}
}

func (p *parser) typeParameters() {
	if !p.typed || !p.is("<") {
		return
	}
	m := p.mark()
	p.list("<", ">", func() {
		for p.is("const", "in", "out") && p.beforeWord() && p.peek().text != "extends" {
			p.take()
		}
		p.word(plain)
		for p.eat("extends", "=") {
			p.typ()
		}
	})
	p.erase(m)
}

func (p *parser) typeArguments() { p.list("<", ">", p.typ) }

func (p *parser) typ() {
	defer p.leave()
	if !p.enter() {
		return
	}
	p.eat("|", "&")
	for more := true; more; more = p.eat("|", "&") {
		for p.atTypeOperator() {
			p.take()
		}
		p.simpleType()
		for p.is("[") && !p.next.newline {
			p.balanced()
		}
	}
	if !p.next.newline && p.eat("is") {
		p.typ()
	}
	if !p.next.newline && p.eat("extends") {
		if p.typ(); p.eat("?") {
			p.typ()
			p.expect(":")
			p.typ()
		}
	}
}

func (p *parser) atTypeOperator() bool {
	return p.is("keyof", "typeof", "readonly", "new", "-") ||
		p.is("unique", "infer", "asserts", "abstract") && p.beforeWord()
}

func (p *parser) simpleType() {
	signature := func() bool {
		p.typeParameters()
		p.parameters()
		return p.eat("=>")
	}
	switch {
	case p.is("(", "<") && p.attempt(signature):
		p.typ()
	case p.eat("("):
		p.typ()
		p.expect(")")
	case p.is("{", "[", "`"):
		p.balanced()
	case p.next.kind == quoted || p.next.kind == number:
		p.take()
	default:
		if p.word(variable) == "import" {
			p.balanced()
		}
		for p.eat(".") {
			p.word(property)
		}
		if p.is("<") && !p.next.newline {
			p.typeArguments()
		}
	}
}

// balanced passes one lexeme of a type, or brackets with all that is in them.
func (p *parser) balanced() {
	defer p.leave()
	closing := ""
	switch {
	case !p.enter():
	case p.is("("):
		closing = ")"
	case p.is("["):
		closing = "]"
	case p.is("{"):
		closing = "}"
	case p.is("`"):
		p.template(p.typ)
	case p.is(")", "]", "}", "/"):
		p.fail()
	default:
		p.inlined = p.inlined || p.is("const") && p.atEnum()
		p.take()
	}
	if closing != "" {
		for p.take(); p.before(closing); {
			p.balanced()
		}
		p.expect(closing)
	}
}

// typeDeclaration reads a statement that only TypeScript has, if one is next.
func (p *parser) typeDeclaration() bool {
	if !p.is("type", "interface", "declare", "namespace", "module") || !p.beforeWord() {
		return false
	}
	m := p.mark()
	switch p.take() {
	case "type":
		p.take()
		p.typeParameters()
		p.expect("=")
		p.typ()
		p.semicolon()
	case "interface":
		p.take()
		p.typeParameters()
		for p.eat("extends", ",") {
			p.typ()
		}
		p.balanced()
	case "declare":
		p.ambient()
	default:
		if p.namespace() {
			return true
		}
	}
	p.erase(m)
	return true
}

func (p *parser) ambient() {
	if !p.eat("global", "module", "namespace") {
		p.statement()
		return
	}
	for !p.is("{") && !p.atStatementEnd() {
		p.take()
	}
	if p.is("{") {
		p.balanced()
	} else {
		p.semicolon()
	}
}

// namespace reports whether the one that it reads holds values.
func (p *parser) namespace() bool {
	for more := true; more; more = p.eat(".") {
		p.word(variable)
	}
	from := len(p.tokens)
	p.block(false)
	p.effects++
	for _, t := range p.tokens[from:] {
		if t.text != "{" && t.text != "export" && t.text != "}" {
			return true
		}
	}
	return false
}

func (p *parser) atEnum() bool {
	return p.typed && (p.is("enum") || p.is("const") && p.peek().text == "enum")
}

func (p *parser) enum() string {
	p.inlined = p.eat("const") || p.inlined
	p.take()
	name := p.word(plain)
	p.list("{", "}", func() {
		if p.key(); p.eat("=") {
			p.assignment()
		}
	})
	return name
}
