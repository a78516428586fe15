package tui

import (
	"strings"
	"unicode"

	"github.com/belay/belay/internal/platform/text"
)

// visible replaces what a terminal would act on with a sign for it. Unlike
// text.Plain it drops nothing, so a command cannot hide a part of itself from
// the person who approves it. Newlines stay.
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
	}, strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(s))
}

// fitting returns the length in bytes of the longest start of s within n columns.
func fitting(s string, n int) int {
	for i, r := range s {
		if n -= text.RuneWidth(r); n < 0 {
			return i
		}
	}
	return len(s)
}

// clip makes s one visible line of at most n columns.
func clip(s string, n int) string {
	if s = strings.ReplaceAll(visible(s), "\n", " "); fitting(s, n) == len(s) {
		return s
	} else if n < 1 {
		return ""
	}
	return s[:fitting(s, n-1)] + "…"
}

// wrap breaks s into visible lines of at most n columns, at spaces where it can.
// An n under 2 counts as 2, the width of one wide character.
func wrap(s string, n int) (lines []string) {
	n = max(n, 2)
	for line := range strings.SplitSeq(visible(s), "\n") {
		for end := fitting(line, n); end < len(line); end = fitting(line, n) {
			next := end
			if at := strings.LastIndexByte(line[:end+1], ' '); at > 0 && strings.TrimLeft(line[:at], " ") != "" {
				end, next = at, at+1
			}
			lines, line = append(lines, line[:end]), line[next:]
		}
		lines = append(lines, line)
	}
	return lines
}
