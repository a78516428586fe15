package compare

import (
	"strings"
	"unicode"

	"github.com/belay/belay/internal/platform/list"
)

// tokens splits a line of any common language into words, strings and single marks.
func tokens(line string) []string {
	return list.Filter(pieces(line), func(piece string) bool { return strings.TrimSpace(piece) != "" })
}

// pieces is tokens with the white space kept, so that they join to line again.
func pieces(line string) (out []string) {
	for line != "" {
		n := strings.IndexFunc(line, func(r rune) bool { return !isWordRune(r) })
		if n < 0 {
			n = len(line)
		} else if n == 0 {
			n = max(1, stringLength(line))
		}
		out, line = append(out, line[:n]), line[n:]
	}
	return out
}

// stringLength measures the string literal that s begins with, if it does.
func stringLength(s string) int {
	if s[0] != '"' && s[0] != '\'' && s[0] != '`' {
		return 0
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return 0
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isString(token string) bool { return len(token) > 1 && stringLength(token) == len(token) }

func isWord(token string) bool { return token != "" && isWordRune([]rune(token)[0]) }

func isName(token string) bool { return isWord(token) && (token[0] < '0' || token[0] > '9') }
