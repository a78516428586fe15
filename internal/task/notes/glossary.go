package notes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ErrDefined means that the glossary has the term in other words, which stay.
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
	var t *Term
	ended := false
	for i, line := range prose(content) {
		item, _ := unbullet(line)
		level, _ := heading(line)
		if m := avoidLine().FindStringSubmatch(item); m != nil && t != nil {
			t.Avoid, ended = append(t.Avoid, words(m[1])...), true
		} else if m := termLine().FindStringSubmatch(item); m != nil {
			terms = append(terms, Term{Name: strings.TrimSpace(m[1]), Definition: strings.TrimSpace(m[2]), Line: i + 1})
			t, ended = &terms[len(terms)-1], false
		} else if t == nil || level > 0 || isConflictMark(line) || line == "=======" {
			t = nil
		} else if line == "" {
			ended = t.Definition != ""
		} else if !ended {
			t.Definition = strings.TrimSpace(t.Definition + " " + line)
		}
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
			content, added = cmp.Or(strings.TrimRight(content, "\n"), "# Glossary")+"\n\n**"+t.Name+"**: "+t.Definition+
				"\n", true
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
	lines, end := prose(content), old.Line
	for i := end; i < len(lines); i++ {
		item, _ := unbullet(lines[i])
		if level, _ := heading(lines[i]); level > 0 || termLine().MatchString(item) && !avoidLine().MatchString(item) {
			break
		}
		if lines[i] != "" {
			end = i + 1
		}
	}
	return strings.Join(slices.Insert(strings.Split(content, "\n"), end, "_Avoid_: "+strings.Join(avoid, ", ")),
		"\n"), true
}
