package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/markdown"
	"github.com/belay/belay/internal/task"
)

// forge reads .forge/. A model writes its files and translates the headings,
// so shape and position count here, and wording only as a hint.
func (plan *Plan) forge(s *source) {
	var settings object
	f, tdd := s.file("config.json"), false
	if f.decode(&settings) {
		tdd = take[bool](settings, "tdd")
		if tdd {
			plan.set(f, "tdd", "true")
		}
		f.dropRest("", settings)
	}
	roots := forgeRoots(s)
	var plans []*forgePlan
	for _, root := range roots {
		for _, stage := range []string{"done/", "executed/", "dropped/"} {
			for _, f := range s.under(root+stage, "/plan.md") {
				plans = append(plans, readForgePlan(s, f, stage, tdd))
			}
		}
		plans = append(plans, readForgePlan(s, s.file(root+"plan.md"), "", tdd))
		for _, f := range s.under(root+"backlog/", ".md") {
			plans = append(plans, readForgePlan(s, f, "backlog/", tdd))
		}
		plan.forgeNotes(s, root)
	}
	plans = slices.DeleteFunc(plans, func(p *forgePlan) bool {
		if p != nil && !plan.first("forge", p.id, p.body, fmt.Sprint(p.cases), p.history) {
			p.from.leave("it is a copy of a plan that comes in")
			return true
		}
		return p == nil
	})
	for _, root := range roots {
		attachRetros(s.under(root+"retro/", ".md"), plans)
	}
	for _, p := range plans {
		p.followPart(plans)
		plan.drafts = append(plan.drafts, &p.draft)
	}
	for _, root := range roots {
		plan.forgeLoop(s.file(root+"loop.md"), plans)
	}
	for _, f := range s.under("", ".md") {
		if f.Why == noPlace {
			plan.noteFile(f)
		}
	}
}

// forgeRoots lists the top and each branch's folder. A branch's name may hold
// slashes, so its folder is known by what is in it.
func forgeRoots(s *source) []string {
	roots := []string{""}
	for _, f := range s.under("branch/", ".md") {
		parts := strings.Split(f.name, "/")
		// The last match wins, as a branch may itself be named feature/done.
		for i := len(parts) - 1; i >= 2; i-- {
			if isForgeFile(parts[i:]) {
				parts = parts[:i+1]
				break
			}
		}
		if root := strings.Join(parts[:len(parts)-1], "/") + "/"; root != "branch/" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// isForgeFile reports whether the parts of a path name a file in one of forge's own folders.
func isForgeFile(parts []string) bool {
	switch len(parts) {
	case 2:
		return slices.Contains([]string{"backlog", "adr", "retro", "codebase"}, parts[0])
	case 3:
		return slices.Contains([]string{"done", "executed", "dropped"}, parts[0]) ||
			parts[0] == "adr" && parts[1] == "retired"
	}
	return false
}

type forgePlan struct {
	draft
	number, part, parts int
	status              string
}

// readForgePlan returns nil if there is no such plan, or it cannot be read.
func readForgePlan(s *source, f *File, stage string, tdd bool) *forgePlan {
	content, ok := f.text()
	if !ok {
		return nil
	}
	p := &forgePlan{draft: draft{from: f, tool: "forge", standing: planned}}
	name := strings.TrimSuffix(path.Base(f.name), ".md")
	if stage != "backlog/" {
		dir := strings.TrimSuffix(f.name, "plan.md")
		p.status, _ = s.file(dir + "status.md").text()
		run, _ := s.file(dir + "run.md").text()
		p.history = joined(p.status, run)
		name = unstamped(path.Base(dir))
		if stage == "" {
			name = field(p.status, "slug")
		}
	}
	switch verified := field(p.status, "verified"); {
	case stage == "dropped/":
		p.standing = withdrawn
	case stage == "done/" && (strings.HasPrefix(verified, "failed") || strings.HasPrefix(verified, "pending")):
		p.standing = claimed
	case stage == "done/":
		p.standing = finished
	}
	var marks []string
	for strings.HasPrefix(content, "<!--") && strings.Contains(content, "-->") {
		comment, rest, _ := strings.Cut(content[len("<!--"):], "-->")
		content = strings.TrimSpace(rest)
		key, value, _ := strings.Cut(strings.ToLower(oneLine(comment)), ":")
		switch value = strings.TrimSpace(value); {
		case key == "forge-slug" && value != "":
			name = value
		case key == "priority" && slices.Contains([]string{"high", "medium", "low"}, value) && !p.has(key):
			p.keys = append(p.keys, "priority: "+value)
		case key == "tdd" && (value == "on" || value == "off") && !p.has(key):
			tdd = value == "on"
			p.keys = append(p.keys, fmt.Sprint("tdd: ", tdd))
		default:
			switch key {
			case "task":
				p.number, _ = strconv.Atoi(value) // 0 is none
			case "part":
				_, _ = fmt.Sscanf(value, "%d/%d", &p.part, &p.parts) // likewise
			}
			marks = append(marks, oneLine(comment))
		}
	}
	p.title, content = titled(content)
	p.id = task.Slugify(cmp.Or(name, p.title))
	p.slug, p.title = p.id, cmp.Or(p.title, p.id)
	built := p.standing != planned || stage == "executed/" ||
		field(p.status, "status") == "executed" && !strings.HasPrefix(field(p.status, "verified"), "failed")
	p.body = p.takeCases(content, 'S', func(criterion string, ticked bool) task.Case {
		return unbound(criterion, tdd, built || ticked)
	})
	if branch, ok := strings.CutPrefix(f.name, "branch/"); ok {
		marks = append(marks, "from branch folder "+branch)
	}
	if len(marks) > 0 {
		p.body = joined(p.body, "## In forge\n"+strings.Join(marks, "; "))
	}
	return p
}

func (d *draft) has(key string) bool {
	return slices.ContainsFunc(d.keys, func(line string) bool { return strings.HasPrefix(line, key+":") })
}

// takeCases makes a case of each item that is numbered like S1, with the lines
// indented below it, and returns the rest.
func (d *draft) takeCases(content string, letter byte, bind func(criterion string, ticked bool) task.Case) string {
	var rest []string
	all := markdown.Read(content)
	for i := 0; i < len(all); i++ {
		item, _ := itemOf(all[i])
		if !item.boxed || !hasLabel(item.text, letter) {
			rest = append(rest, all[i].Raw)
			continue
		}
		parts := []string{item.text}
		for ; i+1 < len(all) && all[i+1].Indented() && all[i+1].Kind != markdown.Code; i++ {
			parts = append(parts, all[i+1].Raw)
		}
		if item.ticked {
			parts = append(parts, "(ticked in forge, which is a claim)")
		}
		d.cases = append(d.cases, bind(strings.Join(parts, " "), item.ticked))
	}
	body := strings.TrimSpace(strings.Join(rest, "\n"))
	// A last heading that held only those items is removed too.
	if cut := strings.LastIndex(body, "\n## "); cut >= 0 && len(d.cases) > 0 && !strings.ContainsAny(body[cut+1:], "\n(") {
		body = strings.TrimSpace(body[:cut])
	}
	return body
}

// hasLabel reports whether an item starts with the letter and a digit, in bold or not.
func hasLabel(item string, letter byte) bool {
	label := strings.TrimLeft(item, "*_")
	return len(label) >= 2 && label[0] == letter && label[1] >= '0' && label[1] <= '9'
}

// field reads a "key: value" line, in lower case.
func field(content, key string) string {
	for l := range strings.Lines(strings.ToLower(content)) {
		if name, value, ok := strings.Cut(l, ":"); ok && strings.Trim(name, "-*> ") == key {
			return strings.Trim(value, "* \t\n")
		}
	}
	return ""
}

// stamp parts a file's name into its leading id or date, and the rest.
func stamp(name string) (id, rest string) {
	parts, n := strings.Split(name, "-"), 0
	digits := func(i, count int) bool {
		return i < len(parts) && len(parts[i])-len(strings.TrimLeft(parts[i], "0123456789")) == count &&
			len(parts[i]) <= count+1
	}
	switch {
	case digits(0, 4) && digits(1, 2) && digits(2, 2):
		n = 3
	case digits(0, 6) && (digits(1, 6) || digits(1, 2)):
		n = 2
	case digits(0, 4) || digits(0, 3):
		n = 1
	}
	return strings.Join(parts[:n], "-"), strings.Join(parts[n:], "-")
}

func unstamped(name string) string {
	_, rest := stamp(name)
	return cmp.Or(rest, name)
}

// attachRetros gives each retro to the plan that names it, or else to the one with its slug.
func attachRetros(retros []*File, plans []*forgePlan) {
	for _, f := range retros {
		name := path.Base(f.name)
		i := slices.IndexFunc(plans, func(p *forgePlan) bool { return strings.Contains(p.status, name) })
		if slug := task.Slugify(unstamped(strings.TrimSuffix(name, ".md"))); i < 0 {
			i = slices.IndexFunc(plans, func(p *forgePlan) bool { return p.id == slug })
		}
		if i < 0 {
			continue
		}
		if retro, ok := f.text(); ok {
			plans[i].history = joined(plans[i].history, "Retro:", retro)
		}
	}
}

// followPart makes a part need the one before it, known by its slug or else its number.
func (p *forgePlan) followPart(plans []*forgePlan) {
	slug := strings.Replace(p.id, fmt.Sprintf("%dof%d", p.part, p.parts), fmt.Sprintf("%dof%d", p.part-1, p.parts), 1)
	for _, other := range plans {
		before := p.part > 1 && other.part == p.part-1 && other.parts == p.parts && other.standing != withdrawn
		if before && (other.id == slug || other.number > 0 && other.number == p.number-1) {
			p.needs = []*draft{&other.draft}
			return
		}
	}
}

// forgeLoop makes a task of a loop's stop conditions, which needs the loop's tasks.
func (plan *Plan) forgeLoop(f *File, plans []*forgePlan) {
	content, ok := f.text()
	if !ok {
		return
	}
	d := &draft{from: f, tool: "forge", standing: planned}
	d.title, content = titled(content)
	d.title = cmp.Or(d.title, "Loop")
	d.id = task.Slugify(d.title)
	d.body = "## Goal\nMeet the stop conditions of forge's loop."
	d.history = d.takeCases(content, 'C', func(criterion string, _ bool) task.Case {
		return unbound(criterion, false, true)
	})
	for _, l := range markdown.Read(content) {
		item, _ := itemOf(l)
		member, _, _ := strings.Cut(strings.ToLower(item.text), " ")
		if i := slices.IndexFunc(plans, func(p *forgePlan) bool {
			return p.id == strings.Trim(member, "`") && p.standing != withdrawn
		}); i >= 0 {
			d.needs = append(d.needs, &plans[i].draft)
		}
	}
	plan.drafts = append(plan.drafts, d)
}
