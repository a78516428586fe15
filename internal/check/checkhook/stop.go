package checkhook

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/turn"
)

// stop checks the session's work, if it did any, and decides whether it may end.
func (h Handler) stop(ctx context.Context) error {
	if h.Event.Busy {
		// A subagent is still at work, and another Stop follows when it is done.
		for _, place := range h.placesIn(turn.MarkPrefix) {
			if _, err := h.jobs(place).Touch(jobListed, ""); err != nil {
				return err
			}
		}
		return nil
	}
	turnErr := h.closeTurns(ctx)
	if session.InDrive() {
		return turnErr
	}
	wait, err := h.longestWait()
	if err != nil {
		return err
	}
	var workerErr error
	if wait > 0 {
		var finished bool
		if finished, workerErr = h.RunWorker(ctx, wait); workerErr != nil && !h.Folder.Has(fileResults) {
			return i18n.Errorf("the work is not checked, so run belay check: %w", workerErr)
		}
		if !finished {
			h.Tell(i18n.T("the checks are still running, so this work has no verdict yet. It follows with the next message, " +
				"or in belay status."))
			_, err := h.Folder.Touch(fileLate, "")
			return errors.Join(turnErr, err)
		}
	}
	err = h.answer()
	if wait > 0 && h.Reply.Block == "" && session.Watched(h.Here) {
		err = errors.Join(err, h.Tasks.HoldToQueue(ctx))
	}
	return errors.Join(workerErr, turnErr, err)
}

// answer acts on the worker's results.
func (h Handler) answer() error {
	var results []Checked
	taken, err := h.Folder.Take(fileResults, &results)
	if err != nil {
		return err
	}
	if taken && h.Folder.Has(fileLate) {
		if !slices.ContainsFunc(results, func(r Checked) bool { return len(r.Open) > 0 }) {
			h.Tell(latePass.String())
		}
		err = h.Folder.Remove(fileLate)
	}
	for _, result := range results {
		err = errors.Join(err, h.decide(result), h.Tasks.GateAtStop(result))
	}
	// Where the agent was sent back and has touched nothing since, the last result stands.
	for _, name := range h.Folder.Matching(fileRounds) {
		var r rounds
		_, loadErr := h.Folder.Load(name, &r)
		err = errors.Join(err, loadErr)
		if r.SentBack != nil &&
			!slices.ContainsFunc(results, func(now Checked) bool { return now.Worktree == r.SentBack.Worktree }) {
			err = errors.Join(err, h.decide(*r.SentBack))
		}
	}
	return err
}

const latePass i18n.Text = "the checks have finished: no regressions."

// longestWait is how long to wait for the checks: zero if there is nothing to check.
func (h Handler) longestWait() (wait time.Duration, err error) {
	for _, place := range h.written() {
		cfg, err := h.SettingsOf(place)
		if err != nil {
			return 0, i18n.Errorf("the work is not checked: %w", err)
		}
		if cfg.Stop {
			wait = max(wait, cfg.StopWait)
		} else if err := h.Folder.Remove(session.FileWrote + place.Worktree()); err != nil {
			return 0, err
		}
	}
	return wait, nil
}

// deliverLate passes on a result that Stop did not wait for.
func (h Handler) deliverLate() error {
	if h.Event.Agent != "" || !h.Folder.Has(fileLate) {
		return nil
	}
	var results []Checked
	if ok, err := h.Folder.Take(fileResults, &results); !ok {
		return err
	}
	err := h.Folder.Remove(fileLate)
	for _, result := range results {
		own, rest := h.split(result.Open)
		if len(result.Open) == 0 {
			h.Tell(latePass.String())
		}
		if len(own) > 0 {
			h.Inform("the checks of your last turn have finished. " + h.sendBack(result, own))
			h.Tell(i18n.F("the checks of the last turn have finished%s: %s.", h.in(result), verdict.Brief(own)))
			// so that the next Stop holds the agent to it
			_, touchErr := h.Folder.Touch(session.FileWrote+result.Worktree, result.Root)
			err = errors.Join(err, touchErr)
		}
		err = errors.Join(err, h.tellNews(result, rest, new([]string)))
	}
	return err
}
