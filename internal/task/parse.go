package task

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// Limits, far above real plans.
const (
	MaxSize  = 256 << 10
	maxCases = 200
)

// receiptMark parts a finished task's plan from its receipt.
const receiptMark = "<!-- belay receipt -->"

// Parse reads a task. file names it in errors, and gives its slug.
func Parse(file string, data []byte) (*Task, error) {
	t := &Task{File: file, Slug: Name(file), Priority: medium, Cases: []Case{}}
	if len(data) > MaxSize {
		return nil, t.errorAt(1, "is larger than %d KB; split it into several tasks", MaxSize>>10)
	}
	content, receipt, _ := strings.Cut(strings.ReplaceAll(text.Decode(data), "\r", "\n"), "\n"+receiptMark)
	t.lines, t.Receipt = strings.Split(norm.NFC.String(content), "\n"), strings.TrimSpace(receipt)
	for i, line := range t.lines {
		if strings.Contains(line, "\uFFFD") || strings.Contains(line, "\x00") {
			return nil, t.errorAt(i+1, "holds bytes that are not UTF-8; save the file as UTF-8")
		}
	}
	p := parser{Task: t}
	p.plan.Grow(len(content))
	start, err := p.frontMatter()
	if err != nil {
		return nil, err
	}
	if err := p.readBody(start); err != nil {
		return nil, err
	}
	if t.Title == "" {
		return nil, t.errorAt(start+1, "has no title; begin with a line such as: # Refuse empty passwords")
	}
	t.plan = p.plan.String()
	return t, nil
}

func (t *Task) errorAt(line int, format i18n.Text, args ...any) error {
	return &Error{t.File, line, i18n.F(format, args...)}
}

// A parser fills in a Task, and collects the text that an approval covers.
type parser struct {
	*Task
	plan strings.Builder
}

// tidy removes terminal colours from a line, and leaves single plain spaces between its words.
func tidy(line string) string {
	if isTidy(line) {
		return line
	}
	if strings.Contains(line, "\x1b") {
		line = text.Plain(line)
	}
	return strings.Join(strings.FieldsFunc(line, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff'
	}), " ")
}

// isTidy reports whether line is printable ASCII with single spaces between its words.
func isTidy(line string) bool {
	last := byte(' ')
	for _, b := range []byte(line) {
		if b < ' ' || b > '~' || b == ' ' && last == ' ' {
			return false
		}
		last = b
	}
	return last != ' ' || line == ""
}
