package task

import (
	"regexp"
	"strings"
	"sync"

	"github.com/belay/belay/internal/platform/markdown"
)

// A body reads the Markdown below the front matter. What it adds to the plan is
// hashed, so any change to that makes every approved plan need a new approval.
type body struct {
	*parser
	start  int             // the index of its first line in the file
	tidied []string        // its lines
	blocks []markdown.Line // what each of them is

	goal       []string
	headings   int   // below the title; the goal may have one of its own
	pastGoal   bool  // a later section has begun
	hasCases   bool  // this section has
	notCasesAt []int // the lines of this section's list items that have no binding
}

// pastedBullet matches the list markers that word processors make and Markdown lacks.
var pastedBullet = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(?:•|–|\d+[.)]+)( |$)`) })

func (p *parser) readBody(start int) error {
	b := body{parser: p, start: start}
	for _, line := range p.lines[start:] {
		b.tidied = append(b.tidied, tidy(line))
	}
	b.blocks = markdown.Read(pastedBullet().ReplaceAllString(strings.Join(b.tidied, "\n"), "-$1"), markdown.Comments)
	unclosed := ""
	for i := 0; i < len(b.tidied); i++ {
		if block := b.blocks[i]; block.Kind == markdown.Code && (block.Opens || block.Closes) {
			unclosed = block.Marker
		}
		if b.tidied[i] == "" {
			continue
		}
		line, last, err := b.read(i)
		if err != nil {
			return err
		}
		b.add(line)
		i = last
	}
	b.endSection()
	p.Goal = strings.Join(b.goal, " ")
	if unclosed != "" {
		return p.errorAt(len(p.lines),
			"a code block is never closed, and would hide the cases below it; close it with %s", unclosed)
	}
	return nil
}

// number is the line of the file, counting from 1, that has the index i in the body.
func (b *body) number(i int) int { return b.start + i + 1 }

// read takes what starts at line i. It returns that as one line of the plan, and the index of its last line.
func (b *body) read(i int) (line string, last int, err error) {
	line, last = b.tidied[i], i
	switch kind := b.blocks[i].Kind; {
	case kind == markdown.Code:
	case kind == markdown.Comment:
		for last+1 < len(b.blocks) && b.blocks[last+1].Kind == markdown.Comment && !b.blocks[last+1].Opens {
			last++
		}
		line = strings.Join(b.tidied[i:last+1], " ")
	case kind == markdown.Item:
		return b.item(i)
	case line[0] == '#' || b.Title == "" && b.isUnderlined(i): // a space after the "#" is not required
		b.heading(line)
	case bindingAt(line) >= 0 && isBinding(line[bindingAt(line):]):
		err = b.errorAt(b.number(i), "a case must be a list item: begin the line with \"- \"")
	}
	return line, last, err
}

func (b *body) isUnderlined(i int) bool {
	return i+1 < len(b.tidied) && strings.HasPrefix(b.lines[b.start+i+1], "==")
}

func (b *body) add(line string) {
	inGoal := b.Title != "" && !b.pastGoal && !b.hasCases
	if inGoal && line[0] != '#' && line[0] != '=' {
		b.goal = append(b.goal, line)
	}
	b.plan.WriteString(line)
	b.plan.WriteByte('\n')
}

func (b *body) heading(line string) {
	b.endSection()
	if b.Title == "" {
		b.Title = strings.Trim(strings.TrimSuffix(strings.TrimLeft(line, "#"), " #"), " ")
		return
	}
	b.headings++
	b.pastGoal = b.headings > 1 || len(b.goal) > 0
}

// endSection warns of the items without a binding that stand among cases.
func (b *body) endSection() {
	if b.hasCases {
		for _, line := range b.notCasesAt {
			b.Warnings = append(b.Warnings,
				b.errorAt(line, "this item has no binding such as ::test or ::manual, so it is not a case").Error())
		}
	}
	b.notCasesAt, b.hasCases = nil, false
}

// item is read for a list item, which is a case if it has a binding.
func (b *body) item(i int) (line string, last int, err error) {
	item, last := b.itemText(i)
	c, err := b.parseCase(item, b.number(i))
	if err != nil {
		return "", 0, err
	}
	if c == nil {
		nested := strings.IndexAny(b.lines[b.start+i], " \t") == 0
		if !nested && !strings.Contains(item, deferredTo) {
			b.notCasesAt = append(b.notCasesAt, b.number(i))
		}
		return "- " + item, last, nil
	}
	c.last, b.hasCases = b.number(last), true
	b.Cases = append(b.Cases, *c)
	if c.Binding == Test {
		c.Target = "" // it may be filled in after the approval
	}
	return "- " + c.String(), last, nil
}

// itemText joins an item's lines, without its box to tick, up to the one that has its binding.
func (b *body) itemText(i int) (text string, last int) {
	first := b.blocks[i].Text
	for _, box := range [...]string{"[ ] ", "[x] ", "[X] "} {
		first = strings.TrimPrefix(first, box)
	}
	parts := []string{first}
	// Only the last two lines are searched each time, after a backtick if the earlier ones leave a code span open.
	recent, inCode := first, false
	for last = i; last+1 < len(b.tidied) && b.continues(last+1) && bindingAt(recent) < 0; last++ {
		previous, next := parts[len(parts)-1], b.tidied[last+1]
		parts, recent = append(parts, next), previous+" "+next
		if inCode {
			recent = "` " + recent
		}
		inCode = inCode != (strings.Count(previous, "`")%2 == 1)
	}
	return strings.Join(parts, " "), last
}

// continues reports whether line i goes on with the list item above it.
func (b *body) continues(i int) bool {
	line := b.tidied[i]
	return b.blocks[i].Kind == markdown.Prose && strings.IndexAny(line, "#<~") != 0 && !strings.HasPrefix(line, "```")
}
