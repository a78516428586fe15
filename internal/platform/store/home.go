// Package store is where belay keeps its own state: a private folder, one
// SQLite file whose tables the features own, and whole-file writes.
package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Home is the absolute path of belay's folder.
type Home string

// FindHome returns $BELAY_HOME, or else ~/.belay. It creates nothing.
func FindHome() (Home, error) {
	dir := os.Getenv("BELAY_HOME")
	if dir == "" {
		dir = "~/.belay"
	}
	// A variable set in a host's settings has passed through no shell.
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w: set BELAY_HOME to a folder for belay's state", err)
		}
		dir = filepath.Join(user, rest)
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// Path names a file or folder in h.
func (h Home) Path(parts ...string) string {
	return filepath.Join(string(h), filepath.Join(parts...))
}

// Dir is Path for a folder, which it makes, private to the user, if missing.
func (h Home) Dir(parts ...string) (string, error) {
	dir := h.Path(parts...)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("%w: set BELAY_HOME to a folder that you can write to", err)
	}
	return dir, nil
}
