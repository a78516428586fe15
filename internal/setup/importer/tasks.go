package importer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task"
)

// A standing is how far the old tool says that a task got. None of them is proof.
type standing string

const (
	planned   standing = "planned task"
	finished  standing = "finished task" // in done/ with a receipt, like a teammate's
	claimed   standing = "claimed task"  // in done/ without one, so a person decides
	withdrawn standing = "dropped task"
)

// A draft is a task before it has a file.
type draft struct {
	from        *File
	tool, id    string // id stays the same while the old tool moves the task along
	slug, title string
	standing    standing
	keys        []string // lines of front matter
	needs       []*draft
	body        string
	cases       []task.Case
	history     string // the old tool's account of the work
}

func (d *draft) source() string { return d.tool + ":" + d.id }

// unbound chooses a binding for a criterion that has none. Work that is in the
// code already has no base on which a new test could fail.
func unbound(criterion string, expectsTests, built bool) task.Case {
	c := task.Case{Text: oneLine(criterion), Binding: task.Manual}
	byEye := mentions(criterion, "manually", "by hand", "by eye", "visually", "screenshot", "looks ", "readme",
		"documented", "육안", "눈으로", "수동 확인", "수동으로 확인", "스크린샷", "문서화")
	byTest := mentions(" "+criterion, " test", "pytest", "vitest", " jest", "테스트")
	if !built && !byEye && (expectsTests || byTest) {
		c.Binding = task.Test
	}
	return c
}

// render writes the task's file. Old text stays as it was unless it would read
// as a case or hide one; then it is quoted and escaped.
func (d *draft) render() (content string, err error) {
	keys := append([]string{`source: "` + d.source() + `"`}, d.keys...)
	var needs []string
	for _, other := range d.needs {
		needs = append(needs, other.slug)
	}
	if len(needs) > 0 {
		keys = append(keys, "needs: ["+strings.Join(needs, ", ")+"]")
	}
	const receipt = "<!-- belay receipt -->"
	once := strings.NewReplacer("::", `:\:`, "<!--", `<\!--`).Replace
	escape := func(s string) string { return once(once(s)) } // a run of colons overlaps
	history := fmt.Sprintf("## Imported from %[1]s\nThis is %[1]s's own account. Any mark such as \"verified\" or "+
		"\"done\" in it is a claim that belay has not checked.", d.tool)
	history = joined(history, quoted(d.history))
	for _, careful := range []bool{false, true} {
		body, account, want := d.body, history, slices.Clone(d.cases)
		if careful {
			body = quoted(escape(body))
		}
		cases := "## Cases"
		for i, c := range want {
			if careful {
				c.Text = escape(c.Text)
			}
			want[i], cases = c, cases+"\n- "+c.String()
		}
		if d.standing == finished {
			account = receipt + "\n" + account
		} else if d.history == "" {
			account = ""
		} else if careful {
			account = escape(account)
		}
		content = joined("---\n"+strings.Join(keys, "\n")+"\n---\n# "+oneLine(d.title), body, cases, account) + "\n"
		var t *task.Task
		if t, err = task.Parse(d.slug+".md", []byte(content)); err != nil {
			continue
		}
		same := slices.EqualFunc(t.Cases, want, func(a, b task.Case) bool {
			return a.Binding == b.Binding && a.Target == b.Target
		})
		if same && (t.Receipt != "") == (d.standing == finished) && (careful || !strings.Contains(body, receipt)) {
			return content, nil
		}
		err = errors.New("its cases would not read back as they are")
	}
	return "", err
}

// settleTasks names every draft, and then renders them, since needs go by name.
func (plan *Plan) settleTasks() error {
	if len(plan.drafts) == 0 {
		return nil
	}
	tasks, err := task.Open(plan.project)
	if err != nil {
		return err
	}
	board, err := tasks.Board(func(git.Tree) bool { return false })
	if err != nil {
		return err
	}
	taken, here := map[string]bool{"readme": true}, map[string]string{}
	for _, e := range board.Entries {
		taken[e.Slug], here[e.Source] = true, e.Slug
	}
	for _, problem := range board.Problems {
		taken[task.Name(problem.File)] = true
	}
	for _, d := range plan.drafts {
		for base, n := d.id, 2; !plan.first("task", d.source()); n++ {
			d.id = fmt.Sprintf("%s-%d", base, n)
		}
		base := task.Slugify(cmp.Or(d.slug, d.title))
		d.slug = cmp.Or(here[d.source()], base)
		for n := 0; here[d.source()] == "" && taken[d.slug]; n++ {
			d.slug = base + "-" + project.Key(fmt.Sprint(d.source(), n))[:4]
		}
		taken[d.slug] = true
	}
	for _, d := range plan.drafts {
		plan.addTask(d, here[d.source()] != "")
	}
	return nil
}

func (plan *Plan) addTask(d *draft, here bool) {
	if len(d.cases) == 0 {
		d.cases = []task.Case{{Text: "What this plan asks for is done", Binding: task.Manual}}
	}
	d.cases = slices.Clone(d.cases)
	for i, c := range d.cases {
		if c.Binding == task.File && !filepath.IsLocal(strings.ReplaceAll(c.Target, `\`, "/")) {
			d.from.drop("the binding to %s, which is outside the project", c.Target)
			d.cases[i] = task.Case{Text: c.Text, Binding: task.Manual}
		}
	}
	sum := fmt.Sprint(d.title, d.standing, d.keys, d.body, d.cases, d.history)
	if len(d.body)+len(d.history) > task.MaxSize*3/4 {
		plan.note(d.from, d.title+"\n"+d.history)
		d.history = "Its account is too long for this file; `belay recall` finds it."
	}
	content, err := d.render()
	if err != nil {
		d.from.fail(fmt.Errorf("does not make a task: %w", err))
		return
	}
	folder := task.DoneFolder
	switch d.standing {
	case planned:
		folder = task.OpenFolder
	case withdrawn:
		folder = task.DroppedFolder
	}
	item := plan.addToProject(d.from, string(d.standing), d.slug, d.source(), sum, func() error {
		return plan.write(string(folder)+"/"+d.slug+".md", os.O_EXCL, content)
	})
	item.Here = item.Here || here
}
