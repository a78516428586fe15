package guardhook

import (
	"os"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/usagelog"
)

// folderAsked holds, by the key of its call, each stop that the host has put to the user.
const folderAsked = "asked"

// recordAsked counts a stop that the host puts to the user. The host does not
// report the answer, but only a yes is followed by the call's end.
func (h Handler) recordAsked(stop string) {
	h.Record(usagelog.Event{Kind: usagelog.Guarded, ID: stop})
	if h.Event.Tool.ID != "" {
		_, _ = h.Folder.Within(folderAsked).Touch(project.Key(h.Event.Tool.ID), stop)
	}
}

func (h Handler) recordAnswer() {
	asked, name := h.Folder.Within(folderAsked), project.Key(h.Event.Tool.ID)
	if stop, err := os.ReadFile(asked.Path(name)); err == nil && asked.Remove(name) == nil {
		h.Record(usagelog.Event{Kind: usagelog.Lifted, ID: string(stop)})
	}
}
