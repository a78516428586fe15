package runner

import (
	"strings"
	"unicode/utf8"
)

// rustTests finds the items of a Rust file that exist only for tests: those
// under #[cfg(test)], and test functions outside such a module.
func rustTests(source string) (spans []span) {
	code := blankRust(source)
	depth := 0
	for at := 0; at < len(code); at++ {
		switch code[at] {
		case '{':
			depth++
		case '}':
			depth--
		case '#':
			from, forTests := at, false
			for strings.HasPrefix(code[at:], "#[") {
				end := rustEnd(code, at+1, "]")
				forTests = forTests || isRustTestAttribute(strings.Join(strings.Fields(code[at:end]), ""))
				at = len(code) - len(strings.TrimLeft(code[end:], " \t\r\n"))
			}
			if key := rustItem(code[at:]); forTests && key != "" {
				at = rustEnd(code, at, ";}")
				if strings.HasPrefix(code[at:], ";") { // use a::{b, c};
					at++
				}
				spans = append(spans, span{from: from, to: at, key: key, inner: depth > 0})
			}
			at = max(from, at-1)
		}
	}
	return spans
}

func isRustTestAttribute(attribute string) bool {
	switch {
	case hasWord([]string{"#[test]", "#[cfg(test)]", "#[rstest]"}, attribute):
		return true
	case strings.HasPrefix(attribute, "#[cfg(all("):
		return containsAny(attribute, "all(test,", ",test,", ",test))") && !strings.Contains(attribute, "any(")
	}
	return !strings.HasPrefix(attribute, "#[cfg") && containsAny(attribute, "::test]", "::test(") // as #[tokio::test]
}

// rustItem returns the kind and name of the item that code starts with, or ""
// for a field, a variant or a statement.
func rustItem(code string) string {
	head := code[:min(len(code), 200)]
	if end := strings.IndexAny(head, "{;=\n"); end >= 0 {
		head = head[:end]
	}
	words := strings.Fields(strings.ReplaceAll(head, "(", " ("))
	for i, word := range words {
		switch kind, _, _ := strings.Cut(word, "<"); kind {
		case "mod", "fn", "struct", "enum", "trait", "static", "type", "macro_rules!":
			return strings.Join(words[i:min(i+2, len(words))], " ")
		case "use", "impl":
			return strings.Join(words[i:], " ")
		case "pub", "(crate)", "(super)", "async", "unsafe", "const":
		default:
			return ""
		}
	}
	return ""
}

// rustEnd returns the index after the first of closers that leaves no bracket open.
func rustEnd(code string, at int, closers string) int {
	for depth := 0; at < len(code); at++ {
		switch code[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth <= 0 && strings.IndexByte(closers, code[at]) >= 0 {
			return at + 1
		}
	}
	return len(code)
}

// blankRust replaces comments, strings and characters with spaces.
func blankRust(source string) string {
	code := []byte(source)
	for at := 0; at < len(source); {
		n := min(rustOpaque(source[at:]), len(source)-at)
		for i := range n {
			code[at+i] = ' '
		}
		at += max(n, 1)
	}
	return string(code)
}

// rustOpaque returns the length of the comment or literal that s starts with, or 0.
func rustOpaque(s string) int {
	through := func(from int, end string) int {
		if i := strings.Index(s[min(from, len(s)):], end); i >= 0 {
			return from + i + len(end)
		}
		return len(s)
	}
	switch {
	case strings.HasPrefix(s, "//"):
		return through(2, "\n")
	case strings.HasPrefix(s, "/*"):
		i := 2
		for depth := 1; depth > 0 && i < len(s); i++ {
			if strings.HasPrefix(s[i:], "/*") {
				depth, i = depth+1, i+1
			} else if strings.HasPrefix(s[i:], "*/") {
				depth, i = depth-1, i+1
			}
		}
		return i
	case s[0] == 'r':
		if rest := strings.TrimLeft(s[1:], "#"); strings.HasPrefix(rest, `"`) {
			quote := len(s) - len(rest)
			return through(quote+1, `"`+s[1:quote])
		}
	case s[0] == '"':
		i := 1
		for ; i < len(s) && s[i] != '"'; i++ {
			if s[i] == '\\' {
				i++
			}
		}
		return i + 1
	case strings.HasPrefix(s, `'\`):
		return through(3, "'")
	case s[0] == '\'': // a character, unless it is a lifetime
		if _, n := utf8.DecodeRuneInString(s[1:]); strings.HasPrefix(s[1+n:], "'") {
			return n + 2
		}
	}
	return 0
}
