package guard

import (
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// A scriptValue is what is known of an expression.
type scriptValue struct {
	texts  []string // each text that it may be, or a list's items
	name   string   // the dotted name that it goes by
	key    string   // as a named argument
	list   bool
	listed bool // chosen by a pattern or a folder's listing
}

func scriptText(texts ...string) scriptValue { return scriptValue{texts: texts} }

func (v scriptValue) all() []string {
	if len(v.texts) == 0 {
		return []string{shell.Unknown}
	}
	return v.texts
}

func (v scriptValue) text() string { return v.all()[0] }

// combine applies join to each pair of alternatives.
func (v scriptValue) combine(w scriptValue, join func(a, b string) string) scriptValue {
	out := scriptValue{listed: v.listed || w.listed}
	for _, a := range v.all() {
		for _, b := range w.all() {
			if len(out.texts) == maxAlternatives || len(a)+len(b) > maxTextLength/(1+len(out.texts)) {
				return out
			}
			out.texts = append(out.texts, join(a, b))
		}
	}
	return out
}

// flatten makes one list of the parts that have no key.
func flatten(parts []scriptValue) scriptValue {
	out := scriptValue{list: true}
	for _, part := range parts {
		if part.key == "" && len(out.texts) < 2*maxAlternatives {
			out.texts, out.listed = append(out.texts, part.all()...), out.listed || part.listed
		}
	}
	return out
}

func concatenate(a, b string) string { return a + b }

func joinPath(a, b string) string {
	if strings.HasPrefix(b, "/") || a == "" {
		return b
	}
	return a + "/" + b
}

// fillFormat fills the first hole of a format string.
func fillFormat(format, value string) string {
	if strings.Contains(format, "%s") {
		return strings.Replace(format, "%s", value, 1)
	}
	return strings.Replace(format, "{}", value, 1)
}
