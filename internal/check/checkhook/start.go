package checkhook

import (
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/turn"
)

// takeOver pins the baseline, and passes on what earlier sessions left open.
func (h Handler) takeOver(ctx context.Context) error {
	if !session.Watched(h.Here) {
		return nil
	}
	p, err := h.Here.Open()
	if err != nil {
		return err
	}
	defer p.Close()
	checker, err := check.Open(p)
	if err != nil {
		return err
	}
	if h.Event.Source != "compact" {
		if _, err := h.Folder.Touch(fileBegun+h.Here.Worktree(), ""); err != nil {
			return err
		}
		if err := errors.Join(pin(ctx, h.Here, checker), p.Remember()); err != nil {
			return err
		}
	}
	failing, err := checker.Unmended()
	if len(failing) > 0 && !h.Folder.Has(fileLate) { // a session that resumes gets its own late result
		h.Inform("the last check of this project found failures from earlier agent work. Mention them if they bear on " +
			"the request.\n" + check.Describe(failing))
	}
	return err
}

// pin moves the baseline, unless a drive has set it: its agent finds earlier tries' work in the files.
func pin(ctx context.Context, place project.Place, checker *check.Checker) error {
	if session.InDrive() {
		return nil
	}
	return turn.Pin(ctx, place, checker)
}

// prompt marks the start of a turn.
func (h Handler) prompt() error {
	if !session.Watched(h.Here) && !h.Folder.Has(session.FileReminder) {
		return nil
	}
	var reminder string
	if ok, err := h.Folder.Take(session.FileReminder, &reminder); err != nil {
		return err
	} else if ok {
		h.Inform(reminder)
	}
	_, err := h.Folder.Touch(session.FilePrompted, "")
	return err
}

// beginWriting runs before a turn's first write to a worktree. It notes how the
// session found the files, so that it is never blamed for what was there.
func (h Handler) beginWriting(ctx context.Context, place project.Place) error {
	first, err := h.Folder.Touch(fileBegun+place.Worktree(), "")
	if err != nil {
		return err
	}
	if first { // the session started somewhere else, or before init
		if err := check.With(place, func(checker *check.Checker) error { return pin(ctx, place, checker) }); err != nil {
			return err
		}
	}
	return h.noteFiles(ctx, place, turn.StepTurn)
}

// noteFiles journals the files as they are when a turn begins to write, or resumes.
func (h Handler) noteFiles(ctx context.Context, place project.Place, step string) error {
	at := time.Now()
	tree, err := check.Snapshot(ctx, place)
	if err != nil {
		return nil //nolint:nilerr // the check on Stop meets the same fault, and reports it
	}
	err = turn.Append(place,
		turn.Entry{At: at.UnixNano(), Session: h.Folder.Key, Step: step, Tree: tree, Refused: h.refusesOpenEdits()})
	return errors.Join(err, turn.NoteFound(ctx, place, h.Folder.Key))
}
