package tui

import (
	"context"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/task/lifecycle"
)

// A command is typed as /name, and may have a key.
type command struct {
	name, args, key string
	about           i18n.Text
	run             func(c *cockpit, args string)
}

func commands() []command {
	bare := func(run func(*cockpit)) func(*cockpit, string) { return func(c *cockpit, _ string) { run(c) } }
	return []command{
		{"help", "", "f1", "This page; also ? on an empty line", bare((*cockpit).showHelp)},
		{"tasks", "", "f2", "The active task's cases, the queue and the next step", bare((*cockpit).showTasks)},
		{"verdict", "", "f3", "The last check, with its findings", bare((*cockpit).showVerdict)},
		{"stats", "", "f4", "What belay has caught and cost here", bare((*cockpit).showStats)},
		{"projects", "", "f5", "Your projects, to open in tabs", bare((*cockpit).showProjects)},
		{"skills", "", "f6", "The skills that /NAME starts", bare((*cockpit).showSkills)},
		{"inbox", "", "f7", "Approve, refuse, edit or defer what waits", bare((*cockpit).inbox)},
		{"check", "", "", "Run belay check", func(c *cockpit, _ string) { c.enqueue(c.tab, "/check") }},
		{"new", "[HOST [MODEL]]", "", "Start a new conversation", (*cockpit).newChat},
		{"open", "DIR", "", "Open a project in a tab", (*cockpit).openDir},
		{"close", "", "", "Close this tab", bare((*cockpit).closeTab)},
		{"quit", "", "", "Leave; also Ctrl+D, or Ctrl+C twice", func(c *cockpit, _ string) { c.quit() }},
	}
}

// press applies one key, and returns what the terminal must do for it, if anything.
func (c *cockpit) press(k key) tea.Cmd {
	t, leaving := c.tab, c.leaving
	c.hint, c.leaving = "", false
	empty := len(t.line.runes) == 0
	if k == (key{text: "?"}) && empty {
		k = key{name: "f1"}
	}
	if at := slices.IndexFunc(commands(), func(cmd command) bool { return cmd.key == k.name }); at >= 0 && k.name != "" {
		commands()[at].run(c, "")
		return nil
	}
	switch name := k.name; {
	case name == "enter":
		c.submit()
	case name == "tab":
		t.complete()
	case len(name) == len("alt+1") && name >= "alt+1" && name <= "alt+9":
		if at := int(name[4] - '1'); at < len(c.tabs) {
			c.tab = c.tabs[at]
		}
	case name == "pgup":
		t.move(-max(1, c.height-7))
	case name == "pgdown":
		t.move(max(1, c.height-7))
	case name == "up" && t.panel != nil:
		t.move(-1)
	case name == "down" && t.panel != nil:
		t.move(1)
	case name == "ctrl+l":
		return tea.ClearScreen
	case name == "ctrl+z" && canSuspend():
		return tea.Suspend
	case name == "ctrl+g":
		if words, err := c.editText(t.line.String()); !t.failed(err) {
			t.line.set(words)
		}
	case name == "ctrl+c" && !empty:
		t.line.take()
	case name == "esc", name == "ctrl+c" && (t.panel != nil || t.job != nil):
		t.back()
	case name == "ctrl+c", name == "ctrl+d" && empty:
		c.leave(leaving, name == "ctrl+d")
	case len(k.text) > 1 && len(t.line.String())+len(k.text) > maxInput:
		c.hint = i18n.F("A prompt holds %d KB; put more in a file, and name the file.", maxInput>>10)
	default:
		t.line.edit(k)
	}
	return nil
}

// leave quits on the second press. The first is enough for Ctrl+D, unless work would be stopped.
func (c *cockpit) leave(again, ctrlD bool) {
	busy := slices.ContainsFunc(c.tabs, func(t *tab) bool { return t.job != nil })
	c.leaving, c.hint = true, i18n.T("Press it again to leave.")
	if again || ctrlD && !busy {
		c.quit()
	} else if busy {
		c.hint = i18n.T("Press it again to stop the work in progress and leave.")
	}
}

// move scrolls the panel or the log down by some rows. The view keeps both within bounds.
func (t *tab) move(rows int) {
	if t.panel != nil {
		t.panel.top += rows
	} else {
		t.scroll = max(0, t.scroll-rows)
	}
}

// back closes the panel, or else stops the job and drops what was queued behind it.
func (t *tab) back() {
	switch {
	case t.panel != nil:
		t.panel = nil
	case t.job != nil:
		t.job.stop()
		if len(t.queue) > 0 {
			t.note(i18n.F("Not sent: %s. Up brings them back.", i18n.Count(len(t.queue), "%d queued line")))
		}
		t.queue = nil
	default:
		t.scroll = 0
	}
}

// asking reports whether the open panel takes the line as an answer.
func (t *tab) asking() bool { return t.panel != nil && t.panel.answer != nil }

// submit takes the line as an answer, a command, a shell command or a prompt.
func (c *cockpit) submit() {
	t := c.tab
	words := strings.TrimSpace(t.line.take())
	if words == "" || words == "!" || t.asking() && t.panel.answer(words) {
		return
	}
	name, args, _ := strings.Cut(words, " ")
	if at := slices.IndexFunc(commands(), func(cmd command) bool {
		return strings.EqualFold("/"+cmd.name, name)
	}); at >= 0 {
		t.panel = nil
		commands()[at].run(c, strings.TrimSpace(args))
		return
	}
	if t.asking() {
		t.line.set(words)
		c.hint = i18n.T("That is not one of the answers. Ctrl+U clears the line; Esc goes back.")
		return
	}
	t.line.history = withPrompt(t.line.history, words)
	t.failed(keepPrompt(c.ctx, historyPath(t.place), words))
	c.enqueue(t, words)
}

func (c *cockpit) enqueue(t *tab, words string) {
	t.panel, t.scroll = nil, 0
	if t.job != nil {
		t.queue = append(t.queue, words)
	} else {
		c.perform(t, words)
	}
}

// perform starts the job that a line asks for.
func (c *cockpit) perform(t *tab, words string) {
	t.say(plain, "", "")
	t.say(cyan, "› ", words)
	if command, ok := strings.CutPrefix(words, "!"); ok {
		c.shell(t, command)
	} else if words == "/check" {
		c.check(t)
	} else {
		c.prompt(t, words)
	}
}

func (c *cockpit) check(t *tab) {
	c.start(t, i18n.T("The check is running"), func(ctx context.Context) func() {
		result, err := lifecycle.Check(ctx, t.place, check.Request{Env: os.Environ()}, "")
		return func() {
			// A result without a tree is not stored, so the status would not tell of it.
			if !t.failed(err) && result.Tree == "" {
				t.say(yellow, "■ ", result.Headline())
			}
		}
	})
}
