package runner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// plainCall returns the words of a command that is one call with nothing for
// a shell to expand, and nil for any other.
func plainCall(command string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	needsShell := len(stmt.Redirs) > 0 || stmt.Negated || stmt.Background
	if !ok || needsShell || len(call.Assigns) > 0 {
		return nil
	}
	var argv []string
	for _, word := range call.Args {
		value, plain := literal(word)
		if !plain {
			return nil
		}
		argv = append(argv, value)
	}
	return argv
}

// calls returns the words of every call in a shell line, as far as they are literal.
func calls(command string) [][]string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	var all [][]string
	syntax.Walk(file, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			argv := make([]string, len(call.Args))
			for i, word := range call.Args {
				argv[i], _ = literal(word)
			}
			all = append(all, argv)
		}
		return true
	})
	return all
}

// literal returns a word without its quotes, and whether a shell would pass just that.
func literal(word *syntax.Word) (value string, plain bool) {
	var b strings.Builder
	plain = true
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
			plain = plain && !strings.ContainsAny(part.Value, `*?[{~\`)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
			plain = plain && !part.Dollar
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				lit, ok := inner.(*syntax.Lit)
				if ok {
					b.WriteString(lit.Value)
				}
				plain = plain && ok && !strings.Contains(lit.Value, `\`)
			}
		default:
			plain = false
		}
	}
	return b.String(), plain
}

// startsWith reports whether a call begins with these words.
func startsWith(argv []string, words ...string) bool {
	return len(argv) >= len(words) && slices.Equal(argv[:len(words)], words)
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
