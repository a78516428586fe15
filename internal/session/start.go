package session

import (
	"context"
	"time"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/verdict"
)

// start pins the baseline, and passes on what earlier sessions left open.
func (c *call) start(ctx context.Context) error {
	if !watched(c.here) {
		return nil
	}
	return verdict.With(c.here, func(checker *verdict.Checker) error {
		if c.event.Source != "compact" {
			if _, err := c.folder.touch(fileBegun+c.here.Worktree(), ""); err != nil {
				return err
			}
			if err := pin(ctx, c.here, checker); err != nil {
				return err
			}
		}
		failing, err := checker.Unmended()
		if len(failing) > 0 {
			c.inform("the last check of this project found failures from earlier agent work. Mention them if they bear on the request.\n" + verdict.Describe(failing))
		}
		return err
	})
}

// pin moves the baseline of a worktree to its present state, unless agents'
// earlier work there is unchecked or has open findings.
func pin(ctx context.Context, place project.Place, checker *verdict.Checker) error {
	h, err := readHistory(place)
	if err != nil {
		return err
	}
	return checker.Pin(ctx, h.lastWrite())
}

// prompt marks the start of a turn.
func (c *call) prompt() error {
	if !watched(c.here) && !c.folder.has(fileReminder) {
		return nil
	}
	var reminder string
	if ok, err := c.folder.take(fileReminder, &reminder); err != nil {
		return err
	} else if ok {
		c.inform(reminder)
	}
	_, err := c.folder.touch(filePrompted, "")
	return err
}

// beginWriting runs before a turn's first write to a worktree. It notes how the
// session found the files, so that it is never blamed for what was there.
func (c *call) beginWriting(ctx context.Context, place project.Place) error {
	first, err := c.folder.touch(fileBegun+place.Worktree(), "")
	if err != nil {
		return err
	}
	if first { // the session started somewhere else, or before init
		if err := verdict.With(place, func(checker *verdict.Checker) error { return pin(ctx, place, checker) }); err != nil {
			return err
		}
	}
	at := time.Now()
	tree, err := verdict.Snapshot(ctx, place)
	if err != nil {
		return nil //nolint:nilerr // the check on Stop meets the same fault, and reports it
	}
	return appendEntry(place, entry{At: at.UnixNano(), Session: c.folder.key, Step: stepTurn, Tree: tree})
}
