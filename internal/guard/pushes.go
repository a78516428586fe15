package guard

import (
	"slices"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
)

// A Push is a command that sends work to others: git push, or gh pr create.
type Push struct {
	Part string // the command, for a person
	Dir  string // a folder of the worktree that it sends from
	// After are the files that the call would write before it.
	After []string
}

// notePush records that the call sends work from a folder. One that cannot be known counts as the session's.
func (c *call) notePush(dir string) {
	t := c.locate(c.Shell, dir, true)
	if t.machine != "" {
		return
	}
	if t.vague {
		t.path = c.Setting.Dir
	}
	if len(c.decision.Pushes) < maxNoted {
		c.decision.Pushes = append(c.decision.Pushes, Push{
			Part: text.Cut(text.Line(secret.Mask(c.current.String())), 120), Dir: t.path,
			After: slices.Concat(c.decision.Writes, c.decision.Creates),
		})
	}
}

func opensPullRequest(c *call) {
	if w := c.cloudWords(""); w[0] == "pr" && shell.Among(w[1], "create new") {
		c.notePush(".")
	}
}
