package javascript

import "strings"

// markup reads JSX, which calls a factory that it does not name.
func (p *parser) markup() {
	p.effects++
	for _, factory := range []string{"React", "Fragment", "createElement", "h", "jsx"} {
		p.emit(factory, variable)
	}
	p.tag()
	p.take()
}

// tag reads an element up to its last ">", since text may follow that.
func (p *parser) tag() {
	defer p.leave()
	if !p.enter() {
		return
	}
	p.expect("<")
	if !p.is(">") {
		p.tagName()
	}
	if p.is("<") {
		p.erased(p.typeArguments)
	}
	for p.before(">") && !p.is("/") {
		p.attribute()
	}
	if !p.eat("/") {
		p.children()
	}
	if !p.is(">") {
		p.fail()
	}
}

func (p *parser) tagName() {
	p.markupWord(variable)
	for p.eat(".") {
		p.markupWord(property)
	}
}

func (p *parser) markupWord(role role) {
	rest, size := p.rest(), len(p.next.text)
	for p.next.kind == word && size < len(rest) && (rest[size] == '-' || rest[size] == ':') {
		size += 1 + wordLength(rest[size+1:])
	}
	p.resize(size)
	p.word(role)
}

func (p *parser) attribute() {
	if !p.is("{") {
		if p.markupWord(plain); !p.eat("=") {
			return
		}
	}
	switch rest := p.rest(); {
	case p.eat("{"):
		p.element()
		p.expect("}")
	case strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'"):
		size := strings.IndexByte(rest[1:], rest[0])
		if size < 0 {
			p.fail()
		}
		p.resize(size + 2)
		p.take()
	default:
		p.markup()
	}
}

// children begins at the ">" of an opening tag, and ends at that of the closing one.
func (p *parser) children() {
	for p.is(">", "}") {
		p.emit(p.next.text, plain)
		from := p.next.end()
		size := strings.IndexAny(p.src[from:], "<{")
		if size < 0 {
			break
		}
		if shown := markupText(p.src[from : from+size]); shown != "" {
			p.emit("<text>"+shown, plain)
		}
		p.moveTo(from + size)
		switch {
		case p.eat("{"):
			if !p.is("}") {
				p.element()
			}
		case p.peek().text == "/":
			p.take()
			if p.take(); !p.is(">") {
				p.tagName()
			}
			return
		default:
			p.tag()
		}
	}
	p.fail()
}

// markupText drops the space around line ends, as JSX does.
func markupText(s string) string {
	var kept []string
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		if i > 0 {
			line = strings.TrimLeft(line, " \t")
		}
		if i < len(lines)-1 {
			line = strings.TrimRight(line, " \t\r")
		}
		if line != "" {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}
