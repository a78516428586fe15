package notes

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/platform/text"
)

// fold is the form in which names and sentences are compared.
func fold(s string) string {
	return strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(s), " ")))
}

// prose returns the lines of content, trimmed, with those of code blocks and
// comments made empty.
func prose(content string) []string {
	lines, until := strings.Split(content, "\n"), ""
	for i, line := range lines {
		line = strings.TrimSpace(strings.ReplaceAll(text.Plain(line), "\u00a0", " "))
		lines[i] = ""
		switch {
		case until != "":
			if strings.Contains(line, until) {
				until = ""
			}
		case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"),
			strings.HasPrefix(line, "~~~"):
			until = line[:3]
		case strings.HasPrefix(line, "<!--"):
			if !strings.Contains(line, "-->") {
				until = "-->"
			}
		default:
			lines[i] = line
		}
	}
	return lines
}

// heading returns the level and words of a heading, or 0.
func heading(line string) (level int, title string) {
	rest := strings.TrimLeft(line, "#")
	if rest == line || strings.TrimSpace(rest) == rest {
		return 0, ""
	}
	return len(line) - len(rest), strings.TrimSpace(strings.TrimSuffix(rest, " "+line[:len(line)-len(rest)]))
}

// unbullet takes the mark off a list item.
func unbullet(line string) (rest string, listed bool) {
	mark := strings.TrimLeft(line, "0123456789")
	marks := "-*+"
	if mark != line {
		marks = ".)"
	}
	if mark == "" || !strings.Contains(marks, mark[:1]) || mark[1:] != "" && strings.TrimSpace(mark[1:]) == mark[1:] {
		return line, false
	}
	return strings.TrimSpace(mark[1:]), true
}

func isConflictMark(line string) bool {
	return strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ") ||
		strings.HasPrefix(line, "||||||| ")
}

// unmerged is an error if git has left a conflict in the file.
func unmerged(file, content string) error {
	if at := slices.IndexFunc(prose(content), isConflictMark); at >= 0 {
		return fmt.Errorf("%s:%d has a merge conflict; resolve it first", file, at+1)
	}
	return nil
}

// A page is a file with optional front matter of "key: value" lines.
type page struct {
	head []string
	body string
}

func parsePage(content string) page {
	lines := strings.Split(strings.TrimLeft(content, "\n \t"), "\n")
	rule := func(line string) bool { return strings.TrimSpace(line) == "---" }
	if end := slices.IndexFunc(lines[1:], rule); rule(lines[0]) && end >= 0 {
		return page{lines[1 : end+1], strings.Join(lines[end+2:], "\n")}
	}
	return page{body: content}
}

// span finds a key's line, and the end of the lines that continue it.
func (p page) span(key string) (from, to int) {
	from = slices.IndexFunc(p.head, func(line string) bool {
		name, _, ok := strings.Cut(line, ":")
		return ok && fold(name) == key
	})
	if from < 0 {
		return len(p.head), len(p.head)
	}
	for to = from + 1; to < len(p.head); to++ {
		if _, listed := unbullet(strings.TrimSpace(p.head[to])); !listed && strings.TrimSpace(p.head[to]) != "" {
			break
		}
	}
	return from, to
}

// values returns what follows a key, and the items listed below it.
func (p page) values(key string) (values []string) {
	from, to := p.span(key)
	for i, line := range p.head[from:to] {
		if i == 0 {
			_, line, _ = strings.Cut(line, ":")
		} else {
			line, _ = unbullet(strings.TrimSpace(line))
		}
		if line = unquote(line); line != "" {
			values = append(values, line)
		}
	}
	return values
}

func (p page) get(key string) string { return strings.Join(p.values(key), " ") }

// set replaces a key's value, unless none is given.
func (p *page) set(key string, values ...string) {
	if strings.Join(values, "") == "" {
		return
	}
	lines := []string{key + ": " + quote(values[0])}
	if len(values) > 1 {
		lines = []string{key + ":"}
		for _, value := range values {
			lines = append(lines, "  - "+quote(value))
		}
	}
	from, to := p.span(key)
	p.head = slices.Concat(p.head[:from], lines, p.head[to:])
}

// quote keeps a value a string for the YAML readers that render front matter.
func quote(s string) string {
	if strings.IndexAny(s, "*&!|>%@`'\"[]{}#-?,") == 0 || strings.Contains(s, ": ") || strings.Contains(s, " #") ||
		strings.HasSuffix(s, ":") {
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return s
}

func unquote(s string) string {
	if s = strings.TrimSpace(s); len(s) > 1 && s[0] == s[len(s)-1] && (s[0] == '\'' || s[0] == '"') {
		return strings.ReplaceAll(s[1:len(s)-1], s[:1]+s[:1], s[:1])
	}
	return s
}

func (p page) String() string {
	if len(p.head) == 0 {
		return p.body
	}
	return "---\n" + strings.Join(p.head, "\n") + "\n---\n" + p.body
}
