package hook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

// The marks of a session's faults. They lie in the temporary folder, since
// belay's own may be what is at fault, and count even when empty.
const (
	markTold      = "told"      // holds the keys of the faults that the user has heard of in this turn
	markUntracked = "untracked" // a tool call that could write went unrecorded
)

func (c *call) mark(name string) string {
	return filepath.Join(os.TempDir(), "belay-"+name+"-"+project.Key(string(c.home)+"\x00"+c.event.Session))
}

// setMark reports an error if the mark was there already.
func (c *call) setMark(name, content string) error {
	f, err := os.OpenFile(c.mark(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, _ = f.WriteString(content) // a full disk still takes an empty file
	_ = f.Close()
	return nil
}

func (c *call) takeMark(name string) bool { return os.Remove(c.mark(name)) == nil }

// report tells the user of a fault, if there is one. Tool events come by the
// hundred, so they tell of each only once a turn, and not at all where that
// cannot be noted; the other events always do.
func (c *call) report(fault error) {
	kind := c.event.Kind
	if kind == host.Prompt || kind == host.SessionEnd {
		c.takeMark(markTold)
	}
	if fault == nil {
		return
	}
	line := c.describe(fault)
	if kind == host.SessionEnd || c.isNews(line) || kind != host.BeforeTool && kind != host.AfterTool {
		c.tell(line)
	}
}

func (c *call) describe(fault error) string {
	if errors.Is(fault, store.ErrNewer) {
		return firstNewer(fault).Error()
	}
	if reason := store.Unwritable(fault); reason != nil {
		return i18n.F("cannot write to %s (%v). The guard still works, but until that is mended, work may go unchecked "+
			"and nothing is remembered.", c.home, reason)
	}
	// Each feature that needs the same file meets the same fault.
	var causes []string
	seen := map[string]bool{}
	for cause := range strings.SplitSeq(fault.Error(), "\n") {
		if !seen[cause] {
			seen[cause], causes = true, append(causes, cause)
		}
	}
	return i18n.F("%s (belay doctor may say more)", text.Line(strings.Join(causes, "\n")))
}

// firstNewer picks one refusal out of joined errors.
func firstNewer(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			if errors.Is(part, store.ErrNewer) && part != store.ErrNewer { //nolint:errorlint // the bare error names no file
				return firstNewer(part)
			}
		}
	}
	return err
}

// isNews notes that the user hears a line, and reports whether that is the first time in this turn.
func (c *call) isNews(line string) bool {
	key := project.Key(line)
	if err := c.setMark(markTold, key); !errors.Is(err, fs.ErrExist) {
		return err == nil
	}
	const mostFaults = 3 // a message that differs every time must not be news every time
	told, err := os.ReadFile(c.mark(markTold))
	if err != nil || len(told) == 0 || len(told) >= mostFaults*len(key) || strings.Contains(string(told), key) {
		return false
	}
	return c.takeMark(markTold) && c.setMark(markTold, string(told)+key) == nil
}
