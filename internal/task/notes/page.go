package notes

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/platform/frontmatter"
)

// A page is a file with optional front matter, whose lines are kept as they were written.
type page struct {
	head []string
	body string
}

func parsePage(content string) page {
	if head, body, found := frontmatter.Split(strings.TrimLeft(content, "\n \t")); found {
		return page{head, body}
	}
	return page{body: content}
}

var indentedKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s+(\w+\s*:)`) })

// field finds a key in any letter case, even if it was typed with an indent.
// A missing one is empty, and has its place at the end.
func (p page) field(key string) frontmatter.Field {
	unindented := make([]string, len(p.head))
	for i, line := range p.head {
		unindented[i] = indentedKey().ReplaceAllString(line, "$1")
	}
	fields, _ := frontmatter.Fields(unindented)
	for _, f := range fields {
		if fold(f.Key) == key {
			return f
		}
	}
	return frontmatter.Field{From: len(p.head), To: len(p.head)}
}

// values returns a key's texts. A backslash in them is part of a Windows path, and no escape.
func (p page) values(key string) []string {
	f := p.field(key)
	if strings.Contains(f.Source(), `\`) {
		return f.Typed().Texts
	}
	return f.Value().Texts
}

// get returns a key's value on one line.
func (p page) get(key string) string {
	f := p.field(key)
	if strings.Contains(f.Source(), `\`) {
		return f.Typed().String()
	}
	return strings.ReplaceAll(strings.TrimSpace(f.Text()), "\n", " ")
}

// set replaces a key's value, unless none is given.
func (p *page) set(key string, values ...string) {
	if strings.Join(values, "") == "" {
		return
	}
	lines := []string{key + ": " + frontmatter.Quote(values[0])}
	if len(values) > 1 {
		lines = []string{key + ":"}
		for _, value := range values {
			lines = append(lines, "  - "+frontmatter.Quote(value))
		}
	}
	old := p.field(key)
	p.head = slices.Concat(p.head[:old.From], lines, p.head[old.To:])
}

func (p page) String() string {
	if len(p.head) == 0 {
		return p.body
	}
	return "---\n" + strings.Join(p.head, "\n") + "\n---\n" + p.body
}
