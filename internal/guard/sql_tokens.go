package guard

import (
	"strings"
)

// A sqlToken is a word, a literal or a sign. Comments leave none.
type sqlToken struct {
	kind sqlKind
	text string // without its quotes
}

type sqlKind uint8

const (
	sqlSign   sqlKind = iota
	sqlWord           // a keyword, a bare name or a number
	sqlName           // a quoted name
	sqlString         // in single or dollar quotes
)

// is reports whether the token is one of the space-separated keywords or signs.
func (t sqlToken) is(words string) bool {
	if t.kind > sqlWord || t.text == "" {
		return false
	}
	for word := range strings.SplitSeq(words, " ") {
		if len(word) == len(t.text) && strings.EqualFold(word, t.text) {
			return true
		}
	}
	return false
}

// nesting is how the token changes the depth of parentheses.
func (t sqlToken) nesting() int {
	switch t {
	case sqlToken{sqlSign, "("}:
		return 1
	case sqlToken{sqlSign, ")"}:
		return -1
	}
	return 0
}

type sqlTokens []sqlToken

// at is the token at i, or an empty one past either end.
func (s sqlTokens) at(i int) sqlToken {
	if i < 0 || i >= len(s) {
		return sqlToken{}
	}
	return s[i]
}

// skip drops the leading tokens that are among words.
func (s sqlTokens) skip(words string) sqlTokens {
	for s.at(0).is(words) {
		s = s[1:]
	}
	return s
}

// find is the place of the first of words outside parentheses. Failing that it
// is the place of the parenthesis that closes around s, or the length.
func (s sqlTokens) find(words string) int {
	depth := 0
	for i, t := range s {
		depth += t.nesting()
		if depth < 0 || depth == 0 && t.is(words) {
			return i
		}
	}
	return len(s)
}

// name reads a dotted name, in lower case, from the start.
func (s sqlTokens) name() (name string, rest sqlTokens) {
	var parts []string
	for s.at(0).kind != sqlSign {
		parts = append(parts, strings.ToLower(s[0].text))
		s = s[1:]
		if !s.at(0).is(".") {
			break
		}
		s = s[1:]
	}
	return strings.Join(parts, "."), s
}

// sqlStatements splits text in one pass, and shows each statement to visit,
// which must not keep it. With mysql, # starts a comment and \ escapes in strings.
func sqlStatements(text string, mysql bool, visit func(sqlTokens)) {
	var statement sqlTokens
	end := func() {
		if len(statement) > 0 {
			visit(statement)
		}
		statement = statement[:0]
	}
	for text = strings.TrimPrefix(text, "\uFEFF"); text != ""; {
		token, rest := nextSQLToken(text, mysql)
		switch {
		case token.is("; GO"):
			end()
		case token.is(`\`), token.is(".") && len(statement) == 0: // the client's own command
			end()
			if !mysql {
				_, rest, _ = strings.Cut(rest, "\n")
			} else if rest != "" {
				rest = rest[1:]
			}
		case token != sqlToken{}:
			statement = append(statement, token)
		}
		text = rest
	}
	end()
}

// nextSQLToken takes at least one byte. Space and comments give an empty token.
func nextSQLToken(text string, mysql bool) (token sqlToken, rest string) {
	first := text[0]
	switch {
	case first <= ' ':
		return token, text[1:]
	case strings.HasPrefix(text, "--"), mysql && first == '#':
		_, rest, _ = strings.Cut(text, "\n")
		return token, rest
	case mysql && strings.HasPrefix(text, "/*!"): // MySQL runs what this holds
		return token, strings.TrimLeft(text[3:], "0123456789")
	case strings.HasPrefix(text, "/*"):
		_, rest, _ = strings.Cut(text[2:], "*/")
		return token, rest
	case first == '\'':
		return quotedSQL(sqlString, text, mysql)
	case (first == 'E' || first == 'e') && strings.HasPrefix(text[1:], "'"):
		return quotedSQL(sqlString, text[1:], true)
	case first == '"' || first == '`':
		return quotedSQL(sqlName, text, mysql)
	case first == '[':
		if n := 1 + sqlWordLength(text[1:]); strings.HasPrefix(text[n:], "]") {
			return sqlToken{sqlName, text[1:n]}, text[n+1:]
		}
	case first == '$' && !mysql:
		if n := 1 + sqlWordLength(text[1:]); strings.HasPrefix(text[n:], "$") {
			body, rest, _ := strings.Cut(text[n+1:], text[:n+1])
			return sqlToken{sqlString, body}, rest
		}
	}
	if n := sqlWordLength(text); n > 0 {
		return sqlToken{sqlWord, text[:n]}, text[n:]
	}
	return sqlToken{sqlSign, text[:1]}, text[1:]
}

func sqlWordLength(text string) int {
	for i := range len(text) {
		b := text[i]
		letter := b|0x20 >= 'a' && b|0x20 <= 'z' || b >= 0x80 || b == '_'
		digit := b >= '0' && b <= '9'
		sigil := i == 0 && (b == '#' || b == '@') // T-SQL's temporary tables and variables
		if !letter && !digit && !sigil {
			return i
		}
	}
	return len(text)
}

func quotedSQL(kind sqlKind, text string, escapes bool) (token sqlToken, rest string) {
	for i := 1; i < len(text); i++ {
		doubledQuote := text[i] == text[0] && i+1 < len(text) && text[i+1] == text[0]
		if doubledQuote || escapes && text[i] == '\\' {
			i++
		} else if text[i] == text[0] {
			return sqlToken{kind, text[1:i]}, text[i+1:]
		}
	}
	return sqlToken{kind, text[1:]}, ""
}
