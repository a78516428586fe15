// Package frontmatter reads the YAML between two "---" lines at the top of a Markdown file.
//
// People type much there that is not valid YAML, such as `title: Fix: this` or `scope: [*.go]`.
// So each top-level key is read on its own, and one that YAML has no reading for, or would
// cut short at a "#", is taken as it was typed. Every value is text: "no" and "007" stay as they are.
package frontmatter

import "strings"

// Split parts a file into the lines of its front matter and the text after it.
// Without front matter, or if it is never closed, body is the whole file.
func Split(content string) (head []string, body string, found bool) {
	first, body, more := strings.Cut(content, "\n")
	if strings.TrimSpace(first) != "---" {
		return nil, content, false
	}
	for more {
		var line string
		if line, body, more = strings.Cut(body, "\n"); strings.TrimSpace(line) == "---" {
			return head, body, true
		}
		head = append(head, strings.TrimSuffix(line, "\r"))
	}
	return nil, content, false
}

// A Field is a top-level key and its value.
type Field struct {
	Key string
	// Inline is what follows the colon on the key's line, as typed.
	Inline string
	// From and To are the field's lines, as head[From:To].
	From, To int

	below []string // the lines after the key's
}

// Fields finds the fields in the lines of front matter. stray is the index of
// the first line that belongs to none and is no comment, or -1.
func Fields(head []string) (fields []Field, stray int) {
	stray = -1
	margin := -1
	for i := 0; i < len(head); {
		if isBlank(head[i]) {
			i++
			continue
		}
		if margin < 0 {
			margin = indent(head[i])
		}
		key, inline, isPair := strings.Cut(head[i], ":")
		if !isPair || isItem(head[i]) {
			if stray < 0 {
				stray = i
			}
			i++
			continue
		}
		f := Field{Key: strings.TrimSpace(key), Inline: strings.TrimSpace(inline), From: i}
		f.below = continuation(f.Inline, head[i+1:], margin)
		f.To = i + 1 + len(f.below)
		fields, i = append(fields, f), f.To
	}
	return fields, stray
}

// continuation returns the first lines of rest that go on with a value: list
// items, indented lines, and the rest of a list in brackets.
func continuation(inline string, rest []string, margin int) []string {
	end, started := 0, inline != ""
	inBrackets := strings.HasPrefix(inline, "[") && !strings.HasSuffix(inline, "]")
	for i, line := range rest {
		trimmed := strings.TrimSpace(line)
		inBlockText := trimmed != "" && indent(line) > margin && strings.IndexAny(inline, "|>") == 0
		if isBlank(line) && !inBlockText {
			continue
		}
		if !started {
			started, inBrackets = true, strings.HasPrefix(trimmed, "[")
		}
		switch {
		case indent(line) > margin || isItem(line):
			end = i + 1
		case !inBrackets || strings.Contains(line, ":"):
			return rest[:end]
		}
		if inBrackets && strings.HasSuffix(trimmed, "]") {
			end, inBrackets = i+1, false
		}
	}
	return rest[:end]
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isItem(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
}
