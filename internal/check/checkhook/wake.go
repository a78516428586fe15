package checkhook

import (
	"context"
	"errors"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/turn"
)

// AwaitLate runs beside a Stop's own hook. If that lets the agent go with no verdict, AwaitLate waits
// for the result and answers as the Stop would have. Once a prompt has come, the new turn's events deliver it.
func (h Handler) AwaitLate(ctx context.Context) error {
	if h.Event.Busy || session.InDrive() || !h.attended() {
		return nil
	}
	// The two hooks start together, so the other may not have its lock yet.
	const headStart = 30 * time.Second
	began, sawSleep := time.Now(), false
	for h.Folder.Has(fileLate) || h.hasUnchecked() {
		unlock, err := proc.Lock(ctx, h.Folder.Path(lockStop), nil)
		if err != nil {
			return err
		}
		// The Stop that let the agent go may be a later one than this hook's.
		asleep, _ := h.Folder.Load(fileAsleep, &h.Event.Continued)
		if asleep && !h.worker().running() {
			err = h.answerLate()
			unlock()
			return err
		}
		unlock()
		if !asleep && (sawSleep || time.Since(began) > headStart) {
			break
		}
		sawSleep = asleep
		time.Sleep(pollInterval)
	}
	return nil
}

// hasUnchecked reports whether a Stop would have work to check.
func (h Handler) hasUnchecked() bool {
	return len(h.Folder.Matching(session.FileWrote)) > 0 || len(h.Folder.Matching(turn.MarkPrefix)) > 0
}

// answerLate acts on what a worker that has ended left for a sleeping agent.
func (h Handler) answerLate() (err error) {
	switch {
	case h.Folder.HostGone(): // the session gets them if it resumes
	case h.Folder.Has(fileResults):
		err = h.answer(true)
	case !h.Folder.Has(fileLate): // a tool event has delivered them
	case h.FirstTime("cut off"):
		h.Block(i18n.T("belay: the checks of your work were cut off. Change nothing and stop again, so that they run anew."))
	default:
		h.Tell(i18n.T("the checks were cut off, so the last turn's work has no verdict. Run belay check."))
	}
	if h.Reply.Block != "" {
		err = errors.Join(err, h.Folder.Enrol(session.RollMidTurn))
	}
	return errors.Join(err, h.Folder.Remove(fileAsleep))
}
