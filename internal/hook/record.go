package hook

import (
	"os"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/usagelog"
)

// folderAsked holds, by the key of its call, each stop that the host has put to the user.
const folderAsked = "asked"

// recordTime counts how long a hook held the agent up, where belay keeps a
// verdict. A Stop is left out: its time is that of the project's tests.
func (c *call) recordTime(began time.Time) {
	kind := c.event.Kind
	if (kind == host.BeforeTool || kind == host.AfterTool || kind == host.Prompt) && c.here.Repo != nil &&
		c.here.Is(project.Trusted) && c.toolSettings().Stats {
		usagelog.Record(c.home,
			usagelog.Event{Kind: usagelog.Hook, Project: c.here.Clone(), N: time.Since(began).Microseconds()})
	}
}

// recordAsked counts a stop that the host puts to the user. The host does not
// report the answer, but only a yes is followed by the call's end.
func (c *call) recordAsked(stop string) {
	c.here.Record(usagelog.Event{Kind: usagelog.Guarded, ID: stop})
	if c.event.Tool.ID != "" {
		_, _ = c.folder.within(folderAsked).touch(project.Key(c.event.Tool.ID), stop)
	}
}

func (c *call) recordAnswer() {
	asked, name := c.folder.within(folderAsked), project.Key(c.event.Tool.ID)
	if stop, err := os.ReadFile(asked.path(name)); err == nil && asked.remove(name) == nil {
		c.here.Record(usagelog.Event{Kind: usagelog.Lifted, ID: string(stop)})
	}
}
