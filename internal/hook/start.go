package hook

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/turn"
)

func (c *call) start(ctx context.Context) error {
	return errors.Join(c.takeOver(ctx), c.upkeep(ctx))
}

// takeOver pins the baseline, and passes on what earlier sessions left open.
func (c *call) takeOver(ctx context.Context) error {
	if !watched(c.here) {
		return nil
	}
	return lifecycle.With(c.here, func(d *lifecycle.Desk) error {
		if c.event.Kind == host.SubagentStart {
			return c.brief(ctx, d)
		}
		if c.event.Source != "compact" {
			if _, err := c.folder.touch(fileBegun+c.here.Worktree(), ""); err != nil {
				return err
			}
			if err := errors.Join(pin(ctx, c.here, d.Checker), d.Project.Remember()); err != nil {
				return err
			}
		}
		failing, err := d.Checker.Unmended()
		if len(failing) > 0 && !c.folder.has(fileLate) { // a session that resumes gets its own late result
			c.inform("the last check of this project found failures from earlier agent work. Mention them if they bear on " +
				"the request.\n" + check.Describe(failing))
		}
		return errors.Join(err, c.brief(ctx, d))
	})
}

// pin moves the baseline, unless a drive has set it: its agent finds earlier tries' work in the files.
func pin(ctx context.Context, place project.Place, checker *check.Checker) error {
	if os.Getenv(hosts.DriveMarker) != "" {
		return nil
	}
	return turn.Pin(ctx, place, checker)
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
		if err := check.With(place, func(checker *check.Checker) error { return pin(ctx, place, checker) }); err != nil {
			return err
		}
	}
	return c.noteFiles(ctx, place, turn.StepTurn)
}

// noteFiles journals the files as they are when a turn begins to write, or resumes.
func (c *call) noteFiles(ctx context.Context, place project.Place, step string) error {
	at := time.Now()
	tree, err := check.Snapshot(ctx, place)
	if err != nil {
		return nil //nolint:nilerr // the check on Stop meets the same fault, and reports it
	}
	err = turn.Append(place,
		turn.Entry{At: at.UnixNano(), Session: c.folder.key, Step: step, Tree: tree, Refused: c.refusesOpenEdits()})
	return errors.Join(err, turn.NoteFound(ctx, place, c.folder.key))
}
