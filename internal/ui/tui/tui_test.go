package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/test/testkit"
)

func anyText() *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune("ab   한글\u1112\u1161\u11ab\u0301😀\n\r\t\x1b[]\a\u009b\u202e")),
		0, 200, -1)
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
		if got, want := squeeze(strings.Join(lines, "")), squeeze(visible(s)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
	if got := wrap("one two 한글한글한글", 7); !slices.Equal(got, []string{"one two", "한글한", "글한글"}) {
		t.Errorf("got %q", got)
	}
	if got := visible("ls \x1b]0;; rm x\a\r"); got != "ls ␛]0;; rm x␇␍" {
		t.Errorf("got %q", got)
	}
}

func TestEveryFrameFitsTheTerminal(t *testing.T) {
	names := strings.Fields(
		"left right up down backspace delete ctrl+w ctrl+a ctrl+j alt+b alt+f alt+1 pgup pgdn esc f1 tab paste paste paste")
	rapid.Check(t, func(t *rapid.T) {
		c := &cockpit{colour: true}
		for range rapid.IntRange(1, mostTabs).Draw(t, "tabs") {
			c.tab = &tab{place: project.Place{Repo: &git.Repo{Root: anyText().Draw(t, "root")}},
				chat: chat{host: hosts.All()[0], running: anyText().Draw(t, "model")}}
			c.tabs = append(c.tabs, c.tab)
		}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 20).Draw(t, "keys") {
			c.width, c.height = rapid.IntRange(1, 90).Draw(t, "w"), rapid.IntRange(1, 30).Draw(t, "h")
			c.press(key{name, anyText().Draw(t, "typed")})
			c.tab.say(red, "● ", anyText().Draw(t, "said"))
			f := c.view()
			if len(f.rows) != c.height || f.y >= c.height || f.x > c.width {
				t.Fatalf("%d rows, cursor at %d,%d", len(f.rows), f.x, f.y)
			}
			for _, row := range f.rows {
				if text.Width(text.Plain(row)) > c.width ||
					strings.ContainsFunc(row, func(r rune) bool { return unicode.IsControl(r) && r != esc }) ||
					strings.Count(row, "\x1b") != 2*strings.Count(row, "\x1b[0m") {
					t.Fatalf("bad row %q", row)
				}
			}
		}
	})
}

func TestKeys(t *testing.T) {
	for in, want := range map[string][]key{
		"한\r":                           {{text: "한"}, {name: "enter"}},
		"\x1b3\x1b[A\x1bOQ\x1b[18~":     {{name: "alt+3"}, {name: "up"}, {name: "f2"}, {name: "f7"}},
		"\x1b[?1;2c\xffx":               {{text: "x"}},
		pasteStart + "y\r\n" + pasteEnd: {{"paste", "y\n"}},
	} {
		if got := new(decoder).feed([]byte(in)); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", in, got, want)
		}
	}
	var d decoder
	d.feed([]byte(pasteStart + strings.Repeat("y\r", mostInput)))
	if got := d.feed([]byte(pasteEnd + "a")); !slices.Equal(got, []key{{name: "long paste"}, {text: "a"}}) {
		t.Errorf("a long paste gives %d keys", len(got))
	}
}

func FuzzKeys(f *testing.F) {
	f.Add([]byte("한\x1b[1;5C\x1b\x1b[[A" + pasteStart + "글\r" + pasteEnd + "\xe1\x1bO"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var d decoder
		var single []key
		for i := range data {
			single = append(single, d.feed(data[i:i+1])...)
		}
		if whole := new(decoder).feed(data); !slices.Equal(whole, single) {
			t.Errorf("%q at once, and %q byte by byte", whole, single)
		}
		if !d.pasting && len(d.rest) > mostSequence {
			t.Errorf("%q is held back", d.rest)
		}
	})
}

func TestLineEditing(t *testing.T) {
	for typed, want := range map[string]string{
		"한글\x7f국":                      "한국",
		"e\u0301\x7fa":                 "a",
		"one two\x17three":             "one three",
		"one two\x1bb\x0b\x01>":        ">one ",
		"draft\x1b[A\x1b[A\x1b[A":      "old",
		"draft\x1b[A\x1b[B\x1b[B more": "draft more",
	} {
		l := line{history: []string{"old", "new"}}
		for _, k := range new(decoder).feed([]byte(typed)) {
			l.edit(k)
		}
		if l.String() != want {
			t.Errorf("%q gives %q, want %q", typed, &l, want)
		}
	}
}

func TestCompletion(t *testing.T) {
	codex, _ := hosts.Named("codex")
	tab := &tab{chat: chat{host: codex},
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
	for i := range mostHistory + 2 {
		if err := keepPrompt(t.Context(), path, fmt.Sprint(i, " x7-made-up-value")); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := readHistory(path); err != nil || len(got) != mostHistory || got[0] != "2 [masked]" {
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
	out, remarks := runShell(t.Context(), t.TempDir(), "yes | head -c 70000; exit 3", shellTime)
	if len(out) != shellOutput ||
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
