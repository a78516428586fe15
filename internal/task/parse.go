package task

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// Limits, far above real plans.
const (
	MaxSize   = 256 << 10
	mostCases = 200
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
	if err := p.body(start); err != nil {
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

type parser struct {
	*Task
	plan strings.Builder
}

// tidy undoes the spaces and colours that editors and pasting bring.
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

func (p *parser) body(start int) error {
	var goal []string
	var unbound []int // list items of this section that have no binding
	fence, sections, sectionHasCases := "", 0, false
	endSection := func() {
		for _, line := range unbound {
			if sectionHasCases {
				p.Warnings = append(p.Warnings,
					p.errorAt(line, "this item has no binding such as ::test or ::manual, so it is not a case").Error())
			}
		}
		unbound, sectionHasCases = nil, false
	}
	for i := start; i < len(p.lines); i++ {
		line := tidy(p.lines[i])
		item, isItem := listItem(line)
		switch {
		case line == "":
			continue
		case fence != "":
			if strings.HasPrefix(line, fence) {
				fence = ""
			}
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
			if strings.Contains(line[len(fence):], fence) {
				fence = "" // a code span
			}
		case strings.HasPrefix(line, "<!--") && !strings.Contains(line, "-->"):
			for i+1 < len(p.lines) && !strings.Contains(p.lines[i], "-->") {
				i++
				line += " " + tidy(p.lines[i])
			}
		case strings.HasPrefix(line, "<!--"):
		case line[0] == '#' || p.Title == "" && !isItem && i+1 < len(p.lines) && strings.HasPrefix(p.lines[i+1], "=="):
			if endSection(); p.Title == "" {
				p.Title = strings.Trim(strings.TrimSuffix(strings.TrimLeft(line, "#"), " #"), " ")
			} else if len(goal) > 0 || sections > 0 {
				sections += 2
			} else {
				sections++
			}
		case isItem:
			first := i
			for ; i+1 < len(p.lines) && bindingAt(item) < 0 && continues(p.lines[i+1]); i++ {
				item += " " + tidy(p.lines[i+1])
			}
			c, err := p.parseCase(item, first+1)
			if err != nil {
				return err
			}
			if line = "- " + item; c != nil {
				c.last, sectionHasCases = i+1, true
				p.Cases = append(p.Cases, *c)
				if c.Binding == Test {
					c.Target = ""
				}
				line = "- " + c.String()
			} else if !strings.Contains(item, deferredTo) && p.lines[first] == strings.TrimLeft(p.lines[first], " \t") {
				unbound = append(unbound, first+1)
			}
		case bindingAt(line) >= 0 && isBinding(line[bindingAt(line):]):
			return p.errorAt(i+1, "a case must be a list item: begin the line with \"- \"")
		}
		if sections <= 1 && p.Title != "" && line[0] != '#' && line[0] != '=' && !sectionHasCases {
			goal = append(goal, line)
		}
		p.plan.WriteString(line)
		p.plan.WriteByte('\n')
	}
	endSection()
	if p.Goal = strings.Join(goal, " "); fence != "" {
		return p.errorAt(len(p.lines),
			"a code block is never closed, and would hide the cases below it; close it with %s", fence)
	}
	return nil
}

// listItem returns the text after a bullet or number, and after a box to tick.
func listItem(line string) (item string, ok bool) {
	marker, item, _ := strings.Cut(line, " ")
	number := strings.TrimRight(marker, ".)")
	if !slices.Contains([]string{"-", "*", "+", "•", "–"}, marker) &&
		(number == marker || number == "" || strings.Trim(number, "0123456789") != "") {
		return "", false
	}
	for _, box := range [...]string{"[ ] ", "[x] ", "[X] "} {
		item = strings.TrimPrefix(item, box)
	}
	return item, true
}

// continues reports whether a line goes on with the list item above it.
func continues(line string) bool {
	line = tidy(line)
	_, isItem := listItem(line)
	return line != "" && !isItem && !strings.ContainsAny(line[:1], "#<~") && !strings.HasPrefix(line, "```")
}

// bindingAt finds the "::" that begins a word, outside code spans that hold more.
func bindingAt(item string) int {
	inCode := false
	for i := 0; i+2 < len(item); i++ {
		if item[i] == '`' && !inCode && strings.HasPrefix(item[i+1:], "::") && isBinding(item[i+1:]) {
			return i + 1
		} else if item[i] == '`' {
			inCode = !inCode && strings.Contains(item[i+1:], "`")
		} else if !inCode && item[i] == ':' && item[i+1] == ':' &&
			(i == 0 || item[i-1] == ' ' || isBinding(item[i:]) && !isASCIIWord(item[i-1])) {
			if rest := strings.TrimLeft(item[i+2:], " "); isBinding(item[i:]) ||
				rest == item[i+2:] && unicode.IsLetter(rune(rest[0])) {
				return i
			}
		}
	}
	return -1
}

func isASCIIWord(b byte) bool {
	return b < 0x80 && (b == '_' || b == '/' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
}

func splitBinding(s string) (Binding, string) {
	word, target, _ := strings.Cut(strings.TrimSpace(s[2:]), " ")
	return Binding(strings.ToLower(strings.TrimRight(word, "`:"))), target
}

func isBinding(s string) bool {
	binding, _ := splitBinding(s)
	return slices.Contains([]Binding{Test, Keeps, Changes, Check, File, Manual}, binding)
}

// parseCase returns nil for a list item without a binding.
func (p *parser) parseCase(item string, line int) (*Case, error) {
	at := bindingAt(item)
	if at < 0 {
		return nil, nil
	}
	wording := item[:at]
	if strings.HasSuffix(wording, "`") && strings.Count(wording, "`")%2 == 1 {
		wording, item = strings.TrimSuffix(wording, "`"), strings.TrimSuffix(item, "`")
	}
	binding, target := splitBinding(item[at:])
	if comment := strings.Index(target, "<!--"); comment >= 0 {
		target = strings.TrimSpace(target[:comment])
	}
	c := &Case{Text: strings.TrimSpace(wording), Binding: binding, Target: unquote(target), Line: line}
	switch next := bindingAt(target); {
	case !isBinding(item[at:]):
		return nil, p.errorAt(line, "::%s is no binding; use ::test, ::keeps, ::changes, ::check, ::file or ::manual, or "+
			"put it in `backticks`", text.Cut(string(binding), 40))
	case next >= 0 && isBinding(target[next:]) && c.Target == target:
		return nil, p.errorAt(line, "a case has one binding; make a second case for the other")
	case c.Text == "":
		return nil, p.errorAt(line, "say in words what must hold, before ::%s", binding)
	case c.Target == "" && binding != Test && binding != Manual:
		return nil, p.errorAt(line, "::%s needs a name after it", binding)
	case binding == File && !filepath.IsLocal(strings.ReplaceAll(c.Target, `\`, "/")):
		return nil, p.errorAt(line, "::file must name a file inside the project")
	case len(p.Cases) == mostCases:
		return nil, p.errorAt(line, "more than %d cases; split the task", mostCases)
	case binding == Check:
		c.Target = strings.ToLower(c.Target)
	}
	return c, nil
}

func unquote(s string) string {
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}} {
		if inner, ok := strings.CutPrefix(s, pair[0]); ok && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimSuffix(inner, pair[1])
		}
	}
	return s
}
