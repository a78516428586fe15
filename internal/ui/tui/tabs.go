package tui

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/ui/overview"
)

const (
	maxTabs    = 9
	maxEntries = 2000
	maxEntry   = 128 << 10 // bytes
)

// An entry is a paragraph. Its later rows are indented by the width of its mark.
type entry struct {
	style      style
	mark, text string

	rows  []string // text as wrapped for width
	width int
}

// A tab is one worktree, with its own conversation.
type tab struct {
	place  project.Place
	line   line
	log    []entry
	scroll int    // rows back from the end of the log
	panel  *panel // shown in place of the log

	status  *overview.Status // nil until it has been read
	fault   error            // why it could not be
	readAt  time.Time
	reading int

	chat     chat
	skills   []skill
	job      *job
	queue    []string // prompts that wait for the job
	request  *prompt  // the agent's question, shown or deferred
	reviewed []string // the ids that this pass through the inbox has shown
}

// A job is the one long thing that a tab is doing.
type job struct {
	what  string
	began time.Time
	stop  context.CancelFunc
}

func (t *tab) name() string { return filepath.Base(t.place.Repo.Root) }

// with opens the project for one action, so that an idle cockpit holds no database.
func (t *tab) with(do func(*project.Project) error) error {
	p, err := t.place.Open()
	if err != nil {
		return err
	}
	defer p.Close()
	return do(p)
}

// say adds to the log, and keeps the place of a person who has scrolled back.
func (t *tab) say(s style, mark, words string) {
	e := entry{style: s, mark: mark, text: text.Cut(strings.TrimRight(words, "\r\n"), maxEntry)}
	if n := len(t.log); t.scroll > 0 && n > 0 {
		t.scroll += len(e.wrapped(t.log[n-1].width))
	}
	t.log = append(t.log[max(0, len(t.log)-maxEntries+1):], e)
}

func (t *tab) note(words string) { t.say(dim, "  ", words) }

// failed logs an error, and reports whether there was one.
func (t *tab) failed(err error) bool {
	if err != nil {
		t.say(red, "✗ ", err.Error())
	}
	return err != nil
}

// open turns to the tab of a worktree, making one if need be.
func (c *cockpit) open(place project.Place) {
	if at := slices.IndexFunc(c.tabs, func(t *tab) bool { return t.place.Worktree() == place.Worktree() }); at >= 0 {
		c.tab = c.tabs[at]
		return
	}
	if len(c.tabs) == maxTabs {
		c.hint = i18n.F("There is room for %d tabs; /close one first.", maxTabs)
		return
	}
	t := &tab{place: place, chat: chat{host: c.host, model: c.model}, skills: skillsOf(c.host)}
	c.tabs, c.tab = append(c.tabs, t), t
	t.say(bold, "  ", place.Repo.Root)
	t.note(i18n.F("Type a prompt for %s, / for commands and skills, or ! for the shell.", c.host.Title()))
	if !place.Is(project.Trusted) {
		t.say(yellow, "  ", i18n.T("belay runs no checks for agents here until you run: belay init"))
	} else if place.Is(project.Paused) {
		t.say(yellow, "  ", i18n.T("belay is paused here until you run: belay resume"))
	}
	var err error
	t.line.history, err = readHistory(historyPath(place))
	t.failed(err)
	c.refresh(t)
}

func (c *cockpit) openDir(dir string) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(c.tab.place.Repo.Root, dir)
	}
	place, err := locate(c.tab.place.Home, dir)
	if !c.tab.failed(err) {
		c.open(place)
	}
}

func (c *cockpit) closeTab() {
	switch at := slices.Index(c.tabs, c.tab); {
	case c.tab.job != nil:
		c.hint = i18n.T("This tab is at work; Esc stops it.")
	case len(c.tabs) == 1:
		c.hint = i18n.T("This is the last tab; /quit leaves.")
	default:
		c.tabs = slices.Delete(c.tabs, at, at+1)
		c.tab = c.tabs[max(0, at-1)]
	}
}

// read finds where the project stands, and returns the function that tells the tab.
func (t *tab) read(ctx context.Context) (apply func()) {
	began := time.Now()
	var status *overview.Status
	err := t.with(func(p *project.Project) (err error) {
		status, err = overview.Read(ctx, p)
		return err
	})
	return func() {
		if !began.After(t.readAt) {
			return
		}
		if err == nil && len(status.Hooks) > 0 && (t.status == nil || len(t.status.Hooks) == 0) {
			t.say(yellow, "  ", i18n.F("Next: %s", status.Next.What+": "+status.Next.Command))
		}
		t.status, t.fault, t.readAt = status, err, began
	}
}

func (c *cockpit) refresh(t *tab) {
	t.reading++
	c.spawn(func() {
		apply := t.read(c.ctx)
		c.post(func() {
			t.reading--
			apply()
		})
	})
}

// start runs a tab's job, and then the function that it returns, in the cockpit's goroutine.
func (c *cockpit) start(t *tab, what string, do func(context.Context) (finish func())) {
	ctx, stop := context.WithCancel(c.ctx)
	began := time.Now()
	t.job = &job{what, began, stop}
	c.spawn(func() {
		defer stop()
		finish := do(ctx)
		apply := t.read(c.ctx)
		c.post(func() {
			t.job = nil
			finish()
			apply()
			t.tellNews(began)
			for t.job == nil && len(t.queue) > 0 {
				next := t.queue[0]
				t.queue = t.queue[1:]
				c.perform(t, next)
			}
		})
	})
}

// tellNews logs a verdict that came since a job began, and what waits.
func (t *tab) tellNews(since time.Time) {
	if t.failed(t.fault) {
		return
	}
	if last := t.status.Last; last != nil && last.At.After(since) {
		_, s := t.verdict()
		for _, row := range t.status.Rows() {
			if row.Label == i18n.T("Verdict") {
				t.say(s, "■ ", row.Text)
			}
		}
	}
	if n := len(t.status.Waiting); n > 0 {
		t.say(yellow, "  ", i18n.F("Waiting for you: %s (F7 or /inbox)", i18n.Count(n, "%d item")))
	}
}
