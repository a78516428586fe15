package notes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/markdown"
)

// The sections of the agenda.
const (
	Destination = "destination"
	Decided     = "decided"
	Undecided   = "open"
	Vague       = "vague"
	OutOfScope  = "out"
)

// sections gives each section's name, its heading, and other headings that mean it.
var sections = [][]string{
	{Destination, "Destination", "goal"},
	{Decided, "Decided", "decisions"},
	{Undecided, "Open questions", "open question", "questions"},
	{Vague, "Not yet sharp"},
	{OutOfScope, "Out of scope", "out-of-scope"},
}

func sectionOf(title string) int {
	title, _, _ = strings.Cut(title, "(")
	title = strings.Trim(fold(title), "*_: ")
	return slices.IndexFunc(sections, func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, title) })
	})
}

// An Item is a list item or paragraph of the agenda.
type Item struct {
	Section string `json:"section"` // or a heading that belay does not know, after "## "
	// Number names a question. It is written to the file, so that answering one
	// question does not shift the others.
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"`

	from, to int  // its lines
	pinned   bool // its number is in the file, or it needs none
}

// waits reports whether the item is a question without an answer.
func (i Item) waits() bool { return i.Section == Undecided || i.Section == Vague }

// An Agenda is the questions that stand between a project and a destination.
type Agenda struct {
	Items []Item `json:"items"`

	lines []string
	ends  map[string]int // where each section's text ends
	last  int            // the highest number
}

// unnumber takes a question's number, such as "[3] ", off its text. It is 0 if there is none.
func unnumber(s string) (int, string) {
	mark, rest, closed := strings.Cut(s, "] ")
	digits, opened := strings.CutPrefix(mark, "[")
	if !opened || !closed {
		return 0, s
	}
	if n, err := strconv.Atoi(digits); err == nil && n > 0 && n < 1e6 {
		return n, strings.TrimSpace(rest)
	}
	return 0, s
}

func parseAgenda(content string) *Agenda {
	a := &Agenda{Items: []Item{}, lines: strings.Split(strings.TrimRight(content, "\n"), "\n"), ends: map[string]int{}}
	var texts [][]string // the lines of each item
	// depth is the level of a known section's heading, and margin the indent of the item that may go on.
	section, depth, margin := "", 0, -1
	for i, line := range readLines(strings.Join(a.lines, "\n")) {
		indent := len(a.lines[i]) - len(strings.TrimLeft(a.lines[i], " \t"))
		switch {
		case line.Kind == markdown.Heading:
			section, depth = sectionAfter(line, section, depth)
			margin = -1
		case line.Text == "" || section == "" || strings.Trim(line.Raw, "-*_") == "":
		case margin >= 0 && (indent > margin || line.Kind == markdown.Prose && a.Items[len(a.Items)-1].to == i):
			last := len(a.Items) - 1
			texts[last], a.Items[last].to = append(texts[last], line.Raw), i+1
		default:
			n, said := unnumber(line.Text)
			a.Items = append(a.Items, Item{Section: section, Number: n, from: i, to: i + 1})
			texts, margin, a.last = append(texts, []string{said}), indent, max(a.last, n)
		}
		if strings.TrimSpace(a.lines[i]) != "" {
			a.ends[section] = i + 1
		}
	}
	for i, lines := range texts {
		a.Items[i].Text = strings.Join(lines, " ")
	}
	a.numberQuestions()
	return a
}

// sectionAfter returns the section that the text below a heading is in, and the level of its heading if it is known.
func sectionAfter(heading markdown.Line, section string, depth int) (string, int) {
	switch known := sectionOf(heading.Text); {
	case known >= 0:
		return sections[known][0], heading.Level
	case depth > 0 && heading.Level > depth:
		return section, depth
	case heading.Level > 1:
		return "## " + heading.Text, 0
	}
	return "", 0
}

// numberQuestions gives the next free number to each question that has none, or the same as an earlier item.
func (a *Agenda) numberQuestions() {
	taken := map[int]bool{0: true}
	for i, item := range a.Items {
		a.Items[i].pinned = !item.waits() || !taken[item.Number]
		if !a.Items[i].pinned {
			a.last++
			a.Items[i].Number = a.last
		}
		taken[item.Number] = true
	}
}

// pin writes down the numbers of the questions that were typed without one.
func (a *Agenda) pin() {
	lines := readLines(strings.Join(a.lines, "\n"))
	for _, item := range a.Items {
		if !item.pinned {
			line := strings.TrimRight(a.lines[item.from], " \t")
			rest := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), lines[item.from].Marker))
			_, said := unnumber(rest)
			a.lines[item.from] = fmt.Sprintf("%s[%d] %s", line[:max(0, strings.LastIndex(line, rest))], item.Number, said)
		}
	}
}

func (a *Agenda) content() string { return strings.Join(a.lines, "\n") + "\n" }

// with returns the file with one more item.
func (a *Agenda) with(section, item string) string {
	if end, ok := a.ends[section]; ok {
		return strings.Join(slices.Insert(slices.Clone(a.lines), end, "- "+item), "\n") + "\n"
	}
	return a.content() + "\n## " + sections[sectionOf(section)][1] + "\n- " + item + "\n"
}

// String shows the agenda with the numbers that answers go by.
func (a *Agenda) String() string {
	var lines []string
	for i, item := range a.Items {
		if i == 0 || a.Items[i-1].Section != item.Section {
			title := strings.TrimPrefix(item.Section, "## ")
			if at := sectionOf(title); at >= 0 {
				title = sections[at][1]
			}
			lines = append(lines, title+":")
		}
		if item.waits() {
			lines = append(lines, fmt.Sprintf("  %d. %s", item.Number, item.Text))
		} else {
			lines = append(lines, "  - "+item.Text)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing is on the agenda.")
}

// Agenda reads the agenda, which is empty without its file.
func (b *Book) Agenda() (*Agenda, error) {
	content, err := b.read(AgendaFile)
	if err = cmp.Or(err, unmerged(AgendaFile, content)); err != nil {
		return nil, err
	}
	if strings.TrimSpace(content) == "" {
		content = "# Agenda\n"
		for _, names := range sections {
			content += "\n## " + names[1] + "\n"
		}
	}
	return parseAgenda(content), nil
}

// AddToAgenda adds an item to a section, and reports whether it was new. A
// question that has been answered is not new. Decided is for what a person has
// decided elsewhere; see Ask for what an agent may add.
func (b *Book) AddToAgenda(section, text string) (added bool, err error) {
	at := sectionOf(section)
	if at < 0 {
		return false, fmt.Errorf("unknown section %q: use destination, open, vague or out", section)
	}
	_, said := unnumber(oneLine(text))
	item := Item{Section: sections[at][0], Text: said}
	if item.Text == "" {
		return false, errors.New("give the text to put on the agenda")
	}
	err = b.locked(func() error {
		a, err := b.Agenda()
		if err != nil || b.has(a, item) {
			return err
		}
		a.pin()
		if item.waits() {
			item.Text = fmt.Sprintf("[%d] %s", a.last+1, item.Text)
		}
		content := a.with(item.Section, item.Text)
		added = len(parseAgenda(content).Items) > len(a.Items)
		if !added {
			return fmt.Errorf("it would not be read back; close any code block or comment in %s", AgendaFile)
		}
		return b.write(AgendaFile, content)
	})
	return added && err == nil, err
}

func (b *Book) has(a *Agenda, item Item) bool {
	if slices.ContainsFunc(a.Items, func(old Item) bool {
		return old.Section == item.Section && fold(old.Text) == fold(item.Text)
	}) {
		return true
	}
	decisions, _ := b.Decisions() // at worst a question is asked again
	return item.waits() &&
		slices.ContainsFunc(decisions, func(d Decision) bool { return d.Active() && fold(d.Title) == fold(item.Text) })
}

// Ask is AddToAgenda for an agent: it cannot mark something as decided.
func (b *Book) Ask(section, text string) (added bool, err error) {
	if at := sectionOf(section); at >= 0 && sections[at][0] == Decided {
		return false, errors.New("only the user's answer decides: use destination, open, vague or out")
	}
	return b.AddToAgenda(section, text)
}
