package handover

import (
	"context"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

// A Wreck is what is known of a session that ended in mid-turn.
type Wreck struct {
	Project, Session string
	Request          string // its last prompt, or empty if history is off
	Began            time.Time
	Files            []string // that its tools changed
}

// Recover saves a card for a wreck, with what git shows in repo, which may be nil.
func (s *Store) Recover(ctx context.Context, repo *git.Repo, w Wreck) error {
	c := Card{Project: w.Project, Session: w.Session, Recovered: true, At: w.Began, Expires: time.Now().Add(7 * day),
		Next: i18n.T("Look at the unfinished changes, and ask the user what they were for.")}
	if w.Request != "" {
		c.Next = i18n.F("Look at the unfinished changes, then finish this request: %s", text.Cut(w.Request, 800))
	}
	note := func(label string, items []string) {
		if len(items) > 0 {
			c.Keep = append(c.Keep, label+": "+Some(items))
		}
	}
	note(i18n.T("files it wrote to"), w.Files)
	if repo != nil {
		status, err := repo.Ask(ctx, "--no-optional-locks", "-c", "core.quotePath=false", "status", "--porcelain")
		if err != nil {
			return err
		}
		commits, err := c.commitsSince(ctx, repo)
		if err != nil {
			return err
		}
		note(i18n.T("not committed"), lines(status))
		note(i18n.T("commits since that request"), commits)
	}
	if err := c.Stamp(ctx, repo); err != nil {
		return err
	}
	_, err := s.Save(c)
	return err
}

// Some joins as many items as fit a line, and counts the rest.
func Some(items []string) string {
	const room = 500
	var said string
	for i, item := range items {
		if item = text.Cut(text.Line(item), 200); len(said)+len(item) > room {
			return i18n.F("%sand %d more", said, len(items)-i)
		}
		said += item + ", "
	}
	return strings.TrimSuffix(said, ", ")
}
