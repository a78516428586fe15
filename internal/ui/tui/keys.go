package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// A key is one thing that the person did: a named key such as "ctrl+a", text that was typed and has no name,
// or text with the name "paste".
type key struct{ name, text string }

// maxInput is the most bytes that a paste may bring the prompt line to.
const maxInput = 256 << 10

// keyOf gives keys that do the same thing one name.
func keyOf(pressed tea.KeyPressMsg) key {
	if pressed.Text != "" {
		return key{text: pressed.Text}
	}
	name := pressed.Keystroke()
	switch name {
	case "shift+space":
		return key{text: " "}
	case "alt+enter", "shift+enter":
		name = "ctrl+j"
	case "ctrl+m", "ctrl+enter":
		name = "enter"
	case "ctrl+i":
		name = "tab"
	case "ctrl+[", "alt+esc": // the latter is Esc twice in quick succession
		name = "esc"
	case "ctrl+h", "shift+backspace", "ctrl+backspace":
		name = "backspace"
	case "alt+backspace":
		name = "ctrl+w"
	case "ctrl+left", "alt+left":
		name = "alt+b"
	case "ctrl+right", "alt+right":
		name = "alt+f"
	case "home":
		name = "ctrl+a"
	case "end":
		name = "ctrl+e"
	}
	return key{name: name}
}

// consolePrefix starts F1 to F5 on the Linux console, which sends it and then a letter from A to E.
// Bubble Tea does not know these keys, and reports the two parts apart.
const consolePrefix uv.UnknownCsiEvent = "\x1b[["

// consoleKey is the key that a letter stands for after consolePrefix.
func consoleKey(letter tea.KeyPressMsg) key {
	return key{name: map[string]string{"A": "f1", "B": "f2", "C": "f3", "D": "f4", "E": "f5"}[letter.Text]}
}

// pasted turns a paste into a key. Terminals send its line ends as carriage returns.
func pasted(content string) key {
	return key{name: "paste", text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)}
}
