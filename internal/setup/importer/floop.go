package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/project"
)

// floop reads .planning/, which other tools write to as well.
func (plan *Plan) floop(s *source) {
	for _, f := range s.under("verified/", "") {
		f.leave("it marks no task that comes in")
	}
	plan.floopTasks(s)
	plan.floopCommand(s.file("gate-cmd"), "test")
	plan.floopCommand(s.file("e2e-gate-cmd"), "checks.e2e.run", "checks.e2e.slow", "true")
	for _, f := range append(s.under("floop-", ".md"), s.file("request.md"), s.file("progress.md"), s.file("blocked.md")) {
		if content, ok := f.text(); ok {
			plan.note(f, "From floop's "+f.name+"; what it calls verified or complete is a claim:\n"+content)
		}
	}
	s.skip("it names no tests; belay takes its own baseline", "baseline.json")
	s.skip("it is the state of a running loop", "loop-state.json", "loop-active")
}

func (plan *Plan) floopTasks(s *source) {
	var top object
	f := s.file("tasks.json")
	if !f.decode(&top) {
		return
	}
	if _, ok := top["tasks"].([]any); !ok {
		f.fail(errors.New(`has no list of "tasks"`))
		return
	}
	for i, entry := range take[[]any](top, "tasks") {
		o, _ := entry.(map[string]any)
		id, title := f.word(o, "id"), f.word(o, "title")
		if title == "" {
			f.fail(errors.New("a task has no title; the others come in"))
			f.drop("task %d", i+1)
			continue
		}
		// Every feature numbers its tasks from T-01.
		d := &draft{from: f, tool: "floop", id: project.Key(id + title), slug: id + " " + title, title: title,
			standing: planned}
		passes := take[bool](o, "passes")
		if passes {
			d.standing = claimed
		}
		d.history = fmt.Sprintf("%s, passes: %t", cmp.Or(id, "No id"), passes)
		if note, marked := s.file("verified/" + strings.ToLower(id)).raw(); marked {
			d.history = joined(d.history+", marked verified", f.mask(note))
		}
		for _, criterion := range f.words(o, "acceptance") {
			d.cases = append(d.cases, unbound(criterion, true, passes))
		}
		f.dropRest("tasks.", o)
		plan.drafts = append(plan.drafts, d)
	}
	f.dropRest("", top)
}

func (plan *Plan) floopCommand(f *File, key string, more ...string) {
	content, ok := f.raw()
	if !ok {
		return
	}
	command, rest, _ := strings.Cut(content, "\n")
	if strings.TrimSpace(rest) != "" {
		f.drop("the lines after the first, which floop ignores too")
	}
	switch command = strings.TrimSpace(command); {
	case command == "":
		f.leave("its first line is empty")
	case len(secret.Find(command)) > 0:
		f.leave("the command holds a secret; set it without one: belay config " + key + " COMMAND")
	default:
		plan.set(f, key, command, more...)
	}
}
