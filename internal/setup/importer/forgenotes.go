package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/internal/task/notes"
)

func (plan *Plan) forgeNotes(s *source, root string) {
	for _, f := range s.under(root+"adr/", ".md") {
		if path.Base(f.name) != "readme.md" {
			plan.decision(f)
		}
	}
	plan.glossary(s.file(root + "context.md"))
	plan.agenda(s.file(root + "agenda.md"))
	for _, f := range s.under(root+"codebase/", ".md") {
		plan.mapPart(f)
	}
}

func (plan *Plan) book() *notes.Book { return notes.Open(plan.project.Place) }

func (plan *Plan) decision(f *File) {
	content, ok := f.text()
	if !ok {
		return
	}
	fields, content := frontMatter(content)
	name := strings.TrimSuffix(path.Base(f.name), ".md")
	id, slug := stamp(name)
	d := notes.Decision{ID: id, Author: f.word(fields, "author"), Decided: date(fields, "decided")}
	d.Title, d.Body = titled(content)
	d.Title = cmp.Or(d.Title, f.word(fields, "title"), slug, name)
	status := f.word(fields, "status")
	if status != "" {
		d.Body = joined("Status: "+status, d.Body)
	}
	for _, s := range sections(d.Body, 3) {
		if mentions(s.heading, "status", "상태") && len(s.heading) < 20 {
			status, _, _ = strings.Cut(s.body, "\n")
			break
		}
		if status = cmp.Or(status, field(s.body, "status"), field(s.body, "상태")); status != "" {
			break
		}
	}
	// Only the first word counts: "accepted, supersedes 0001" is in force.
	state, rest, _ := strings.Cut(strings.ToLower(strings.TrimLeft(status, "-*_` ")), " ")
	if mentions(state, "superseded", "deprecated", "rejected", "retired", "폐기", "대체됨") {
		d.Retired = status
		if at := strings.IndexAny(rest, "0123456789"); at >= 0 && mentions(state, "superseded", "대체됨") {
			successor := rest[at:]
			d.Successor, _ = stamp(successor[:len(successor)-len(strings.TrimLeft(successor,
				"0123456789abcdefghijklmnopqrstuvwxyz-"))])
		}
	} else if strings.Contains(f.name, "adr/retired/") {
		d.Retired = "retired in forge"
	}
	f.dropRest("", fields)
	if !plan.first("decision", name) {
		plan.keepVariant(f, "decision "+name, content)
		return
	}
	plan.first("decision "+name, content)
	if d.ID != "" && !plan.first("decision id", d.ID) { // each branch numbers its decisions on its own
		f.drop("its id %s, which another decision has", d.ID)
		d.ID = ""
	}
	plan.addToProject(f, "decision", d.Title, "decision "+name, content+d.Retired, func() error {
		_, _, err := plan.book().AddDecision(d)
		return err
	})
}

// keepVariant handles a second file with the same name, such as a branch's. If it differs, it becomes a memory.
func (plan *Plan) keepVariant(f *File, key, content string) {
	if plan.first(key, content) {
		f.drop("its place as %s, which another file has; it becomes a memory", key)
		plan.note(f, content)
	} else {
		f.leave("it is a copy of a file that comes in")
	}
}

// boldTerm reads "**Term**: words", "**Term:** words" and "**Term** — remark:".
func boldTerm(l markdown.Line) (name, rest string, ok bool) {
	inner, opens := strings.CutPrefix(l.Raw, "**")
	name, rest, closes := strings.Cut(inner, "**")
	if aside, after, has := strings.Cut(rest, "):"); has && strings.HasPrefix(strings.TrimSpace(aside), "(") {
		name, rest = name+" "+strings.TrimSpace(aside)+")", ":"+after
	}
	if remark, ends := strings.CutSuffix(strings.TrimSpace(rest), ":"); ends && strings.IndexAny(remark, "—–-[") == 0 {
		rest = ":" + strings.TrimLeft(remark, "—–- ")
	}
	startsBold := l.Kind != markdown.Code && opens && closes
	ok = startsBold && len(name) > 1 && (strings.HasPrefix(rest, ":") || strings.HasSuffix(name, ":"))
	return strings.TrimSuffix(name, ":"), strings.TrimPrefix(rest, ":"), ok
}

// termsAreHeadings reports whether most of a glossary's terms are written as headings, and not in bold.
func termsAreHeadings(content string) bool {
	bold, headed := 0, 0
	for _, s := range sections(content, 6)[1:] {
		first, _, _ := strings.Cut(s.body, "\n")
		if _, _, isTerm := boldTerm(markdown.Line{Raw: first}); s.body != "" && !isTerm {
			headed++
		}
	}
	for _, l := range markdown.Read(content) {
		if _, _, isTerm := boldTerm(l); isTerm {
			bold++
		}
	}
	return headed > bold+2
}

// readTerms parts a glossary into its terms and its other lines. hasProse is false if those are only headings.
func readTerms(content string) (terms []*notes.Term, prose []string, hasProse bool) {
	var term *notes.Term
	definitions := map[*notes.Term][]string{}
	byHeading := termsAreHeadings(content)
	for _, l := range markdown.Read(content) {
		level := headingLevel(l)
		name, rest, isTerm := boldTerm(l)
		label, avoid, _ := strings.Cut(l.Raw, ":")
		switch {
		case byHeading && level > 1:
			term = &notes.Term{Name: l.Text}
			terms = append(terms, term)
		case term != nil && l.Kind != markdown.Code && strings.EqualFold(strings.Trim(label, "-_* "), "avoid"):
			term.Avoid = append(term.Avoid, splitAvoid(strings.TrimLeft(avoid, "_* "))...)
		case !byHeading && isTerm:
			term = &notes.Term{Name: name}
			terms, definitions[term] = append(terms, term), []string{rest}
		case term != nil && level == 0:
			definitions[term] = append(definitions[term], l.Raw)
		default:
			term, prose = nil, append(prose, l.Raw)
			hasProse = hasProse || level == 0 && strings.TrimSpace(l.Raw) != ""
		}
	}
	for _, t := range terms {
		t.Definition = strings.TrimSpace(strings.Join(definitions[t], "\n"))
	}
	return terms, prose, hasProse
}

// glossary imports the terms. The prose around them becomes a memory.
func (plan *Plan) glossary(f *File) {
	content, ok := f.text()
	if !ok {
		return
	}
	terms, prose, hasProse := readTerms(content)
	for _, t := range terms {
		key, whole := "term "+strings.ToLower(oneLine(t.Name)), t.Name+": "+t.Definition
		if len(t.Avoid) > 0 {
			whole += "\nAvoid: " + strings.Join(t.Avoid, ", ")
		}
		switch {
		case !plan.first(key, whole):
		case t.Definition == "" || !plan.first(key):
			f.drop("%s as a term, since it is empty or defined twice; it becomes part of a memory", t.Name)
			prose, hasProse = append(prose, whole), true
		default:
			plan.addToProject(f, "term", t.Name, key, whole, func() error {
				_, err := plan.book().AddTerm(*t)
				return err
			})
		}
	}
	if hasProse {
		plan.note(f, strings.Join(prose, "\n"))
	}
}

// splitAvoid parts a list at the commas outside brackets.
func splitAvoid(list string) (words []string) {
	depth := 0
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return r == ',' && depth <= 0
	}) {
		words = append(words, strings.TrimSpace(word))
	}
	return words
}

// agenda matches the sections by their order if there are exactly five, and else by their headings.
func (plan *Plan) agenda(f *File) {
	content, ok := f.text()
	if !ok {
		return
	}
	title, content := titled(content)
	all := sections(content, 2)
	names := []string{notes.Destination, notes.Decided, notes.Undecided, notes.Vague, notes.OutOfScope}
	hints := [][]string{{"destination", "목적지"}, {"decided", "결정된", "결정됨"}, {"open", "열린"}, {"sharp", "흐릿", "선명"},
		{"out of scope", "범위 밖"}}
	rest := []string{all[0].body}
	for i, s := range all[1:] {
		at := slices.IndexFunc(hints, func(words []string) bool { return mentions(s.heading, words...) })
		if len(all) == len(names)+1 {
			at = i
		}
		if at < 0 {
			f.drop("the section %q from the agenda; it becomes a memory", s.heading)
			rest = append(rest, "## "+s.heading+"\n"+s.body)
			continue
		}
		for _, said := range paragraphs(s.body) {
			if key := fmt.Sprint("agenda ", at, said); plan.first(key) {
				plan.addToProject(f, "agenda item", said, key, said, func() error {
					_, err := plan.book().AddToAgenda(names[at], said)
					return err
				})
			}
		}
	}
	if left := joined(rest...); strings.Contains(left, "\n") || left != "" && field(left, "started") == "" {
		plan.note(f, joined(title, left))
	} else {
		f.drop("the title and the start date")
	}
}

// paragraphs returns each list item and each paragraph on one line.
func paragraphs(body string) (all []string) {
	var groups [][]string
	open := false
	for _, l := range markdown.Read(body) {
		item, isItem := itemOf(l)
		switch said := oneLine(l.Raw); {
		case said == "":
			open = false
		case open && (!isItem || l.Indented()):
			groups[len(groups)-1] = append(groups[len(groups)-1], said)
		case isItem && item.text != "":
			groups, open = append(groups, []string{oneLine(item.text)}), true
		case !isItem:
			groups, open = append(groups, []string{said}), true
		}
	}
	for _, lines := range groups {
		all = append(all, strings.Join(lines, " "))
	}
	return all
}

func (plan *Plan) mapPart(f *File) {
	content, ok := f.text()
	if !ok {
		return
	}
	fields, body := frontMatter(content)
	name, commit := strings.TrimSuffix(path.Base(f.name), ".md"), f.word(fields, "last_mapped_commit")
	key := "map part " + name
	if !plan.first(key) {
		plan.keepVariant(f, key, content)
		return
	}
	plan.first(key, content)
	f.dropRest("", fields)
	plan.addToProject(f, "map part", name, key, content, func() error {
		added, err := plan.book().PutMap(name, body, commit)
		if err == nil && !added {
			return errors.New("the map has a part of that name, which stays; rename one of them")
		}
		return err
	})
}
