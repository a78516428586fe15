package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

// gbc reads .gbc/.
func (plan *Plan) gbc(s *source) {
	archived := s.under("spec.archive/", ".md")
	when := func(f *File) string {
		_, at, _ := strings.Cut(path.Base(f.name), "-")
		return at
	}
	slices.SortStableFunc(archived, func(a, b *File) int { return strings.Compare(when(a), when(b)) })
	for _, f := range archived {
		plan.gbcSpec(f, finished)
	}
	plan.gbcSpec(s.file("spec.md"), planned)
	plan.gbcDefers(s.file("defers.json"))
	var settings object
	if f := s.file("config.json"); f.decode(&settings) {
		f.dropRest("", settings)
	}
	s.skip("it is gbc's cache or log", "state.json", "events.jsonl")
	s.skip("belay runs the tests itself", "verify-results.xml")
}

func (plan *Plan) gbcSpec(f *File, state standing) {
	content, ok := f.text()
	if !ok {
		return
	}
	d := &draft{from: f, tool: "gbc", standing: state}
	title, content := titled(content)
	var prose []string
	for _, l := range markdown.Read(content) {
		item, _ := itemOf(l)
		if !item.boxed {
			prose = append(prose, l.Raw)
			continue
		}
		c := unbound(item.text, true, item.ticked || state == finished)
		for _, binding := range []task.Binding{task.Test, task.File} {
			if at := strings.LastIndex(c.Text, "::"+string(binding)+" "); at > 0 {
				c = task.Case{Text: strings.TrimSpace(c.Text[:at]), Binding: binding, Target: unquote(c.Text[at+len(binding)+2:])}
			}
		}
		if len(d.cases) == 0 { // the first case names the spec, since gbc appends cases and renames the file
			d.id, d.title = project.Key(c.Text), text.Cut(c.Text, 100)
		}
		if item.ticked {
			c.Text += " (ticked in gbc, which is a claim)"
		}
		d.cases = append(d.cases, c)
	}
	d.body = strings.TrimSpace(strings.Join(prose, "\n"))
	if len(d.cases) == 0 {
		plan.note(f, d.body)
		if d.body == "" {
			f.leave("it has no cases")
		}
		return
	}
	if title != "작업 명세" { // gbc gives every spec this heading
		d.title = cmp.Or(title, d.title)
	}
	if state == finished {
		d.history = "Archived as " + path.Base(f.Path)
	}
	plan.drafts = append(plan.drafts, d)
}

func (plan *Plan) gbcDefers(f *File) {
	var defers []object
	if !f.decode(&defers) {
		return
	}
	for i, o := range defers {
		item, status, at := f.word(o, "item"), f.word(o, "status"), f.word(o, "at")
		if item == "" {
			f.fail(errors.New("an entry has no item; the others come in"))
			f.drop("entry %d", i+1)
			continue
		}
		if take[bool](o, "resolved") && status == "" {
			status = "resolved"
		}
		d := &draft{from: f, tool: "gbc", id: project.Key(item + at), title: text.Cut(oneLine(item), 100), standing: planned}
		switch status {
		case "resolved":
			d.standing = finished
		case "withdrawn":
			d.standing = withdrawn
		}
		d.cases = []task.Case{unbound(item, true, d.standing != planned)}
		d.history = fmt.Sprintf("Deferred: %s\nStatus: %s", cmp.Or(at, "no date"), cmp.Or(status, "open"))
		f.dropRest("", o)
		plan.drafts = append(plan.drafts, d)
	}
}
