package tui

import (
	"os"

	"golang.org/x/sys/windows"
)

const defaultEditor = "notepad"

// allowEscapes has the console act on escape sequences.
func allowEscapes(out *os.File) error {
	var mode uint32
	console := windows.Handle(out.Fd())
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return err
	}
	return windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
}
