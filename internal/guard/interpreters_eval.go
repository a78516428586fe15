package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/script"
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

// Limits on what is followed in a script, far above real ones.
const (
	mostAlternatives = 32
	deepestScript    = 200
	mostEffects      = 1000
	longestText      = 4096
)

// combine applies join to each pair of alternatives.
func (v scriptValue) combine(w scriptValue, join func(a, b string) string) scriptValue {
	out := scriptValue{listed: v.listed || w.listed}
	for _, a := range v.all() {
		for _, b := range w.all() {
			if len(out.texts) == mostAlternatives || len(a)+len(b) > longestText/(1+len(out.texts)) {
				return out
			}
			out.texts = append(out.texts, join(a, b))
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

// A scriptRun reads a script from top to bottom, taking every branch. A first,
// dry reading learns what loops and functions are given, since their bodies may
// come before that.
type scriptRun struct {
	c         *call
	sh        *shell.Shell
	language  script.Language
	tokens    []script.Token
	at, depth int
	dry       bool
	vars      map[string]scriptValue
	given     map[string][]scriptValue // to each function that the script defines
	read      map[string]bool
	fills     bool // the script has a call that could fill an open file
	temporary bool // the script speaks of temporary files
	throwaway bool // its database is in memory
	keeping   bool // within an assignment
	effects   int
	out       strings.Builder
}

func (r *scriptRun) peek(n int) script.Token {
	if r.at+n >= len(r.tokens) || r.at+n < 0 {
		return script.Token{Text: ";"}
	}
	return r.tokens[r.at+n]
}

// is reports whether the token n ahead is among the words or marks.
func (r *scriptRun) is(n int, words string) bool {
	t := r.peek(n)
	if t.Kind == script.String {
		return false
	}
	for from := 0; ; {
		i := strings.Index(words[from:], t.Text)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(t.Text)
		if (start == 0 || words[start-1] == ' ') && (end == len(words) || words[end] == ' ') {
			return true
		}
		from = start + 1
	}
}

func (r *scriptRun) take(words string) bool {
	if r.at >= len(r.tokens) || !r.is(0, words) {
		return false
	}
	r.at++
	return true
}

// group reads up to a closing bracket, and returns the value that starts each
// comma-separated part. An object's fields count as named parts.
func (r *scriptRun) group() (parts []scriptValue) {
	var last scriptValue
	for fresh := true; r.at < len(r.tokens) && !r.take(") ] }"); {
		switch {
		case r.take(";"):
		case r.take(","):
			fresh = true
		case r.take("{"):
			parts = append(parts, slices.DeleteFunc(r.nested(), func(v scriptValue) bool { return v.key == "" })...)
		case r.take("as"):
			r.vars[r.peek(0).Text] = last
		case r.declaration():
		default:
			key := ""
			if r.peek(0).Kind == script.Name && fresh && r.depth > 0 &&
				(r.is(1, ":") || r.language == script.Python && r.is(1, "=")) {
				key = r.peek(0).Text
				r.at += 2
			}
			last = r.expression()
			if last.key = key; fresh && len(parts) < 2*mostAlternatives {
				parts = append(parts, last)
			}
			fresh = false
		}
	}
	return parts
}

func (r *scriptRun) nested() []scriptValue {
	if r.depth >= deepestScript {
		r.effects, r.at = mostEffects+1, len(r.tokens)
		return nil
	}
	r.depth++
	defer func() { r.depth-- }()
	return r.group()
}

// declaration reads what gives names their meaning: imports, loops and functions.
func (r *scriptRun) declaration() bool {
	switch {
	case r.language == script.Python && r.is(0, "from") && r.is(2, "import"):
		module := r.peek(1).Text
		for r.at += 3; r.peek(0).Kind == script.Name; r.take(",") {
			r.vars[r.peek(0).Text] = scriptValue{name: module + "." + r.peek(0).Text}
			if r.at++; r.take("as") {
				r.vars[r.peek(0).Text] = r.vars[r.peek(-2).Text]
				r.at++
			}
		}
	case r.is(0, "def function") && r.is(2, "("):
		name := r.peek(1).Text
		r.at += 3
		args := r.given[name]
		for r.given[name] = args; r.peek(0).Kind == script.Name; r.take(",") {
			if r.vars[r.peek(0).Text] = (scriptValue{}); len(args) > 0 && !r.is(0, "self cls") {
				r.vars[r.peek(0).Text], args = args[0], args[1:]
			}
			r.at++
		}
		r.nested()
	case r.take("for foreach"):
		r.loop()
	default:
		return r.take("const let var my await new return import")
	}
	return true
}

func (r *scriptRun) loop() {
	start := r.at
	r.take("(")
	r.take("const let var my")
	var names []string
	for r.peek(0).Kind == script.Name && !r.is(0, "in of") && len(names) < 4 {
		names = append(names, r.peek(0).Text)
		r.at++
		r.take(",")
	}
	if !r.take("in of") && (r.language != script.Perl || !r.is(0, "(")) {
		r.at = start
		return
	}
	over := r.expression()
	for _, name := range names {
		r.vars[name] = scriptValue{texts: over.texts, listed: over.listed}
	}
	if len(names) == 3 && len(over.texts) == 2 { // os.walk
		files := scriptValue{texts: over.texts[1:], listed: true}
		r.vars[names[0]], r.vars[names[1]], r.vars[names[2]] = scriptText(over.text()), files, files
	}
	if r.at <= len(r.tokens) && r.tokens[start].Text == "(" && r.language != script.Perl {
		r.take(")")
	}
}

func (r *scriptRun) expression() scriptValue {
	if r.depth++; r.depth > deepestScript {
		r.effects, r.at = mostEffects+1, len(r.tokens)
	}
	defer func() { r.depth-- }()
	first := r.peek(0).Text
	v := r.operand()
	for r.at < len(r.tokens) {
		switch {
		case r.take("= :="):
			name := first
			if strings.HasPrefix(v.name, first+".") || r.is(-3, ".") {
				name = first + "." + r.peek(-2).Text
			}
			was := r.keeping
			r.keeping = true
			r.vars[name], r.keeping = r.expression(), was
			return scriptValue{}
		case r.take("+"), r.language >= script.Perl && r.take("."),
			r.peek(0).Kind == script.String && r.peek(-1).Kind == script.String:
			if w := r.operand(); v.list && len(v.texts) < mostAlternatives {
				v.texts = slices.Concat(v.texts, w.all())
			} else {
				v = v.combine(w, concatenate)
			}
		case r.take("/"):
			v = v.combine(r.operand(), joinPath)
		case r.take("%"):
			v = v.combine(r.operand(), fillFormat)
		case r.take("|| ?? or"):
			if w := r.operand(); v.text() == "" {
				v = w
			}
		case r.take("== != ? && and in"):
			equal := r.is(-1, "==")
			r.take("=")
			if w := r.operand(); r.vars[first].listed && equal {
				r.vars[first] = scriptValue{texts: w.texts}
			} else if r.vars[first].listed || w.listed {
				// a choice that cannot be followed passes
				r.vars[first], r.vars[r.peek(-1).Text] = scriptText(scriptTemp), scriptText(scriptTemp)
			}
			v = scriptValue{}
		default:
			return v
		}
	}
	return v
}

// operand reads a value with the members, calls and indexes that follow it.
func (r *scriptRun) operand() scriptValue {
	t := r.peek(0)
	if r.at >= len(r.tokens) || r.is(0, ") ] }") {
		return scriptValue{}
	}
	var v scriptValue
	switch r.at++; {
	case t.Kind == script.String:
		v = scriptText(t.Text)
	case t.Kind == script.Name:
		v = r.named(t.Text)
	case t.Text == "(" || t.Text == "[":
		parts := r.nested()
		if len(parts) == 1 && t.Text == "(" {
			v = parts[0]
		} else {
			v = flatten(parts)
		}
	case t.Text == "{":
		r.nested()
	default:
		return v
	}
	for receiver := (scriptValue{}); ; {
		switch {
		case r.peek(1).Kind == script.Name && (r.is(0, "-> :: ?.") || r.is(0, ".") && r.language < script.Perl):
			member := r.peek(1).Text
			r.at += 2
			receiver, v = v, r.member(t.Text, v, member)
		case r.take("("):
			v, receiver = r.invoke(v.name, receiver, r.nested()), scriptValue{}
		case v.name != "" && r.startsBareArguments():
			args := []scriptValue{r.expression()}
			for r.take(",") {
				args = append(args, r.expression())
			}
			return r.invoke(v.name, receiver, args)
		case isEnvironment(v.name) && r.take("[ {"):
			key := r.peek(0).Text
			r.nested()
			v = r.getenv(key)
		case r.take("["):
			key := flatten(r.nested()).text()
			if v = r.index(v, key); r.is(0, "=") {
				return scriptValue{}
			}
		default:
			return v
		}
	}
}

// startsBareArguments reports whether a call without brackets goes on here.
func (r *scriptRun) startsBareArguments() bool {
	return r.language >= script.Ruby && r.peek(0).Kind != script.Mark &&
		!r.is(0, "if unless do for foreach as or and in end while")
}

func flatten(parts []scriptValue) scriptValue {
	out := scriptValue{list: true}
	for _, part := range parts {
		if part.key == "" && len(out.texts) < 2*mostAlternatives {
			out.texts, out.listed = append(out.texts, part.all()...), out.listed || part.listed
		}
	}
	return out
}
