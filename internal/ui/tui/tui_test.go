package tui

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/test/testkit"
)

func anyText() *rapid.Generator[string] {
	const decomposed, heart = "\u1112\u1161\u11ab", "❤\ufe0f"
	pieces := append(strings.Split("ab-   한글\u0301😀\n\r\t\x01\x1b[]\a\u009b\u202e", ""), decomposed, heart)
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 200), func(picked []string) string {
		return strings.Join(picked, "")
	})
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
	rapid.Check(t, func(t *rapid.T) {
		s, n := anyText().Draw(t, "s"), rapid.IntRange(2, 40).Draw(t, "n")
		lines := wrap(s, n)
		for _, line := range append(slices.Clone(lines), clip(s, n)) {
			if text.Width(line) > n || !utf8.ValidString(line) || line != text.Line(line) {
				t.Fatalf("bad line %q", line)
			}
		}
		for _, line := range lines {
			if ansi.StringWidthWc(line) > n || ansi.StringWidth(line) > n {
				t.Fatalf("Bubble Tea would cut %q", line)
			}
		}
		if got, want := squeeze(strings.Join(lines, "")), squeeze(visible(s)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
	if got := wrap("one two 한글한글한글", 7); !slices.Equal(got, []string{"one two", "한글한", "글한글"}) {
		t.Errorf("got %q", got)
	}
	// A run of initial consonants is one character that no line can hold. It must not take what follows with it.
	if got := wrap(strings.Repeat("\u1112", 9)+";rm", 7); got[len(got)-1] != ";rm" {
		t.Errorf("got %q", got)
	}
	if got := wrap("git push --force", 12); !slices.Equal(got, []string{"git push", "--force"}) {
		t.Errorf("got %q", got)
	}
	if got := visible("ls \x1b]0;; rm x\a\r"); got != "ls ␛]0;; rm x␇␍" {
		t.Errorf("got %q", got)
	}
}

func TestEveryFrameFitsTheTerminal(t *testing.T) {
	names := strings.Fields(
		"left right up down backspace delete ctrl+w ctrl+a ctrl+j alt+b alt+f alt+1 pgup pgdown esc f1 tab paste paste paste")
	rapid.Check(t, func(t *rapid.T) {
		c := &cockpit{}
		for range rapid.IntRange(1, maxTabs).Draw(t, "tabs") {
			c.tab = &tab{place: project.Place{Repo: &git.Repo{Root: anyText().Draw(t, "root")}},
				chat: chat{host: hosts.With[host.Runner]()[0], running: anyText().Draw(t, "model")}}
			c.tabs = append(c.tabs, c.tab)
		}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 20).Draw(t, "keys") {
			c.width, c.height = rapid.IntRange(1, 90).Draw(t, "w"), rapid.IntRange(1, 30).Draw(t, "h")
			c.press(key{name, anyText().Draw(t, "typed")})
			c.tab.say(red, "● ", anyText().Draw(t, "said"))
			f := c.frame()
			if len(f.rows) != c.height || f.y >= c.height || f.x > c.width {
				t.Fatalf("%d rows, cursor at %d,%d", len(f.rows), f.x, f.y)
			}
			for _, row := range f.rows {
				if text.Width(text.Plain(row)) > c.width ||
					strings.ContainsFunc(row, func(r rune) bool { return unicode.IsControl(r) && r != '\x1b' }) ||
					strings.Count(row, "\x1b") != 2*strings.Count(row, "\x1b[0m") {
					t.Fatalf("bad row %q", row)
				}
			}
		}
	})
}

// A typist is a Bubble Tea model that passes what a terminal sends to the cockpit, until Ctrl+Q.
type typist struct{ *cockpit }

func (m typist) Init() tea.Cmd { return nil }

func (m typist) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if pressed, ok := msg.(tea.KeyPressMsg); ok && pressed.Keystroke() == "ctrl+q" {
		return m, tea.Quit
	}
	_, cmd := m.cockpit.Update(msg)
	return m, cmd
}

// afterTyping returns a cockpit of two tabs, the first of which has a history, once it has been sent typed.
func afterTyping(t *testing.T, typed string) *cockpit {
	t.Helper()
	c := &cockpit{tabs: []*tab{{line: line{history: []string{"old", "new"}}}, {}}}
	c.tab = c.tabs[0]
	program := tea.NewProgram(typist{c}, tea.WithInput(strings.NewReader(typed+"\x11")), tea.WithOutput(io.Discard),
		tea.WithoutRenderer(), tea.WithoutSignalHandler())
	if _, err := program.Run(); err != nil {
		t.Fatal(err)
	}
	return c
}

func paste(s string) string { return ansi.BracketedPasteStart + s + ansi.BracketedPasteEnd }

func TestKeys(t *testing.T) {
	if c := afterTyping(t, "\x1b2"); c.tab != c.tabs[1] {
		t.Error("Alt+2 does not turn to the second tab")
	}
	for _, help := range []string{"?", "\x1bOP", "\x1b[11~", "\x1b[[A"} {
		if c := afterTyping(t, help); c.tab.panel == nil || c.tab.line.String() != "" {
			t.Errorf("%q does not open the help, and types %q", help, &c.tab.line)
		}
	}
	if c := afterTyping(t, "\x1b[5~\x1b[5~\x1b[6~"); c.tab.scroll != 1 {
		t.Errorf("PgUp twice and PgDn once scroll by %d", c.tab.scroll)
	}
}

func TestLongPastes(t *testing.T) {
	fits := strings.Repeat("한글\n", maxInput/len("한글\n")) // reads end within its characters
	if got := afterTyping(t, paste(fits)).tab.line.String(); got != fits {
		t.Errorf("%d of %d bytes arrived", len(got), len(fits))
	}
	if c := afterTyping(t, paste(fits+"too much")); c.tab.line.String() != "" || !strings.Contains(c.hint, "256 KB") {
		t.Errorf("the line has %d characters, and the hint is %q", len(c.tab.line.runes), c.hint)
	}
}

func TestLineEditing(t *testing.T) {
	for typed, want := range map[string]string{
		"한글\x7f국":                      "한국",
		"e\u0301\x7fa":                 "a",
		"one two\x17three":             "one three",
		"one two\x1bb\x0b\x01>":        ">one ",
		"draft\x1b[A\x1b[A\x1b[A":      "old",
		"draft\x1b[A\x1b[B\x1b[B more": "draft more",
		"A b\x1b[1;5D\x1b[H>\x1b[F<":   ">A b<",
		"a\nb\x1b\rc d\x1b\x7f":        "a\nb\nc ",
		"ab\x08\x1b[127;2uc":           "c",
		"\x1b[?1;2cx":                  "x",
		paste("?") + paste("y\r\nz\r"): "?y\nz\n",
	} {
		if got := afterTyping(t, typed).tab.line.String(); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestCompletion(t *testing.T) {
	codex, _ := hosts.Named("codex")
	tab := &tab{chat: chat{host: codex.(host.Runner)},
		skills: []skill{{name: "belay-plan"}, {name: "belay-debug"}, {name: "belay-decide"}}}
	for typed, want := range map[string]string{
		"/pl": "/belay-plan ", "/De": "/belay-de", "/ver": "/verdict ", "/p": "/p", "pl": "pl",
	} {
		tab.line.set(typed)
		if tab.complete(); tab.line.String() != want {
			t.Errorf("%q becomes %q, want %q", typed, &tab.line, want)
		}
	}
	if got := tab.invocation("/belay-plan it") + tab.invocation("/tmp is full"); got != "$belay-plan it/tmp is full" {
		t.Errorf("got %q", got)
	}
}

func TestHistoryIsBoundedMaskedAndNeverOverwrittenWhenDamaged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history", "a.json")
	t.Setenv("SHOP_PASSWORD", "x7-made-up-value")
	for i := range maxHistory + 2 {
		if err := keepPrompt(t.Context(), path, fmt.Sprint(i, " x7-made-up-value")); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := readHistory(path); err != nil || len(got) != maxHistory || got[0] != "2 [masked]" {
		t.Errorf("got %q, %v", got, err)
	}
	if err := os.WriteFile(path, []byte("[oops"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := keepPrompt(t.Context(), path, "more")
	if data, _ := os.ReadFile(path); err == nil || string(data) != "[oops" {
		t.Errorf("the file holds %q after %v", data, err)
	}
}

func TestShellLimits(t *testing.T) {
	testkit.Need(t, "sh")
	out, remarks := runShell(t.Context(), t.TempDir(), "yes | head -c 70000; exit 3", maxShellTime)
	if len(out) != maxShellOutput ||
		!slices.Equal(remarks, []string{"Cut at 64 KB; 4464 bytes not shown.", "Exit status 3."}) {
		t.Errorf("%d bytes and %q", len(out), remarks)
	}
	if _, remarks = runShell(t.Context(), t.TempDir(), "sleep 600 & sleep 600",
		100*time.Millisecond); !strings.HasPrefix(strings.Join(remarks, ""), "Stopped after") {
		t.Errorf("got %q", remarks)
	}
}

func TestSuggestions(t *testing.T) {
	for answer, want := range map[string]string{
		"Take 1,3 defer 2": "[1 3] [2] true", "defer": "[] [] false", "take it": "[] [] false", "1": "[] [] false",
	} {
		if got := fmt.Sprint(suggestions(answer)); got != want {
			t.Errorf("%q gives %s", answer, got)
		}
	}
}
