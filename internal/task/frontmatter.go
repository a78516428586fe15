package task

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/belay/belay/internal/platform/text"
)

// frontMatter reads the flat YAML between two "---" lines at the top: scalars
// and lists of them. It returns the index of the first line after it.
func (p *parser) frontMatter() (int, error) {
	open := slices.IndexFunc(p.lines, func(line string) bool { return tidy(line) != "" })
	if open < 0 || tidy(p.lines[open]) != "---" {
		return 0, nil
	}
	p.keys = map[string]int{}
	values := map[string][]string{}
	var order []string
	for i := open + 1; i < len(p.lines); i++ {
		line := uncomment(tidy(p.lines[i]))
		key, value, isPair := strings.Cut(line, ":")
		item, isItem := strings.CutPrefix(line, "- ")
		switch key = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_"); {
		case line == "---" || line == "...":
			for _, key := range order {
				if err := p.set(key, values[key]); err != nil {
					return 0, err
				}
			}
			return i + 1, nil
		case line == "":
		case isItem && len(order) > 0:
			last := order[len(order)-1]
			values[last] = append(values[last], unquote(item))
		case !isPair:
			return 0, p.errorAt(i+1, "expected `key: value`, or the closing ---")
		case p.keys[key] != 0:
			return 0, p.errorAt(i+1, "%s is set twice", key)
		case strings.HasPrefix(strings.TrimSpace(value), "[") != strings.HasSuffix(value, "]"):
			return 0, p.errorAt(i+1, "a list goes on one line, as [a, b], or as lines that begin with \"- \"")
		default:
			p.keys[key], values[key], order = i+1, splitList(strings.TrimSpace(value), key != "source"), append(order, key)
		}
	}
	return 0, p.errorAt(open+1, "this --- is never closed")
}

func uncomment(line string) string {
	quote := rune(0)
	for i, r := range line {
		switch {
		case quote == 0 && r == '#' && (i == 0 || line[i-1] == ' '):
			return strings.TrimSpace(line[:i])
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		}
	}
	return line
}

// splitList parts a value at the commas outside braces, which a glob may hold.
func splitList(value string, split bool) (items []string) {
	if strings.HasPrefix(value, "[") {
		value = value[1 : len(value)-1]
	}
	depth := 0
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return split && r == ',' && depth <= 0
	}) {
		if item = unquote(strings.TrimSpace(item)); item != "" && item != "null" && item != "~" {
			items = append(items, item)
		}
	}
	return items
}

func (p *parser) set(key string, values []string) error {
	line := p.keys[key]
	if !slices.Contains([]string{"needs", "parent", "priority", "tdd", "scope", "source", "deferred_from"}, key) {
		return p.errorAt(line, "unknown key %q; the keys are needs, parent, priority, tdd and scope", text.Cut(key, 40))
	}
	if len(values) == 0 {
		return nil
	}
	if len(values) > 1 && key != "needs" && key != "scope" {
		return p.errorAt(line, "%s takes one value", key)
	}
	if key != "scope" && key != "source" {
		for i := range values {
			values[i] = Name(values[i])
		}
	}
	switch value := values[0]; key {
	case "needs":
		p.Needs = values
	case "parent":
		p.Parent = value
	case "source":
		p.Source = value
	case "deferred_from":
		p.DeferredFrom = value
	case "scope":
		if p.Scope = values; slices.ContainsFunc(values, func(glob string) bool {
			return !doublestar.ValidatePattern(glob)
		}) {
			return p.errorAt(line, "scope holds a glob with an unclosed [ or {")
		}
	case "tdd":
		on := slices.Contains([]string{"true", "yes", "on"}, value)
		if p.TDD = &on; !on && !slices.Contains([]string{"false", "no", "off"}, value) {
			return p.errorAt(line, "tdd must be true or false")
		}
	case "priority":
		n, err := strconv.Atoi(strings.TrimPrefix(value, "p"))
		if i := slices.Index([]string{"high", "medium", "low"}, value); i >= 0 {
			n, err = high+i, nil
		}
		if p.Priority = n; err != nil {
			return p.errorAt(line, "priority must be high, medium, low, or a number where 1 is high")
		}
	}
	p.plan.WriteString(key + ": " + strings.Join(values, ", ") + "\n")
	return nil
}

// InScope reports whether the task may change a file.
func (t *Task) InScope(file string) bool {
	return len(t.Scope) == 0 || slices.ContainsFunc(t.Scope, func(glob string) bool {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}
