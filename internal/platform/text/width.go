package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// RuneWidth is how many columns a terminal gives to r.
func RuneWidth(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case r >= 0x1160 && r <= 0x11ff, r >= 0xd7b0 && r <= 0xd7ff: // Hangul vowels and finals join their syllable
		return 0
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width is how many columns a terminal gives to s, one line of plain text.
func Width(s string) (n int) {
	for _, r := range s {
		n += RuneWidth(r)
	}
	return n
}

// Pad adds spaces after s until it fills cells columns. It never cuts.
func Pad(s string, cells int) string { return s + strings.Repeat(" ", max(0, cells-Width(s))) }
