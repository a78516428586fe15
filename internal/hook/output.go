package hook

import (
	"os"
	"runtime/debug"
	"strings"

	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/internal/guard/warn"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

// folderSaid has a file for the hash of each subject that has been spoken of.
const folderSaid = "said"

// maskOutput keeps the secrets in a tool's result from the model.
func (c *call) maskOutput() {
	tool := c.event.Tool
	if len(tool.Response) > warn.Readable {
		// By default garbage may grow as large as the payload's buffer.
		debug.SetGCPercent(5)
	}
	masked, kinds := warn.Mask(tool, os.Environ())
	if masked == "" {
		return
	}
	what := text.Line(strings.Join(kinds[:min(len(kinds), 3)], ", "))
	if tool.Failed {
		if c.firstTime("leaked", what) {
			var said []string
			for _, kind := range kinds[:min(len(kinds), 3)] {
				said = append(said, guard.SecretKind(kind).String())
			}
			c.tell(i18n.F("a secret (%s) reached the model in the output of a failed call, which %s lets no hook mask. "+
				"Replace it if it is real.", text.Line(strings.Join(said, ", ")), c.host.Title()))
		}
		return
	}
	c.reply.Output = masked
	if c.firstTime("masked", c.event.Agent) {
		c.inform("secrets in tool output (here: " + what + ") are shown to you as " + secret.Masked +
			". The real values are unchanged. Never write " +
			secret.Masked + " into a file or a command: edit around such a value, and refer to it by its variable or file.")
	}
}

// firstTime reports whether the session has yet to hear of a subject, and notes
// that it now has. Where no note can be kept, saying it twice beats never.
func (c *call) firstTime(subject ...string) bool {
	created, err := c.folder.within(folderSaid).touch(project.Key(strings.Join(subject, "\x00")), "")
	return created || err != nil
}
