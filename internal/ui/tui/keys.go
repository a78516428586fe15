package tui

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A key is one thing that the person did: a named key such as "ctrl+a", or text
// that was typed or pasted. The zero key is a sequence that means nothing here.
type key struct{ name, text string }

const (
	esc        = '\x1b'
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// mostInput bounds a paste and the prompt line, in bytes.
	mostInput    = 256 << 10
	mostSequence = 32
)

// A decoder turns a terminal's bytes into keys, however reads divide them.
type decoder struct {
	rest            []byte
	pasting, tooBig bool
}

// feed returns the keys that data completes.
func (d *decoder) feed(data []byte) (keys []key) {
	for d.rest = append(d.rest, data...); len(d.rest) > 0; {
		if d.pasting {
			k, done := d.paste()
			if !done {
				break
			}
			keys = append(keys, k)
			continue
		}
		k, n := parseKey(d.rest)
		if n == 0 {
			break
		}
		if d.pasting = string(d.rest[:n]) == pasteStart; k != (key{}) {
			keys = append(keys, k)
		}
		d.rest = d.rest[n:]
	}
	return keys
}

func (d *decoder) paste() (k key, done bool) {
	body, after, done := bytes.Cut(d.rest, []byte(pasteEnd))
	if !done {
		if len(body) > mostInput+len(pasteEnd) {
			d.rest, d.tooBig = body[len(body)-len(pasteEnd):], true
		}
		return key{}, false
	}
	k = key{name: "long paste"}
	if !d.tooBig && len(body) <= mostInput {
		k = key{name: "paste",
			text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(string(body), ""))}
	}
	*d = decoder{rest: after}
	return k, true
}

// atEscape reports whether the input ends in a byte that is the Esc key if
// nothing follows soon.
func (d *decoder) atEscape() bool { return !d.pasting && len(d.rest) == 1 && d.rest[0] == esc }

// parseKey reads the first key of b, and gives a length of 0 if b ends within it.
func parseKey(b []byte) (key, int) {
	switch c := b[0]; {
	case c == esc:
		return parseEscape(b)
	case c == '\r':
		return key{name: "enter"}, 1
	case c == '\t':
		return key{name: "tab"}, 1
	case c == 0x7f || c == '\b':
		return key{name: "backspace"}, 1
	case c < ' ':
		return key{name: "ctrl+" + string(rune(c+'a'-1))}, 1
	case !utf8.FullRune(b):
		return key{}, 0
	}
	r, n := utf8.DecodeRune(b)
	if r == utf8.RuneError {
		return key{}, n
	}
	return key{text: string(r)}, n
}

func parseEscape(b []byte) (key, int) {
	switch {
	case len(b) == 1:
		return key{}, 0
	case b[1] == '\r':
		return key{name: "ctrl+j"}, 2
	case b[1] == 0x7f:
		return key{name: "ctrl+w"}, 2
	case b[1] < ' ' || b[1] > '~':
		return key{name: "esc"}, 1
	case b[1] != '[' && b[1] != 'O':
		return key{name: "alt+" + string(rune(b[1]))}, 2
	}
	for i := 2; i < len(b); i++ {
		switch c := b[i]; {
		case c < ' ' || c > '~' || i == mostSequence:
			return key{}, i
		case c >= '@' && (c != '[' || i > 2): // the Linux console sends ESC [ [ A for F1
			return key{name: sequenceName(string(b[2 : i+1]))}, i + 1
		}
	}
	return key{}, 0
}

func sequenceName(s string) string {
	switch s {
	case "A":
		return "up"
	case "B":
		return "down"
	case "C":
		return "right"
	case "D":
		return "left"
	case "1;5C", "1;3C":
		return "alt+f"
	case "1;5D", "1;3D":
		return "alt+b"
	case "H", "1~", "7~":
		return "ctrl+a"
	case "F", "4~", "8~":
		return "ctrl+e"
	case "3~":
		return "delete"
	case "5~":
		return "pgup"
	case "6~":
		return "pgdn"
	case "P", "11~", "[A":
		return "f1"
	case "Q", "12~", "[B":
		return "f2"
	case "R", "13~", "[C":
		return "f3"
	case "S", "14~", "[D":
		return "f4"
	case "15~", "[E":
		return "f5"
	case "17~":
		return "f6"
	case "18~":
		return "f7"
	}
	return ""
}
