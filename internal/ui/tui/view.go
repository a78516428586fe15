package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/ui/overview"
)

// A style is the parameter of a terminal's "select graphic rendition".
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	inverse style = "7"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	cyan    style = "36"
)

const minWidth, minHeight = 20, 7

func styleOf(v verdict.Verdict) style { return style(overview.Colour(v)) }

func paint(s style, shown string) string {
	if s == plain || shown == "" {
		return shown
	}
	return "\x1b[" + string(s) + "m" + shown + "\x1b[0m"
}

// wrapped gives the entry's rows, and wraps again only for a new width.
func (e *entry) wrapped(width int) []string {
	if e.rows == nil || e.width != width {
		mark, words := visible(e.mark), e.text
		if cells(mark) > width/2 {
			mark, words = "", mark+words
		}
		e.rows, e.width = wrap(words, width-cells(mark)), width
		for i := range e.rows {
			e.rows[i], mark = mark+e.rows[i], text.Pad("", cells(mark))
		}
	}
	return e.rows
}

// A frame is the rows of the screen, and where the cursor is.
type frame struct {
	rows []string
	x, y int
}

// usersCursor is the shape for which Bubble Tea sends no code, so that the cursor stays as the person has set it.
const usersCursor tea.CursorShape = -1

// View gives Bubble Tea the screen.
func (c *cockpit) View() tea.View {
	f := c.frame()
	view := tea.NewView(strings.Join(f.rows, "\n"))
	view.AltScreen = true
	view.Cursor = &tea.Cursor{Position: tea.Position{X: f.x, Y: f.y}, Shape: usersCursor}
	return view
}

// frame lays out, from the top: tabs, the log or a panel, a rule, the prompt line and the meter.
func (c *cockpit) frame() frame {
	if c.width < minWidth || c.height < minHeight {
		rows := make([]string, max(1, c.height)) // the size is 0 until Bubble Tea has told it
		rows[0] = clip(i18n.T("Too small for belay"), c.width)
		return frame{rows: rows}
	}
	t := c.tab
	input, y, x := t.line.layout(c.width - 2)
	room := max(1, c.height/4)
	first := max(0, y-room+1)
	input = input[first:min(len(input), first+room)]
	for i := range input {
		margin := "  "
		if first+i == 0 {
			margin = paint(cyan, "›") + " "
		}
		input[i] = margin + input[i]
	}
	height := c.height - len(input) - 3
	var body []string
	if t.panel != nil {
		body = c.panelRows(t.panel, height)
	} else {
		body = c.logRows(t, height)
	}
	rows := slices.Concat([]string{c.tabBar()}, body, make([]string, height-len(body)),
		[]string{c.rule(c.prompting())}, input, []string{c.footer()})
	return frame{rows: rows, x: x + 2, y: height + 2 + y - first}
}

func (c *cockpit) logRows(t *tab, height int) []string {
	var rows []string // the newest first
	for i := len(t.log) - 1; i >= 0 && len(rows) < height+t.scroll; i-- {
		for _, row := range slices.Backward(t.log[i].wrapped(c.width)) {
			rows = append(rows, paint(t.log[i].style, row))
		}
	}
	t.scroll = min(t.scroll, max(0, len(rows)-height))
	rows = rows[t.scroll:min(len(rows), t.scroll+height)]
	slices.Reverse(rows)
	return rows
}

func (c *cockpit) panelRows(p *panel, height int) []string {
	var rows []string
	for i := range p.body {
		for _, row := range p.body[i].wrapped(c.width) {
			rows = append(rows, paint(p.body[i].style, row))
		}
	}
	height-- // for the title
	if len(rows) > height {
		height-- // for the row that says there is more
		p.top = min(max(p.top, 0), len(rows)-height)
		more := paint(dim, "  "+i18n.T("The end · PgUp"))
		if n := len(rows) - p.top - height; n > 0 {
			more = paint(yellow, clip("  "+i18n.F("↓ %d more · PgDn", n), c.width))
		}
		rows = append(rows[p.top:p.top+height], more)
	}
	return append([]string{c.rule(bold, p.title)}, rows...)
}

// rule is a line across the screen, with words in it.
func (c *cockpit) rule(s style, words string) string {
	if words != "" {
		words = " " + clip(words, c.width-4) + " "
	}
	return paint(dim, "─") + paint(s, words) + paint(dim, strings.Repeat("─", c.width-1-cells(words)))
}

// prompting says what the prompt line is for just now.
func (c *cockpit) prompting() (style, string) {
	t := c.tab
	var names []string
	if len(t.line.runes) < 100 {
		names = completions(t.line.String(), t.skills)
	}
	switch {
	case c.hint != "":
		return yellow, c.hint
	case len(names) > 0:
		return cyan, "Tab: " + strings.Join(names, " ")
	case t.panel != nil && t.panel.choices != "":
		return yellow, t.panel.choices
	case t.request != nil:
		return yellow, i18n.T("The agent waits for your answer: F7 or /inbox")
	case t.panel != nil:
		return dim, i18n.T("Esc goes back")
	case t.scroll > 0:
		return yellow, i18n.F("↓ %d more · PgDn", t.scroll)
	case t.job == nil:
		return plain, ""
	}
	words := i18n.F("%s · %s · Esc stops", t.job.what, time.Since(t.job.began).Truncate(time.Second))
	if len(t.queue) > 0 {
		words += " · " + i18n.F("%d queued", len(t.queue))
	}
	return cyan, words
}

// tabBar shows each tab, marked ? where an agent asks and * where one works.
// Where they do not all fit, it shows the one in front.
func (c *cockpit) tabBar() string {
	var bar strings.Builder
	each := c.width / len(c.tabs)
	for i, t := range c.tabs {
		mark, s, room := "", dim, each
		if t.request != nil {
			mark, s = "?", yellow
		} else if t.job != nil {
			mark = "*"
		}
		if t == c.tab {
			s = inverse
		}
		if each < 5 {
			if t != c.tab {
				continue
			}
			room = c.width
		}
		bar.WriteString(paint(s, fmt.Sprintf(" %d %s%s ", i+1, clip(t.name(), room-5), mark)))
	}
	return bar.String()
}

// verdict words where the tab's project stands.
func (t *tab) verdict() (string, style) {
	switch {
	case t.fault != nil:
		return i18n.T("unknown (F3)"), yellow
	case t.status == nil:
		return "", dim
	case t.status.Last == nil:
		return i18n.T("unchecked"), dim
	case t.status.Stale:
		return i18n.T("stale"), yellow
	}
	return strings.ToUpper(t.status.Last.Verdict.Word()), styleOf(t.status.Last.Verdict)
}

func (c *cockpit) footer() string {
	t := c.tab
	standing, s := t.verdict()
	if t.status != nil && len(t.status.Waiting) > 0 {
		standing += " · " + i18n.F("%d waiting", len(t.status.Waiting))
		if s == dim {
			s = yellow
		}
	}
	standing = clip(cmp.Or(standing, "…"), c.width/2)
	help := " · " + i18n.T("? help")
	if c.width < 60 {
		help = ""
	}
	room := c.width - cells(standing+help)
	meter := clip(t.chat.meter(), room-1)
	gap := strings.Repeat(" ", max(0, room-cells(meter)))
	return paint(dim, meter) + gap + paint(s, standing) + paint(dim, help)
}
