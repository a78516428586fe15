// Package script splits the code of scripting languages into tokens, well enough
// to tell what runs from what is only text. It never fails and takes linear time.
package script

import "strings"

// A Language decides how strings and comments are written.
type Language int

// The languages.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	PHP
	Awk
)

// A Kind is a class of tokens.
type Kind uint8

// The kinds. A line's end is the Mark ";".
const (
	Mark Kind = iota
	Name
	String
)

// A Token is a word, a string's value or a punctuation mark. A string with code
// in it, such as f"a{b}", becomes the tokens of ("a" + (b) + ""). A `command` in
// backticks becomes a call of qx.
type Token struct {
	Kind Kind
	Text string
}

// MaxTokens is where [Tokens] gives up: about 3,000 lines of code.
const MaxTokens = 30_000

// maxDepth bounds the nesting of code within strings.
const maxDepth = 3

type scanner struct {
	language Language
	tokens   []Token
}

// Tokens splits code, leaving out comments and patterns.
func Tokens(language Language, code string) []Token {
	s := scanner{language, make([]Token, 0, min(len(code)/3, MaxTokens))}
	s.scan(strings.TrimPrefix(code, "\uFEFF"), 0)
	return s.tokens
}

func (s *scanner) add(kind Kind, texts ...string) {
	for _, text := range texts {
		s.tokens = append(s.tokens, Token{kind, text})
	}
}

func isWord(b byte) bool {
	letter := b|32 >= 'a' && b|32 <= 'z' || b >= 0x80
	digit := b >= '0' && b <= '9'
	return letter || digit || b == '_' || b == '$'
}

func word(code string) string {
	n := 0
	for n < len(code) && isWord(code[n]) {
		n++
	}
	return code[:n]
}

func (s *scanner) scan(code string, depth int) {
	slashes := s.language == JavaScript || s.language == PHP
	for code != "" && len(s.tokens) < MaxTokens {
		b, two := code[0], code[:min(2, len(code))]
		switch {
		case two == "\\\n":
			code = code[2:]
		case b == ' ' || b == '\t' || b == '\r' || b == '\\':
			code = code[1:]
		case b == '\n':
			code = strings.TrimLeft(code, " \t\r\n")
			if !strings.HasPrefix(code, ".") { // a line that starts with a dot goes on with a chain of calls
				s.add(Mark, ";")
			}
		case b == '#' && (s.language != JavaScript || two == "#!"), slashes && two == "//":
			_, code, _ = strings.Cut(code, "\n")
			s.add(Mark, ";")
		case slashes && two == "/*":
			_, code, _ = strings.Cut(code[2:], "*/")
		case b == '"' || b == '\'' || b == '`':
			code = s.quoted(code, "", depth)
		case b == '/' && s.language != Python && s.language != PHP && s.expectsValue():
			_, code = until(code[1:], "/")
			s.add(Name, "0")
		case two == "%x" && s.language == Ruby && len(code) > 2 && !isWord(code[2]):
			code = s.delimited("qx", code[2:], depth)
		case isWord(b):
			code = s.name(code, depth)
		case strings.Contains(" == != => -> :: && || += <= >= ?. ?? := ", " "+two+" "):
			s.add(Mark, two)
			code = code[2:]
		default:
			s.add(Mark, code[:1])
			code = code[1:]
		}
	}
}

func (s *scanner) name(code string, depth int) string {
	w := word(code)
	rest := code[len(w):]
	switch {
	case rest == "":
	case s.language == Python && isStringPrefix(w) && (rest[0] == '"' || rest[0] == '\''):
		return s.quoted(rest, strings.ToLower(w), depth)
	case s.language == Perl && isQuoteOperator(w) && strings.Contains("({[/", rest[:1]):
		return s.delimited(w, rest, depth)
	case s.language == Perl && (w == "s" || w == "tr") && strings.Contains("/|#!,", rest[:1]):
		_, after := until(rest[1:], rest[:1])
		_, rest = until(after, rest[:1])
	case s.language == Ruby && rest[0] == '?':
		w, rest = code[:len(w)+1], rest[1:]
	}
	s.add(Name, w)
	return rest
}

// isStringPrefix knows Python's prefixes, as in f"…" and rb"…".
func isStringPrefix(w string) bool { return len(w) <= 2 && strings.Trim(w, "rbfuRBFU") == "" }

// isQuoteOperator knows Perl's, as in qq(…).
func isQuoteOperator(w string) bool { return w == "q" || w == "qq" || w == "qx" }

// expectsValue reports whether a slash here starts a pattern, not a division.
func (s *scanner) expectsValue() bool {
	if len(s.tokens) == 0 {
		return true
	}
	last := s.tokens[len(s.tokens)-1]
	if last.Kind == Mark {
		return last.Text != ")" && last.Text != "]"
	}
	return last.Kind == Name && strings.Contains(" if unless return split m grep ", " "+last.Text+" ")
}

// until cuts code at the first end that no backslash escapes.
func until(code, end string) (body, rest string) {
	for i := 0; i < len(code); i++ {
		if code[i] == '\\' {
			i++
		} else if code[i] == end[0] && strings.HasPrefix(code[i:], end) {
			return code[:i], code[i+len(end):]
		}
	}
	return code, ""
}

func (s *scanner) delimited(operator, code string, depth int) string {
	end := code[:1]
	if i := strings.Index("({[", end); i >= 0 {
		end = ")}]"[i : i+1]
	}
	body, rest := until(code[1:], end)
	s.add(Name, operator)
	s.text(body, s.opener(), false, depth)
	return rest
}

// opener is what starts code within a string that may hold some.
func (s *scanner) opener() string {
	return [...]string{Python: "{", JavaScript: "${", Ruby: "#{", Perl: "$", PHP: "$", Awk: ""}[s.language]
}

func (s *scanner) quoted(code, prefix string, depth int) string {
	quote, opener := code[:1], ""
	if triple := strings.Repeat(quote, 3); s.language == Python && strings.HasPrefix(code, triple) {
		quote = triple
	}
	body, rest := until(code[len(quote):], quote)
	if quote == "`" && s.language != JavaScript {
		s.add(Name, "qx")
	}
	if quote == "`" || strings.Contains(prefix, "f") || quote == `"` && s.language > JavaScript {
		opener = s.opener()
	}
	if opener == "" || quote != "`" && !strings.Contains(body, opener) {
		s.add(String, unescape(body, strings.Contains(prefix, "r")))
	} else {
		s.text(body, opener, strings.Contains(prefix, "r"), depth)
	}
	return rest
}

// text adds a string that holds code, each piece of which starts with opener.
func (s *scanner) text(body, opener string, raw bool, depth int) {
	s.add(Mark, "(")
	for opener != "" && depth < maxDepth && len(s.tokens) < MaxTokens {
		before, rest := until(body, opener)
		if rest == "" {
			break
		}
		s.add(String, unescape(before, raw))
		if opener == "{" && rest[0] == '{' {
			s.add(Mark, "+")
			body = rest[1:]
			continue
		}
		inner := "$" + word(rest)
		if opener != "$" {
			inner, body, _ = strings.Cut(rest, "}")
		} else {
			body = rest[len(inner)-1:]
			if strings.HasPrefix(body, "{") { // $ENV{HOME}
				key, after, _ := strings.Cut(body, "}")
				inner, body = inner+key+"}", after
			}
		}
		s.add(Mark, "+", "(")
		s.scan(inner, depth+1)
		s.add(Mark, ")", "+")
	}
	s.add(String, unescape(body, raw))
	s.add(Mark, ")")
}

func unescape(body string, raw bool) string {
	if raw || !strings.Contains(body, `\`) {
		return body
	}
	out := make([]byte, 0, len(body))
	for i := 0; i < len(body); i++ {
		b := body[i]
		if b == '\\' && i+1 < len(body) {
			if k := strings.IndexByte("nt\\'\"`$", body[i+1]); k >= 0 {
				b = "\n\t\\'\"`$"[k]
				i++
			}
		}
		out = append(out, b)
	}
	return string(out)
}
