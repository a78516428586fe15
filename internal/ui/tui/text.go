package tui

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"
)

// visible replaces what a terminal would act on with a sign for it. Unlike
// text.Plain it drops nothing, so a command cannot hide a part of itself from
// the person who approves it. Newlines stay. Hangul that is spelled letter by letter, as in file names
// from macOS, is composed: Bubble Tea would count too many columns for it.
func visible(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r), r >= 0x600 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(norm.NFC.String(s)))
}

// cells is how many columns Bubble Tea gives to one line of text.
func cells(s string) int { return ansi.StringWidthWc(s) }

// clip makes s one visible line of at most n columns.
func clip(s string, n int) string {
	return ansi.TruncateWc(strings.ReplaceAll(visible(s), "\n", " "), max(n, 0), "…")
}

// wrap breaks s into visible lines of at most n columns, at spaces where it can.
// An n under 2 counts as 2, the width of one wide character.
func wrap(s string, n int) []string {
	n = max(n, 2)
	// The library also breaks at hyphens, which would make "--force" read as "-- force". So while it works,
	// they are replaced by a character that visible never leaves in the text.
	const hyphen = "\x01"
	s = ansi.WrapWc(strings.ReplaceAll(visible(s), "-", hyphen), n, "")
	s = strings.ReplaceAll(s, hyphen, "-")
	// Bubble Tea cuts off what does not fit, and measures emoji in one of two ways, depending on the terminal.
	// Each line must fit in both, or a command could hide its end.
	return strings.Split(ansi.Hardwrap(ansi.HardwrapWc(s, n, true), n, true), "\n")
}
