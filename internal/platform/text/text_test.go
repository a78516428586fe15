package text

import (
	"strings"
	"testing"
	"unicode"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"clean":  "a한\nb",
		"bom":    "\xef\xbb\xbfa한\r\nb",
		"utf-16": "\xff\xfea\x00\x5c\xd5\r\x00\n\x00b\x00",
	} {
		if got := Decode([]byte(data)); got != "a한\nb" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPlain(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b[31mred\x1b[0m\tand\n한글":   "red\tand\n한글",
		"\x1b]0;title\adone":            "done",
		"\x1b]8;;http://x\x1b\\link":    "link",
		"a\rb\u202ec\u009bd":            "abcd",
		"\x1b]never closed\nstill here": "\nstill here",
	} {
		if got := Plain(in); got != want {
			t.Errorf("Plain(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestHeadTailAndCut(t *testing.T) {
	const lines = "\none\n\ntwo \nthree\n"
	for got, want := range map[string]string{
		Head(lines, 2): "one\ntwo", Tail(lines, 2): "two\nthree", Cut("한글", 4): "한…",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestShellQuote(t *testing.T) {
	for in, want := range map[string]string{"./a.go": "./a.go", "": "''", "C:/PROGRA~1": "C:/PROGRA~1", "~/a": "'~/a'",
		"a=~": "'a=~'", "it's $x": `'it'\''s $x'`} {
		if got := ShellQuote(in); got != want {
			t.Errorf("ShellQuote(%q) = %s, want %s", in, got, want)
		}
	}
}

func FuzzPlain(f *testing.F) {
	f.Add("\x1b[1mx\x1b]0;t\a\r\n")
	f.Fuzz(func(t *testing.T, s string) {
		if got := Plain(s); strings.ContainsFunc(got, func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t'
		}) {
			t.Errorf("Plain(%q) = %q", s, got)
		}
	})
}

func TestWidth(t *testing.T) {
	for s, want := range map[string]int{"abc": 3, "한글": 4, "\u1112\u1161\u11ab": 2, "e\u0301": 1, "Ａｱ": 3, "😀": 2} {
		if got := Width(s); got != want || Pad(s, 5) != s+strings.Repeat(" ", 5-want) || Pad(s, 0) != s {
			t.Errorf("%q takes %d columns, want %d; padded, %q", s, got, want, Pad(s, 5))
		}
	}
}

func TestHTML(t *testing.T) {
	if got := HTML("<b> `a <i>` & `c` `d"); got != "&lt;b&gt; <code>a &lt;i&gt;</code> &amp; <code>c</code> `d" {
		t.Error(got)
	}
}
