package space

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/project/session"
)

// sweepTemp removes what killed processes left in the temporary folder. Others
// use that too, so it goes by whole names, and what is not ours to remove stays.
func sweepTemp() {
	key := strings.Repeat("[0-9a-f]", 16)
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		name := entry.Name()
		told, _ := path.Match("belay-"+session.MarkTold+"-"+key, name)
		untracked, _ := path.Match("belay-"+session.MarkUntracked+"-"+key, name)
		stem := strings.TrimRight(name, "0123456789") // as os.MkdirTemp adds them
		made := (stem == "belay-judge-" || stem == "belay-demo-" || stem == "belay-edit-") && len(name)-len(stem) > 5
		if full := filepath.Join(os.TempDir(), name); (told || untracked || made) && idleFor(full) > session.KeepSessions {
			_ = os.RemoveAll(full)
		}
	}
}
