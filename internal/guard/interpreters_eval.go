package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/script"
	"github.com/belay/belay/internal/guard/shell"
)

// Limits on what is followed in a script, far above real ones.
const (
	maxAlternatives = 32
	maxScriptDepth  = 200
	maxEffects      = 1000
	maxTextLength   = 4096
)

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
	argv      []scriptValue            // the script's own arguments
	given     map[string][]scriptValue // the arguments passed to each function that the script defines
	read      map[string]bool          // the files that it has read

	writesContent   bool // the script has a call that could put content in an open file
	mentionsTemp    bool // so a path that is not known is probably a temporary one
	scratchDatabase bool // its database is in memory or in a temporary file
	inAssignment    bool

	effects int // counted against maxEffects
	out     strings.Builder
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
			if fresh && r.depth > 0 && r.atKey() {
				key = r.peek(0).Text
				r.at += 2
			}
			last = r.expression()
			last.key = key
			if fresh && len(parts) < 2*maxAlternatives {
				parts = append(parts, last)
			}
			fresh = false
		}
	}
	return parts
}

// atKey reports whether a named argument or a field starts here: `name:`, or Python's `name=`.
func (r *scriptRun) atKey() bool {
	return r.peek(0).Kind == script.Name && (r.is(1, ":") || r.language == script.Python && r.is(1, "="))
}

// nested is group for the inside of brackets. It gives up on a script that nests too deeply.
func (r *scriptRun) nested() []scriptValue {
	if r.depth >= maxScriptDepth {
		r.effects, r.at = maxEffects+1, len(r.tokens)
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
			r.at++
			if r.take("as") {
				r.vars[r.peek(0).Text] = r.vars[r.peek(-2).Text]
				r.at++
			}
		}
	case r.is(0, "def function") && r.is(2, "("):
		name := r.peek(1).Text
		r.at += 3
		args := r.given[name]
		r.given[name] = args // even without any, the entry marks the function as the script's own
		for ; r.peek(0).Kind == script.Name; r.take(",") {
			r.vars[r.peek(0).Text] = scriptValue{}
			if len(args) > 0 && !r.is(0, "self cls") {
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
	r.depth++
	if r.depth > maxScriptDepth {
		r.effects, r.at = maxEffects+1, len(r.tokens)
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
			was := r.inAssignment
			r.inAssignment = true
			r.vars[name] = r.expression()
			r.inAssignment = was
			return scriptValue{}
		case r.take("+"), r.language >= script.Perl && r.take("."),
			r.peek(0).Kind == script.String && r.peek(-1).Kind == script.String:
			if w := r.operand(); v.list && len(v.texts) < maxAlternatives {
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
				// The guard cannot tell which of the listed files this test selects, and lets them pass.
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
	r.at++
	switch {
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
			v = r.index(v, key)
			if r.is(0, "=") {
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
