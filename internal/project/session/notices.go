package session

import (
	"errors"
	"strings"

	"github.com/belay/belay/internal/project"
)

const (
	folderSaid = "said"       // has a file for the hash of each subject that has been spoken of
	fileNews   = "rule-news-" // a line for the user, from the MCP server or a worker
)

// FirstTime reports whether the session has yet to hear of a subject, and notes
// that it now has. If the note cannot be written, it returns true: better twice than never.
func (c *Call) FirstTime(subject ...string) bool {
	created, err := c.Folder.Within(folderSaid).Touch(project.Key(strings.Join(subject, "\x00")), "")
	return created || err != nil
}

// LeaveNews keeps a line for the user, for a process that cannot reply to the host itself.
// A later line on the same subject replaces it.
func (f Folder) LeaveNews(subject, line string) error {
	return f.Save(fileNews+project.Key(subject), line)
}

// DeliverNews tells the user what LeaveNews has kept.
func (c *Call) DeliverNews() (err error) {
	for _, name := range c.Folder.Matching(fileNews) {
		var news string
		ok, takeErr := c.Folder.Take(name, &news)
		err = errors.Join(err, takeErr)
		if ok {
			c.Tell(news)
		}
	}
	return err
}
