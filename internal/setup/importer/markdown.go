package importer

import (
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/text"
)

// frontMatter reads the YAML that the old tools write: scalars, lists, and one level of pairs.
func frontMatter(content string) (fields object, body string) {
	fields = object{}
	rest, opens := strings.CutPrefix(content, "---\n")
	head, body, closes := strings.Cut(rest+"\n", "\n---\n")
	if !opens || !closes {
		return fields, content
	}
	last := ""
	for line := range strings.Lines(head) {
		trimmed := strings.TrimSpace(line)
		key, value, isPair := strings.Cut(trimmed, ":")
		item, isItem := strings.CutPrefix(trimmed, "- ")
		switch value = strings.TrimSpace(value); {
		case trimmed == "" || trimmed[0] == '#':
		case isItem && last != "":
			list, _ := fields[last].([]any)
			fields[last] = append(list, unquote(item))
		case last != "" && (line[0] == ' ' || line[0] == '\t'):
			before, _ := fields[last].(string)
			fields[last] = strings.TrimSpace(before + " " + trimmed)
		case !isPair:
			return object{}, content // prose between two rules
		case strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]"):
			var list []any
			for item := range strings.FieldsFuncSeq(value[1:len(value)-1], func(r rune) bool { return r == ',' }) {
				list = append(list, unquote(item))
			}
			last, fields[key] = key, list
		case slices.Contains([]string{"null", "~", ">", ">-", "|", "|-"}, value):
			last, fields[key] = key, ""
		default:
			last, fields[key] = key, unquote(value)
		}
	}
	return fields, strings.TrimSpace(body)
}

func unquote(s string) string {
	if s = strings.TrimSpace(s); len(s) > 1 && s[0] == s[len(s)-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : len(s)-1]
	}
	return s
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return strings.TrimSpace(s) == "" }), "\n\n")
}

func quoted(s string) string { return text.Indent(strings.TrimSpace(s), "> ") }

func mentions(s string, words ...string) bool {
	s = strings.ToLower(s)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// A line knows whether it is inside a code block, where nothing is a heading or an item.
type line struct {
	text string
	code bool
}

func lines(content string) (all []line) {
	fence := ""
	for s := range strings.SplitSeq(content, "\n") {
		trimmed, inside := strings.TrimSpace(s), fence != ""
		switch {
		case inside && strings.HasPrefix(trimmed, fence):
			fence = ""
		case !inside && (strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")) &&
			!strings.Contains(strings.TrimLeft(trimmed, "`~"), trimmed[:3]):
			fence = trimmed[:3]
		}
		all = append(all, line{s, inside || fence != ""})
	}
	return all
}

func (l line) heading() (level int, title string) {
	marks, title, _ := strings.Cut(l.text, " ")
	if l.code || strings.Trim(marks, "#") != "" {
		return 0, ""
	}
	return len(marks), strings.TrimSpace(title)
}

// item reads a list item, and its box if it has one.
func (l line) item() (content string, boxed, ticked, ok bool) {
	marker, content, _ := strings.Cut(strings.TrimSpace(l.text), " ")
	numbered := len(marker) > 1 && strings.TrimLeft(marker, "0123456789") == "."
	if l.code || marker != "-" && marker != "*" && marker != "+" && !numbered {
		return "", false, false, false
	}
	if content = strings.TrimSpace(content); len(content) > 3 && content[0] == '[' && content[2] == ']' &&
		strings.Contains(" xX~-", content[1:2]) {
		return strings.TrimSpace(content[3:]), true, content[1] == 'x' || content[1] == 'X', true
	}
	return content, false, false, true
}

func (l line) indented() bool {
	return strings.HasPrefix(l.text, " ") || strings.HasPrefix(l.text, "\t")
}

// titled takes the first heading out of a document, if it is of the first level.
func titled(content string) (title, rest string) {
	all := strings.Split(content, "\n")
	for i, l := range lines(content) {
		if level, title := l.heading(); level == 1 {
			return title, strings.TrimSpace(strings.Join(slices.Delete(all, i, i+1), "\n"))
		} else if level > 1 {
			break
		}
	}
	return "", content
}

type section struct{ heading, body string }

// sections parts a document at its headings down to a level. The first has no heading.
func sections(content string, deepest int) (all []section) {
	var body []string
	heading := ""
	for _, l := range append(lines(content), line{text: "# "}) {
		if level, title := l.heading(); level > 0 && level <= deepest {
			all = append(all, section{heading, strings.TrimSpace(strings.Join(body, "\n"))})
			heading, body = title, nil
		} else {
			body = append(body, l.text)
		}
	}
	return all
}

// date takes a field that holds a time. One that does not parse stays, to be reported.
func date(o object, key string) time.Time {
	value, _ := o[key].(string)
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", time.DateTime, time.DateOnly} {
		if at, err := time.Parse(layout, value); err == nil {
			delete(o, key)
			return at.UTC()
		}
	}
	return time.Time{}
}
