package localserver

import (
	"os/exec"
	"runtime"

	"github.com/belay/belay/internal/platform/i18n"
)

// Open asks the desktop to show an address in the person's browser, and does
// not wait for it. Without a desktop that can fail silently, so callers print
// the address as well.
func Open(address string) error {
	name, args := "xdg-open", []string{address}
	switch runtime.GOOS {
	case "darwin":
		name = "open"
	case "windows":
		name, args = "rundll32", []string{"url.dll,FileProtocolHandler", address}
	}
	cmd := exec.Command(name, args...)
	if err := cmd.Start(); err != nil {
		return i18n.Errorf("cannot open a browser: %w", err)
	}
	go cmd.Wait() //nolint:errcheck // some openers last as long as the browser
	return nil
}
