package rule

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/platform/i18n"
)

// What the model is told stays within maxChars, and within maxBytes, since
// hosts cut a hook's output by size and wide scripts take three bytes a character.
const (
	maxChars = 4000
	maxBytes = 7500
)

// Opening is all that the model is told while there is no rule and no profile.
const Opening = "When the user corrects you, record it with belay's rule tool. No rule permits destroying work or " +
	"exposing secrets."

const (
	precedence = "The user's rules follow. In a conflict, safety wins, then the earlier group. " +
		"Where a rule goes beyond the user's quoted words, follow only those."
	styleGroup = "Working style"
)

// A Brief is what the model is told.
type Brief struct {
	Lines []Line
	// Left are the ids of the rules that did not fit, with "profile" for each
	// sentence of the profile.
	Left []string
}

// A Line is one rule, or one sentence of the profile, which has no ID.
type Line struct{ ID, Group, Text string }

// Brief chooses what fits, in order of precedence. Mode is the host's permission mode, or empty.
func (b *Book) Brief(at Reach, mode string) (Brief, error) {
	c, err := read(b.db)
	return c.brief(at, mode), err
}

func (c contents) brief(at Reach, mode string) (b Brief) {
	var lines []Line
	seen := map[string][]string{} // wordings by their gist
	for _, r := range holding(c.rules, at) {
		key := gist(r.Text)
		if !slices.ContainsFunc(seen[key], func(said string) bool { return alike(said, r.Text) }) {
			seen[key], lines = append(seen[key], r.Text), append(lines, r.Line())
		}
	}
	for _, sentence := range c.profile.Sentences() {
		lines = append(lines, Line{Group: styleGroup, Text: sentence})
	}
	if sentence := c.profile.trust(mode); sentence != "" {
		lines = append(lines, Line{Group: styleGroup, Text: string(sentence)})
	}
	for _, line := range lines {
		more := Brief{Lines: append(b.Lines, line)}.String()
		switch {
		case len(more) <= maxBytes && utf8.RuneCountInString("belay: "+more) <= maxChars:
			b.Lines = append(b.Lines, line)
		case line.ID == "":
			b.Left = append(b.Left, profileID)
		default:
			b.Left = append(b.Left, line.ID)
		}
	}
	return b
}

// Line is the rule as the model is told it.
func (r Rule) Line() Line {
	said := "[" + r.ID + "] "
	if r.strength() > 0 {
		said += "(firm) "
	} else if r.strength() < 0 {
		said += "(tentative) "
	}
	said += r.Text
	switch {
	case r.Quote == "":
	case alike(r.Quote, r.Text):
		said += " (the user's words)"
	default:
		said += " (the user wrote: “" + r.Quote + "”)"
	}
	return Line{r.ID, []string{"In this session", "In this project", "Everywhere"}[r.width()], said}
}

func (b Brief) String() string {
	if len(b.Lines) == 0 {
		return Opening
	}
	return Opening + "\n" + precedence + grouped(b.Lines)
}

// Since describes how b differs from what a model was told before, if it does.
func (b Brief) Since(told []Line) string {
	added := slices.DeleteFunc(slices.Clone(b.Lines), func(l Line) bool { return slices.Contains(told, l) })
	var gone []Line
	for _, old := range told {
		stays := slices.ContainsFunc(b.Lines, func(l Line) bool { return l == old || l.ID != "" && l.ID == old.ID })
		if !stays && !slices.Contains(b.Left, old.ID) {
			gone = append(gone, Line{old.ID, "No longer in force", old.Text})
		}
	}
	if len(added)+len(gone) == 0 {
		return ""
	}
	said := "the user's rules have changed. " + precedence + grouped(append(added, gone...))
	if len(said) > maxBytes || utf8.RuneCountInString("belay: "+said) > maxChars {
		return "this replaces the earlier rules. " + precedence + grouped(b.Lines)
	}
	return said
}

func grouped(lines []Line) string {
	var out strings.Builder
	for i, line := range lines {
		if i == 0 || line.Group != lines[i-1].Group {
			out.WriteString("\n" + line.Group + ":")
		}
		if line.ID == "" { // kept in English until now, so that a change of language is no change of rules
			line.Text = i18n.Text(line.Text).String()
		}
		out.WriteString("\n- " + line.Text)
	}
	return out.String()
}
