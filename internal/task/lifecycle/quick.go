package lifecycle

import (
	"os"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
)

// A change is trivial within these limits. Past them it needs a plan.
const (
	QuickFiles  = 3
	QuickLines  = 40
	quickWindow = 30 * time.Minute
)

const quickMark = "quick"

// Quick logs a trivial change in one line, and lets it past the plan gate for a while.
func (d *Desk) Quick(what string) (file string, err error) {
	if strings.TrimSpace(what) == "" || len(what) > 500 {
		return "", i18n.Errorf("say in one short line what the change is")
	}
	if file, err = d.Tasks.LogQuick(what); err != nil {
		return "", err
	}
	return file, os.WriteFile(d.Project.Path(quickMark), nil, 0o600)
}

// InQuick reports whether a quick change is under way in a worktree.
func InQuick(place project.Place) bool {
	info, err := os.Stat(place.Path(quickMark))
	return err == nil && time.Since(info.ModTime()) < quickWindow
}

// EndQuick ends the quick change. It is called when the agent's turn ends.
func EndQuick(place project.Place) error { return os.RemoveAll(place.Path(quickMark)) }

// IsQuick reports whether edits, as lines by file, are within the limits.
func IsQuick(edited map[string]int) bool {
	lines := 0
	for _, n := range edited {
		lines += n
	}
	return len(edited) <= QuickFiles && lines <= QuickLines
}
