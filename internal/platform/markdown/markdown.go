// Package markdown says what each line of a Markdown text is: a heading, a list
// item, code, a comment or prose.
//
// It reads Markdown as people type it. A line's indent and the prose above it do
// not change what it is, so blocks never nest, and the cost is linear in the text.
package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
)

// A Kind is what a line is.
type Kind uint8

// The kinds. The fences of a code block and its blank lines are Code too.
const (
	Blank Kind = iota
	Prose
	Heading
	Item
	Code
	Comment
)

// A Line is one line of a text.
type Line struct {
	Kind Kind
	// Raw is the line as written, without its "\n".
	Raw string
	// Text is the line without the space around it. It also lacks the marks of a
	// heading or an item, and of an opening fence only the language is left.
	Text string
	// Marker is an item's bullet or number, or the fence that opens a code block.
	Marker string
	// Level is that of a heading, from 1 to 6.
	Level int
	// Opens and Closes mark the two ends of a code block. One that is never closed runs to the end of the text.
	// Opens also marks the first line of a comment.
	Opens, Closes bool
}

// Indented reports whether the line starts with a space or a tab.
func (l Line) Indented() bool { return strings.HasPrefix(l.Raw, " ") || strings.HasPrefix(l.Raw, "\t") }

// An Option changes how a text is read.
type Option uint8

const (
	// Comments reads from a line that starts with "<!--" to the next "-->" as Comment.
	Comments Option = iota
	// StrictFences lets only a bare fence close a code block, as CommonMark does. Without it "```go" closes one too.
	StrictFences
)

// Read returns one Line for each element of strings.Split(source, "\n").
func Read(source string, options ...Option) []Line {
	strict := slices.Contains(options, StrictFences)
	lines := make([]Line, 0, strings.Count(source, "\n")+1)
	starts := make([]int, 0, cap(lines)) // of each line in flat
	var flat []byte
	for raw := range strings.SplitSeq(source, "\n") {
		line := Line{Raw: raw, Text: strings.TrimSpace(raw)}
		if line.Text != "" {
			line.Kind = Prose
		}
		lines, starts = append(lines, line), append(starts, len(flat))
		// The blank line keeps the next line from continuing a paragraph.
		flat = append(append(flat, standardize(line.Text, strict)...), "\n\n"...)
	}
	for block := range newParser(slices.Contains(options, Comments)).Parse(flat).Children() {
		first, _ := slices.BinarySearch(starts, block.Pos())
		mark(lines[first:], block, flat)
	}
	return lines
}

// standardize respells a trimmed line so that CommonMark reads it as it was meant.
func standardize(line string, strictFences bool) string {
	if fence, rest := cutFence(line); fence != "" && !strictFences {
		if strings.Contains(rest, fence) {
			return " " + fence // a code span, which may close a block and opens none
		}
		return fence
	}
	first, rest := cutWord(line)
	return first + " " + rest // whatever kind of space followed the mark
}

func cutFence(line string) (fence, rest string) {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", line
	}
	rest = strings.TrimLeft(line, line[:1])
	return line[:len(line)-len(rest)], strings.TrimSpace(rest)
}

func cutWord(line string) (first, rest string) {
	if at := strings.IndexFunc(line, unicode.IsSpace); at >= 0 {
		return line[:at], strings.TrimSpace(line[at:])
	}
	return line, ""
}

// mark fills in the lines of the block that starts at lines[0]. In flat each line is followed by a blank one.
func mark(lines []Line, block ast.Node, flat []byte) {
	first := &lines[0]
	switch block := block.(type) {
	case *ast.Heading:
		first.Kind, first.Level, first.Text = Heading, block.Level, ""
		for _, title := range block.Source() {
			first.Text = strings.TrimSpace(string(title.Bytes(flat)))
		}
	case *ast.List:
		first.Kind = Item
		first.Marker, first.Text = cutWord(first.Text)
	case *ast.HTMLBlock:
		first.Opens = true
		for i := range (len(block.Value.Segments()) + 1) / 2 {
			lines[i].Kind = Comment
		}
	case *ast.CodeBlock:
		first.Opens = true
		first.Marker, first.Text = cutFence(first.Text)
		closing := (len(block.Value.Segments()) + 1) / 2
		for i := range min(closing+1, len(lines)) {
			lines[i].Kind, lines[i].Closes = Code, i == closing
		}
	}
}
