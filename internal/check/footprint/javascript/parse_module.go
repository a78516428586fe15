package javascript

import (
	"cmp"
	"slices"
)

// A binding is where an imported or exported name comes from.
type binding struct {
	from string // the module as it is written, or "" for this one
	name string // "*" for all of it
}

// A request is an import or an export that loads a module.
type request struct {
	from string
	// names are those that an import declares. TypeScript may drop it if none is used as a value.
	names []string
}

// A module is what a file takes from others and gives to them.
type module struct {
	isESM      bool
	requests   []request
	imports    map[string]binding
	exports    map[string]binding
	stars      []string // the modules of "export * from"
	statements []statement
}

// A statement is one at the top level.
type statement struct {
	span
	names   []string
	effects bool
}

func (p *parser) topLevel() {
	p.imports, p.exports = map[string]binding{}, map[string]binding{}
	for p.next.kind != endOfFile {
		m := p.mark()
		var names []string
		p.decorators()
		switch {
		case p.is(";"):
			p.skip()
		case p.is("import") && p.peek().text != "(" && p.peek().text != ".":
			p.isESM = true
			p.importStatement()
		case p.is("export"):
			p.isESM = true
			names = p.exportStatement()
		default:
			names = p.statement()
			p.noteTest(m.tokens)
		}
		if len(p.tokens) > m.tokens {
			effects := p.effects > m.effects || len(names) == 0
			p.statements = append(p.statements, statement{span{m.tokens, len(p.tokens)}, names, effects})
		}
	}
}

func (p *parser) importStatement() {
	m := p.mark()
	p.take()
	typeOnly := p.is("type") && !slices.Contains([]string{",", "from", "="}, p.peek().text)
	if typeOnly {
		p.skip()
	}
	if p.next.kind == word && p.peek().text == "=" {
		if p.statement(); typeOnly {
			p.erase(m)
		}
		return
	}
	var names [][2]string
	if p.next.kind != quoted {
		for more := true; more; more = p.eat(",") {
			names = append(names, p.clause()...)
		}
		p.expect("from")
	}
	r := request{from: p.specifier(typeOnly)}
	if p.drop(m); typeOnly {
		return
	}
	for _, pair := range names {
		p.imports[pair[1]], r.names = binding{r.from, pair[0]}, append(r.names, pair[1])
	}
	p.requests = append(p.requests, r)
}

// clause reads names that are imported or exported, each with what it is called after "as".
func (p *parser) clause() (names [][2]string) {
	switch {
	case p.is("{"):
		p.list("{", "}", func() {
			typeOnly := p.is("type") && p.peek().kind == word && p.peek().text != "as"
			if typeOnly {
				p.skip()
			}
			name := p.word(plain)
			if pair := p.renamed(name); !typeOnly {
				names = append(names, pair)
			}
		})
		return names
	case p.eat("*"):
		return [][2]string{p.renamed("*")}
	}
	return [][2]string{{"default", p.word(plain)}}
}

func (p *parser) renamed(name string) [2]string {
	if p.eat("as") {
		return [2]string{name, p.word(plain)}
	}
	return [2]string{name, name}
}

// specifier reads a module's name, to the end of the statement.
func (p *parser) specifier(typeOnly bool) string {
	if p.next.kind != quoted || len(p.next.text) == 2 {
		p.fail()
		return ""
	}
	from := len(p.tokens)
	name := unquoted(p.take())
	if !p.next.newline && p.eat("with", "assert") {
		if p.balanced(); !typeOnly {
			p.pragmas = append(p.pragmas, textOf(p.tokens[from:]))
		}
	}
	p.semicolon()
	return name
}

func unquoted(s string) string { return s[1 : len(s)-1] }

func (p *parser) exportStatement() []string {
	m := p.mark()
	p.skip()
	typeOnly := p.is("type") && (p.peek().text == "{" || p.peek().text == "*")
	switch {
	case typeOnly || p.is("{", "*"):
		p.exportList(typeOnly)
		p.drop(m)
		return nil
	case p.eat("=", "import"):
		return p.statement()
	case p.eat("as"):
		p.expect("namespace")
		p.statement()
		p.erase(m)
		return nil
	case p.is("default"):
		p.skip()
		name := p.defaultExport()
		if len(p.tokens) > m.tokens {
			p.exports["default"] = binding{name: name}
		}
		return []string{name}
	}
	names, found := p.declaration()
	if !found {
		p.fail()
	}
	if len(p.tokens) == m.tokens {
		return nil
	}
	if len(names) == 0 { // a namespace, which its statement does not show to be exported
		p.emit("export", plain)
	}
	for _, name := range names {
		p.exports[name] = binding{name: name}
	}
	return names
}

func (p *parser) defaultExport() string {
	if !p.atFunction() && !p.atClass() && !p.is("interface") {
		p.assignment()
		p.semicolon()
		return "default"
	}
	names, found := p.declaration()
	if !found {
		p.fail()
	}
	return cmp.Or(append(names, "default")...)
}

func (p *parser) exportList(typeOnly bool) {
	if typeOnly {
		p.skip()
	}
	names, from := p.clause(), ""
	if p.eat("from") {
		from = p.specifier(typeOnly)
	} else {
		p.semicolon()
	}
	if typeOnly {
		return
	}
	if from != "" {
		p.requests = append(p.requests, request{from: from})
	}
	for _, pair := range names {
		if pair[1] == "*" {
			p.stars = append(p.stars, from)
		} else {
			p.exports[pair[1]] = binding{from, pair[0]}
		}
	}
}
