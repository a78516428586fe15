package task

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/platform/text"
)

// bindingAt finds the "::" of an item's binding, known or misspelt, or returns -1.
// It skips code spans, unless one starts with a known binding.
func bindingAt(item string) int {
	inCode := false
	for i := 0; i+2 < len(item); i++ {
		switch {
		case item[i] == '`' && !inCode && isBinding(item[i+1:]):
			return i + 1
		case item[i] == '`':
			inCode = !inCode && strings.Contains(item[i+1:], "`")
		case !inCode && strings.HasPrefix(item[i:], "::") && startsBinding(item, i):
			return i
		}
	}
	return -1
}

// startsBinding tells a binding from a name such as std::vector, given the index of a "::".
func startsBinding(item string, at int) bool {
	if at == 0 || item[at-1] == ' ' {
		return isBinding(item[at:]) || unicode.IsLetter(rune(item[at+2]))
	}
	return !isASCIIWord(item[at-1]) && isBinding(item[at:])
}

func isASCIIWord(b byte) bool {
	if b >= 0x80 {
		return false
	}
	return b == '_' || b == '/' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}

// splitBinding parts a text that starts with "::" into the binding and its target.
func splitBinding(s string) (Binding, string) {
	word, target, _ := strings.Cut(strings.TrimSpace(s[2:]), " ")
	return Binding(strings.ToLower(strings.TrimRight(word, "`:"))), target
}

// isBinding reports whether s starts with "::" and a known binding. It reads no
// further than the name's end, since it is asked at every "::" of a line.
func isBinding(s string) bool {
	s, marked := strings.CutPrefix(s, "::")
	if !marked {
		return false
	}
	s = strings.TrimLeft(s, " ")
	rest := strings.TrimLeftFunc(s, unicode.IsLetter)
	name := Binding(strings.ToLower(s[:len(s)-len(rest)]))
	if !slices.Contains([]Binding{Test, Keeps, Changes, Check, File, Manual}, name) {
		return false
	}
	rest = strings.TrimLeft(rest, "`:")
	return rest == "" || rest[0] == ' '
}

// parseCase returns nil for a list item without a binding.
func (p *parser) parseCase(item string, line int) (*Case, error) {
	at := bindingAt(item)
	if at < 0 {
		return nil, nil
	}
	wording := item[:at]
	if strings.HasSuffix(wording, "`") && strings.Count(wording, "`")%2 == 1 {
		wording, item = strings.TrimSuffix(wording, "`"), strings.TrimSuffix(item, "`")
	}
	binding, target := splitBinding(item[at:])
	if comment := strings.Index(target, "<!--"); comment >= 0 {
		target = strings.TrimSpace(target[:comment])
	}
	c := &Case{Text: strings.TrimSpace(wording), Binding: binding, Target: unquote(target), Line: line}
	switch next := bindingAt(target); {
	case !isBinding(item[at:]):
		return nil, p.errorAt(line, "::%s is no binding; use ::test, ::keeps, ::changes, ::check, ::file or ::manual, or "+
			"put it in `backticks`", text.Cut(string(binding), 40))
	case next >= 0 && isBinding(target[next:]) && c.Target == target:
		return nil, p.errorAt(line, "a case has one binding; make a second case for the other")
	case c.Text == "":
		return nil, p.errorAt(line, "say in words what must hold, before ::%s", binding)
	case c.Target == "" && binding != Test && binding != Manual:
		return nil, p.errorAt(line, "::%s needs a name after it", binding)
	case binding == File && !filepath.IsLocal(strings.ReplaceAll(c.Target, `\`, "/")):
		return nil, p.errorAt(line, "::file must name a file inside the project")
	case len(p.Cases) == maxCases:
		return nil, p.errorAt(line, "more than %d cases; split the task", maxCases)
	case binding == Check:
		c.Target = strings.ToLower(c.Target)
	}
	return c, nil
}

func unquote(s string) string {
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}} {
		if inner, ok := strings.CutPrefix(s, pair[0]); ok && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimSuffix(inner, pair[1])
		}
	}
	return s
}
