package setup

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/config"
)

// A Change sets one key of a config file, or without a Value removes it.
type Change struct {
	Key   string
	Value *string
	User  bool // in the user's file instead of the project's
}

// Configure makes the change and returns the file. The person's own edit needs
// no approval; waits is set if the file also holds someone else's.
func Configure(place project.Place, who approval.Person, c Change) (path string, waits bool, err error) {
	if err := who.Present(); err != nil {
		return "", false, err
	}
	folderMode, fileMode := fs.FileMode(0o700), fs.FileMode(0o600)
	if path = config.UserFile(place.Home); !c.User {
		path, folderMode, fileMode = place.ConfigPath(), 0o755, 0o644
	}
	before, err := config.ReadFile(path)
	if err != nil {
		return path, false, err
	}
	var after []byte
	if c.Value == nil {
		after, err = config.Unset(before, c.Key)
	} else {
		after, err = config.Set(before, c.Key, *c.Value, c.User)
	}
	if err != nil || before == nil && len(after) == 0 {
		return path, false, err
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return path, false, err
	}
	if err := store.WriteFile(path, after, fileMode); err != nil || c.User {
		return path, false, err
	}
	err = check.With(place, func(checker *check.Checker) error {
		approved, err := checker.ConfigEdited(who, before, after)
		waits = !approved
		return err
	})
	return path, waits, err
}
