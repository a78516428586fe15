package importer

import (
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/frontmatter"
	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/internal/platform/text"
)

// frontMatter returns a document's keys, each with a text or a list of texts, and the rest of it.
func frontMatter(content string) (fields object, body string) {
	head, body, found := frontmatter.Split(content)
	all, stray := frontmatter.Fields(head)
	if !found || stray >= 0 { // it is prose between two rules
		return object{}, content
	}
	fields = object{}
	for _, f := range all {
		switch value := f.Value(); {
		case f.Inline == "null" || f.Inline == "~":
			fields[f.Key] = ""
		case value.List:
			list := make([]any, len(value.Texts))
			for i, item := range value.Texts {
				list[i] = item
			}
			fields[f.Key] = list
		default:
			fields[f.Key] = strings.ReplaceAll(strings.TrimSpace(value.String()), "\n", " ")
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

// headingLevel is 0 for a line that is no heading. An indented "# " is a comment in a code sample.
func headingLevel(l markdown.Line) int {
	if l.Indented() {
		return 0
	}
	return l.Level
}

// A listItem is the text of an item, without its box to tick.
type listItem struct {
	text          string
	boxed, ticked bool
}

// itemOf reads a list item. The old tools write none that starts like "1)".
func itemOf(l markdown.Line) (item listItem, ok bool) {
	if l.Kind != markdown.Item || strings.HasSuffix(l.Marker, ")") {
		return listItem{}, false
	}
	for _, box := range []string{"[ ]", "[x]", "[X]", "[~]", "[-]"} {
		if rest, boxed := strings.CutPrefix(l.Text, box); boxed && rest != "" {
			return listItem{strings.TrimSpace(rest), true, strings.EqualFold(box, "[x]")}, true
		}
	}
	return listItem{text: l.Text}, true
}

// titled takes the first heading out of a document, if it is of the first level.
func titled(content string) (title, rest string) {
	all := strings.Split(content, "\n")
	for i, l := range markdown.Read(content) {
		if level := headingLevel(l); level == 1 {
			return l.Text, strings.TrimSpace(strings.Join(slices.Delete(all, i, i+1), "\n"))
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
	for _, l := range append(markdown.Read(content), markdown.Line{Level: 1}) {
		if level := headingLevel(l); level > 0 && level <= deepest {
			all = append(all, section{heading, strings.TrimSpace(strings.Join(body, "\n"))})
			heading, body = l.Text, nil
		} else {
			body = append(body, l.Raw)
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
