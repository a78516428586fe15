package tui

import (
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/platform/text"
)

// A line is the text being typed, with the prompts before it.
type line struct {
	runes []rune
	at    int // the cursor

	history []string // the oldest first
	back    int      // how far into history the line is; 0 is the draft
	draft   string
}

func (l *line) String() string { return string(l.runes) }

func (l *line) set(s string) {
	l.runes = []rune(s)
	l.at = len(l.runes)
}

// take empties the line and returns what it held.
func (l *line) take() string {
	s := l.String()
	*l = line{history: l.history}
	return s
}

// edit applies a key, and ignores those that do not edit.
func (l *line) edit(k key) {
	switch k.name {
	case "", "paste":
		l.insert(k.text)
	case "ctrl+j":
		l.insert("\n")
	case "left", "ctrl+b":
		l.at = l.step(-1)
	case "right", "ctrl+f":
		l.at = l.step(1)
	case "alt+b":
		l.at = l.word(-1)
	case "alt+f":
		l.at = l.word(1)
	case "ctrl+a":
		l.at = 0
	case "ctrl+e":
		l.at = len(l.runes)
	case "backspace":
		l.cut(l.step(-1), l.at)
	case "delete", "ctrl+d":
		l.cut(l.at, l.step(1))
	case "ctrl+w":
		l.cut(l.word(-1), l.at)
	case "ctrl+u":
		l.cut(0, l.at)
	case "ctrl+k":
		l.cut(l.at, len(l.runes))
	case "up", "ctrl+p":
		l.recall(l.back + 1)
	case "down", "ctrl+n":
		l.recall(l.back - 1)
	}
}

func (l *line) insert(s string) {
	added := []rune(s)
	l.runes, l.at = slices.Insert(l.runes, l.at, added...), l.at+len(added)
}

func (l *line) cut(from, to int) { l.runes, l.at = slices.Delete(l.runes, from, to), from }

// step returns the position one character away, its combining marks included.
func (l *line) step(by int) int {
	at := min(max(l.at+by, 0), len(l.runes))
	for at > 0 && at < len(l.runes) && text.RuneWidth(l.runes[at]) == 0 {
		at += by
	}
	return at
}

// word returns the position one word away.
func (l *line) word(by int) int {
	at := l.at
	for _, space := range [...]bool{true, false} {
		for at+by >= 0 && at+by <= len(l.runes) && unicode.IsSpace(l.runes[min(at, at+by)]) == space {
			at += by
		}
	}
	return at
}

func (l *line) recall(back int) {
	if back < 0 || back > len(l.history) {
		return
	}
	if l.back == 0 {
		l.draft = l.String()
	}
	l.back = back
	if back == 0 {
		l.set(l.draft)
	} else {
		l.set(l.history[len(l.history)-back])
	}
}

// character returns how the character at i is shown, with its combining marks, and where the next one starts.
// The end of the line counts as a newline.
func (l *line) character(i int) (shown string, next int) {
	next = i + 1
	if i == len(l.runes) || l.runes[i] == '\n' {
		return "\n", next
	}
	for next < len(l.runes) && text.RuneWidth(l.runes[next]) == 0 && unicode.IsGraphic(l.runes[next]) {
		next++
	}
	shown = string(l.runes[i:next])
	if next > i+1 || !unicode.IsGraphic(l.runes[i]) { // visible is too slow to call for each rune of a long paste
		shown = visible(shown)
	}
	return shown, next
}

// layout breaks the line into visible rows of at most n columns, and finds the cursor.
func (l *line) layout(n int) (rows []string, y, x int) {
	var row strings.Builder
	used := 0
	end := func() {
		rows, used = append(rows, row.String()), 0
		row.Reset()
	}
	for i, next := 0, 0; i <= len(l.runes); i = next {
		var shown string
		shown, next = l.character(i)
		need := cells(shown)
		if used+need > n {
			end()
		}
		if i <= l.at && l.at < next {
			y, x = len(rows), used
		}
		if shown == "\n" {
			end()
		} else {
			row.WriteString(shown)
			used += need
		}
	}
	return rows, y, x
}
