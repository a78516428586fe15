package session

import (
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/project"
)

// Marks are small files that record a session's faults. They are in the system's temporary
// folder, since the fault may be that belay's own cannot be written. An empty mark still counts.
const (
	MarkTold      = "told"      // holds the keys of the faults that the user has heard of in this turn
	MarkUntracked = "untracked" // a tool call that could write went unrecorded
)

// Mark is the path of one of the session's marks.
func (c *Call) Mark(name string) string {
	return filepath.Join(os.TempDir(), "belay-"+name+"-"+project.Key(string(c.Home)+"\x00"+c.Event.Session))
}

// SetMark creates a mark. It returns fs.ErrExist if the mark was there already.
func (c *Call) SetMark(name, content string) error {
	f, err := os.OpenFile(c.Mark(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, _ = f.WriteString(content) // a full disk still takes an empty file
	_ = f.Close()
	return nil
}

// TakeMark removes a mark, and reports whether it was there.
func (c *Call) TakeMark(name string) bool { return os.Remove(c.Mark(name)) == nil }
