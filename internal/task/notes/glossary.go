package notes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/platform/markdown"
)

// ErrDefined means that the glossary has another definition of the term, which is kept.
var ErrDefined = errors.New("is already defined in other words")

// A Term is a word of the project's own language.
type Term struct {
	Name       string   `json:"name"`
	Definition string   `json:"definition"`
	Avoid      []string `json:"avoid,omitempty"` // words not to use for it
	Line       int      `json:"line,omitempty"`
}

// String is t on one line.
func (t Term) String() string {
	if len(t.Avoid) == 0 {
		return t.Name + ": " + t.Definition
	}
	return t.Name + ": " + t.Definition + " (avoid: " + strings.Join(t.Avoid, ", ") + ")"
}

var (
	termLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\*\*|__)(.+?)(?:[:：]\s*(?:\*\*|__)|(?:\*\*|__)[\s\pZ]*(?:[:：—–]|- |$))(.*)$`)
	})
	avoidLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[_*]*avoid[_*]*\s*:(?:[_*]+(?:\s|$))?(.*)$`)
	})
)

func words(list string) (all []string) {
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ';' }) {
		if word = strings.Join(strings.Fields(word), " "); word != "" {
			all = append(all, word)
		}
	}
	return all
}

// parseGlossary reads entries of a bold name, a paragraph and words to avoid.
func parseGlossary(content string) (terms []Term) {
	var definitions [][]string // the lines of each term's
	inTerm, ended := false, false
	for i, line := range readLines(content) {
		last := len(terms) - 1
		avoid, term := avoidLine().FindStringSubmatch(line.Text), termLine().FindStringSubmatch(line.Text)
		switch {
		case line.Kind == markdown.Heading || isConflictMark(line) || line.Raw == "=======":
			inTerm = false
		case avoid != nil && inTerm:
			terms[last].Avoid, ended = append(terms[last].Avoid, words(avoid[1])...), true
		case term != nil:
			terms = append(terms, Term{Name: strings.TrimSpace(term[1]), Line: i + 1})
			definitions, inTerm, ended = append(definitions, []string{strings.TrimSpace(term[2])}), true, false
		case !inTerm:
		case line.Kind == markdown.Blank:
			ended = len(definitions[last]) > 1 || definitions[last][0] != ""
		case !ended:
			definitions[last] = append(definitions[last], line.Raw)
		}
	}
	for i, lines := range definitions {
		terms[i].Definition = strings.TrimSpace(strings.Join(lines, " "))
	}
	return terms
}

// Terms returns the glossary in its own order.
func (b *Book) Terms() ([]Term, error) {
	content, err := b.read(GlossaryFile)
	return parseGlossary(content), err
}

// Term returns the entries of that name, or else those that say to avoid it.
func (b *Book) Term(name string) ([]Term, error) {
	all, err := b.Terms()
	if err != nil {
		return nil, err
	}
	is := func(word string) bool { return fold(word) == fold(name) }
	if slices.ContainsFunc(all, func(t Term) bool { return is(t.Name) }) {
		return slices.DeleteFunc(all, func(t Term) bool { return !is(t.Name) }), nil
	}
	if all = slices.DeleteFunc(all, func(t Term) bool { return !slices.ContainsFunc(t.Avoid, is) }); len(all) == 0 {
		return nil, fmt.Errorf("the glossary has no %q; see belay notes term list", name)
	}
	return all, nil
}

// AddTerm appends t to the glossary, and reports whether anything was new. A term
// that is there only gains words to avoid; another definition is ErrDefined.
func (b *Book) AddTerm(t Term) (added bool, err error) {
	t = Term{Name: strings.TrimRight(oneLine(t.Name), ":： "), Definition: oneLine(t.Definition),
		Avoid: words(oneLine(strings.Join(t.Avoid, ",")))}
	if t.Name == "" || t.Definition == "" {
		return false, errors.New("a term needs a name and a definition")
	}
	err = b.locked(func() error {
		content, err := b.read(GlossaryFile)
		if err = cmp.Or(err, unmerged(GlossaryFile, content)); err != nil {
			return err
		}
		same := slices.DeleteFunc(parseGlossary(content), func(old Term) bool { return fold(old.Name) != fold(t.Name) })
		at := slices.IndexFunc(same, func(old Term) bool { return fold(old.Definition) == fold(t.Definition) })
		switch {
		case at >= 0:
			content, added = withAvoided(content, same[at], t.Avoid)
		case len(same) > 0:
			return fmt.Errorf("%s %w; to change it, edit %s:%d", t.Name, ErrDefined, GlossaryFile, same[0].Line)
		default:
			entry := "**" + t.Name + "**: " + t.Definition + "\n"
			content, added = cmp.Or(strings.TrimRight(content, "\n"), "# Glossary")+"\n\n"+entry, true
			if len(t.Avoid) > 0 {
				content += "_Avoid_: " + strings.Join(t.Avoid, ", ") + "\n"
			}
		}
		if !added {
			return nil
		}
		if !slices.ContainsFunc(parseGlossary(content), func(read Term) bool { return fold(read.Name) == fold(t.Name) }) {
			return fmt.Errorf("%q would not be read back; leave Markdown out of the name, and close any code block or "+
				"comment in %s", t.Name, GlossaryFile)
		}
		return b.write(GlossaryFile, content)
	})
	return added && err == nil, err
}

// withAvoided adds the words that old lacks, at the end of its paragraph.
func withAvoided(content string, old Term, avoid []string) (string, bool) {
	avoid = slices.DeleteFunc(avoid, func(word string) bool {
		return slices.ContainsFunc(old.Avoid, func(has string) bool { return fold(has) == fold(word) })
	})
	if len(avoid) == 0 {
		return content, false
	}
	lines, end := readLines(content), old.Line
	for i := end; i < len(lines); i++ {
		startsTerm := termLine().MatchString(lines[i].Text) && !avoidLine().MatchString(lines[i].Text)
		if startsTerm || lines[i].Kind == markdown.Heading {
			break
		}
		if lines[i].Kind != markdown.Blank {
			end = i + 1
		}
	}
	added := "_Avoid_: " + strings.Join(avoid, ", ")
	return strings.Join(slices.Insert(strings.Split(content, "\n"), end, added), "\n"), true
}
