package tui

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/ui/overview"
)

// inbox goes through all that waits, the agent's question first.
func (c *cockpit) inbox() {
	t := c.tab
	t.panel, t.reviewed = t.request, nil
	if t.panel == nil {
		c.nextItem(t)
	}
}

// hold covers the log between two items, so that an answer typed ahead neither
// decides what has not been shown nor goes to the agent. release uncovers the log,
// and reports false if the person has left the inbox meanwhile.
func (t *tab) hold() (release func() bool) {
	held := &prompt{title: i18n.T("Inbox"), body: []entry{{style: dim, mark: "  ", text: i18n.T("Reading…")}},
		answer: func(string) bool { return false }}
	t.panel = held
	return func() bool {
		there := t.panel == held
		if there {
			t.panel = nil
		}
		return there
	}
}

// nextItem reads the inbox itself, since a status leaves out what the items say.
func (c *cockpit) nextItem(t *tab) {
	release := t.hold()
	c.refresh(t)
	c.spawn(func() {
		var items []approval.Item
		err := t.with(func(p *project.Project) (err error) {
			items, err = overview.Inbox(c.ctx, p)
			return err
		})
		c.post(func() {
			if !release() || t.failed(err) {
				return
			}
			if at := slices.IndexFunc(items, func(item approval.Item) bool {
				return !slices.Contains(t.reviewed, item.ID)
			}); at >= 0 {
				t.panel = c.itemPrompt(t, items[at], i18n.F("Inbox, %d of %d", at+1, len(items)))
			} else if len(items) == 0 {
				t.note(i18n.T("Nothing waits for you."))
			}
		})
	})
}

func (c *cockpit) itemPrompt(t *tab, item approval.Item, title string) *prompt {
	p := &prompt{title: title, choices: choices.String()}
	p.body = []entry{{style: bold, mark: "  ", text: item.Word() + ": " + item.Title}, {}}
	diff := strings.Contains(item.Detail, "\n@@ ")
	for row := range strings.SplitSeq(strings.TrimSpace(item.Detail), "\n") {
		e := entry{mark: "  ", text: row}
		if diff && strings.HasPrefix(row, "+") {
			e.style = green
		} else if diff && strings.HasPrefix(row, "-") {
			e.style = red
		}
		p.body = append(p.body, e)
	}
	if item.Deliberate {
		p.choices = i18n.F("%s approves · n refuse · d defer, then Enter", item.ID)
	} else if item.Amend != nil {
		p.body = append(p.body, entry{}, entry{
			style: dim, mark: "  ", text: i18n.T("To approve with suggestions, answer by their numbers: take 1,3 defer 2"),
		})
	}
	p.answer = func(words string) bool { return c.answerItem(t, item, words) }
	return p
}

func (c *cockpit) answerItem(t *tab, item approval.Item, words string) bool {
	take, keep, picks := suggestions(words)
	d := decide(words)
	if strings.EqualFold(words, item.ID) || picks && item.Amend != nil {
		d = approve
	} else if d == undecided || d == approve && item.Deliberate {
		return false
	}
	t.panel = nil
	if d != amend {
		t.reviewed = append(t.reviewed, item.ID)
	}
	switch {
	case d == later:
		t.note(i18n.F("Deferred: %s", item.Title))
	case d == amend:
		if err := c.editItem(t, item); t.failed(err) {
			c.hint = err.Error()
		}
	case d == refuse && item.Kind != "plan":
		t.say(yellow, "✗ ", i18n.F("Not approved: %s", item.Title))
		t.line.set(i18n.F("I do not approve this (%s: %s). ", item.Word(), text.Line(item.Title)))
		return true
	case d == refuse:
		c.settle(t, item, "Dropped: %s", func(p *project.Project, who approval.Person, _ approval.Item) error {
			desk, err := lifecycle.Open(p)
			if err != nil {
				return err
			}
			return desk.Drop(c.ctx, who, item.Alias)
		})
		return true
	default:
		c.settle(t, item, "Approved: %s", func(_ *project.Project, who approval.Person, now approval.Item) error {
			if picks && now.Amend != nil {
				return now.Amend(who, take, keep)
			}
			return now.Grant(who)
		})
		return true
	}
	c.nextItem(t)
	return true
}

// settle acts on an item if it still is what the person was shown.
func (c *cockpit) settle(
	t *tab, shown approval.Item, done i18n.Text, act func(*project.Project, approval.Person, approval.Item) error,
) {
	release := t.hold()
	c.spawn(func() {
		err := t.with(func(p *project.Project) error {
			who, err := t.person()
			if err != nil {
				return err
			}
			items, err := overview.AsShown(c.ctx, p, shown.Seal())
			if err != nil {
				return err
			} else if len(items) == 0 {
				return i18n.Errorf("%s has changed since it was shown, so nothing was done; F7 shows what waits now", shown.Title)
			}
			return act(p, who, items[0])
		})
		c.post(func() {
			if err == nil {
				t.say(green, "✓ ", i18n.F(done, shown.Title))
			}
			if there := release(); !t.failed(err) && there {
				c.nextItem(t)
			}
		})
	})
}

func (c *cockpit) editItem(t *tab, item approval.Item) error {
	if !overview.IsPlan(item) {
		return i18n.Errorf("only a plan can be edited here; refuse this to tell the agent what you want")
	}
	var file string
	if err := lifecycle.With(t.place, func(d *lifecycle.Desk) error {
		board, err := d.Board(c.ctx)
		if err != nil {
			return err
		}
		e, err := lifecycle.Find(board, item.Alias)
		if err == nil {
			file = e.File
		}
		return err
	}); err != nil {
		return err
	}
	return c.editFile(filepath.Join(t.place.Repo.Root, file))
}

// suggestions reads an answer such as "take 1,3 defer 2".
func suggestions(answer string) (take, keep []int, ok bool) {
	var into *[]int
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(answer, ",", " "))) {
		switch n, err := strconv.Atoi(word); {
		case word == "take":
			into = &take
		case word == "defer":
			into = &keep
		case err != nil || into == nil:
			return nil, nil, false
		default:
			*into = append(*into, n)
		}
	}
	return take, keep, len(take)+len(keep) > 0
}
