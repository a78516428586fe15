package javascript

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	endOfFile kind = iota
	word
	number
	quoted
	sign
	invalid
)

// A lexeme is the next piece of source. What a "/", "`", "<" or ">" begins is for the parser to say.
type lexeme struct {
	kind    kind
	text    string
	at      int
	gap     string // the space and the comments before it
	newline bool   // whether the gap ends a line
}

func (l lexeme) end() int { return l.at + len(l.text) }

const lineEnds = "\n\r\u2028\u2029"

func lex(src string, from int) lexeme {
	at, newline := skipGap(src, from)
	l := lexeme{at: at, gap: src[from:at], newline: newline}
	rest, size := src[at:], 0
	switch {
	case rest == "":
	case isDigit(rest, 0) || rest[0] == '.' && isDigit(rest, 1):
		l.kind, size = number, numberLength(rest)
	case rest[0] == '"' || rest[0] == '\'':
		l.kind, size = quoted, stringLength(rest)
	case rest[0] == '#':
		l.kind, size = word, 1+wordLength(rest[1:])
	default:
		if l.kind, size = word, wordLength(rest); size == 0 {
			l.kind, size = sign, signLength(rest)
		}
	}
	if l.text = rest[:size]; size == 0 && rest != "" {
		l.kind = invalid
	}
	return l
}

// skipGap passes space and comments. It stops at a comment that has no end.
func skipGap(src string, at int) (end int, newline bool) {
	for at < len(src) {
		switch rest := src[at:]; {
		case rest[0] == ' ':
			at++
		case strings.HasPrefix(rest, "//") || at == 0 && strings.HasPrefix(rest, "#!"):
			size := strings.IndexAny(rest, lineEnds)
			if size < 0 {
				return len(src), newline
			}
			at += size
		case strings.HasPrefix(rest, "/*"):
			size := strings.Index(rest[2:], "*/")
			if size < 0 {
				return at, newline
			}
			at, newline = at+size+4, newline || strings.ContainsAny(rest[:size+2], lineEnds)
		default:
			r, size := utf8.DecodeRuneInString(rest)
			if !isSpace(r) {
				return at, newline
			}
			at, newline = at+size, newline || strings.ContainsRune(lineEnds, r)
		}
	}
	return at, newline
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }

func wordLength(s string) int {
	for i, r := range s {
		letter := 'a' <= r|0x20 && r|0x20 <= 'z' || r >= utf8.RuneSelf && !isSpace(r)
		if fits := letter || isDigit(s, i); !fits && r != '_' && r != '$' {
			return i
		}
	}
	return len(s)
}

func numberLength(s string) int {
	n := wordLength(s)
	if strings.Trim(s[:n], "0123456789_") == "" && strings.HasPrefix(s[n:], ".") {
		n += 1 + wordLength(s[n+1:])
	}
	inExponent := s[n-1]|0x20 == 'e' && !strings.ContainsAny(s[:n], "xX")
	if inExponent && isDigit(s, n+1) && (s[n] == '+' || s[n] == '-') {
		n += 1 + wordLength(s[n+1:])
	}
	return n
}

// stringLength is 0 for a string that has no end, as the functions below are for what they cannot read.
func stringLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case s[0]:
			return i + 1
		case '\n', '\r':
			return 0
		case '\\':
			if i++; strings.HasPrefix(s[i:], "\r\n") {
				i++
			}
		}
	}
	return 0
}

func regexpLength(s string) int {
	inClass := false
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\n', '\r':
			return 0
		case '\\':
			i++
		case '[', ']':
			inClass = s[i] == '['
		case '/':
			if !inClass {
				return i + 1 + wordLength(s[i+1:])
			}
		}
	}
	return 0
}

// templateLength measures from a "`" or a "}" to the next "`" or "${", with both.
func templateLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '`':
			return i + 1
		case strings.HasPrefix(s[i:], "${"):
			return i + 2
		}
	}
	return 0
}

// signLength takes a ">" alone, since it may close a type's arguments or a tag.
func signLength(s string) int {
	if strings.IndexByte("(){}[],;:~@`>", s[0]) >= 0 {
		return 1
	}
	if strings.IndexByte(".=!<+-*/%&|^?", s[0]) < 0 || strings.HasPrefix(s, "/*") {
		return 0
	}
	switch s[:min(3, len(s))] {
	case "...", "===", "!==", "**=", "<<=", "&&=", "||=", "??=":
		return min(3, len(s))
	}
	switch s[:min(2, len(s))] {
	case "=>", "==", "!=", "<=", "<<", "++", "--", "**", "&&", "||", "??", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return 2
	case "?.":
		if !isDigit(s, 2) {
			return 2
		}
	}
	return 1
}
