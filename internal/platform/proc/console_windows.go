package proc

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// AllowEscapes has the console act on escape sequences.
func AllowEscapes(out *os.File) error {
	var mode uint32
	console := windows.Handle(out.Fd())
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return err
	}
	return windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
}

// WithoutSpaces names a program by its folder's short name, where the volume
// keeps one. No way of quoting a path suits sh, cmd and PowerShell alike.
func WithoutSpaces(program string) string {
	long, err := windows.UTF16PtrFromString(filepath.Dir(program))
	if err != nil || !strings.ContainsAny(program, " ()&'") {
		return program
	}
	short := make([]uint16, windows.MAX_PATH)
	if n, err := windows.GetShortPathName(long, &short[0], windows.MAX_PATH); err != nil || n >= windows.MAX_PATH {
		return program
	}
	return filepath.Join(windows.UTF16ToString(short), filepath.Base(program))
}
