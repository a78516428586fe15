package hook

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/turn"
)

// stop checks the session's work, if it did any, and decides whether it may end.
func (c *call) stop(ctx context.Context) error {
	if os.Getenv(hosts.DriveMarker) != "" {
		return nil
	}
	if c.event.Busy {
		return nil // a subagent is still at work, and another Stop follows when it is done
	}
	wait, err := c.endCalls()
	if err != nil {
		return err
	}
	jobErr := c.endJobs(ctx)
	var workerErr error
	if wait > 0 {
		var finished bool
		if finished, workerErr = c.runWorker(ctx, wait); workerErr != nil && !c.folder.has(fileResults) {
			return i18n.Errorf("the work is not checked, so run belay check: %w", workerErr)
		}
		if !finished {
			c.tell(i18n.T("the checks are still running, so this work has no verdict yet. It follows with the next message, " +
				"or in belay status."))
			_, err := c.folder.touch(fileLate, "")
			return err
		}
	}
	var results []checked
	taken, err := c.folder.take(fileResults, &results)
	if err != nil {
		return err
	}
	if taken && c.folder.has(fileLate) {
		if !slices.ContainsFunc(results, func(r checked) bool { return len(r.Open) > 0 }) {
			c.tell(latePass.String())
		}
		err = c.folder.remove(fileLate)
	}
	for _, result := range results {
		err = errors.Join(err, c.decide(result), c.gateAtStop(result))
	}
	// Where the agent was sent back and has touched nothing since, the last result stands.
	for _, name := range c.folder.matching(fileRounds) {
		var r rounds
		_, loadErr := loadJSON(c.folder.path(name), &r)
		err = errors.Join(err, loadErr)
		if r.SentBack != nil &&
			!slices.ContainsFunc(results, func(now checked) bool { return now.Worktree == r.SentBack.Worktree }) {
			err = errors.Join(err, c.decide(*r.SentBack))
		}
	}
	if wait > 0 && c.reply.Block == "" && watched(c.here) {
		err = errors.Join(err, c.holdToQueue(ctx))
	}
	return errors.Join(workerErr, jobErr, err)
}

// holdToQueue keeps a chat that was asked to do all tasks from stopping between two.
func (c *call) holdToQueue(ctx context.Context) error {
	return lifecycle.With(c.here, func(d *lifecycle.Desk) error {
		holds, err := drive.Holds(ctx, d, c.folder.key)
		if holds && err == nil { // without the note of this round there would be no end
			c.reply.Block = i18n.T("belay: approved tasks are still ready. Go on with the task tool (next), unless the user " +
				"has asked you to stop.")
		}
		return err
	})
}

const latePass i18n.Text = "the checks have finished: no regressions."

// endCalls closes the session's open calls in the journals, and returns how
// long to wait for checks: zero if there is nothing to check.
func (c *call) endCalls() (wait time.Duration, err error) {
	if mark, err := os.Stat(c.mark(markUntracked)); err == nil && watched(c.here) {
		// One call stands for all that went unrecorded, so that their edits are not taken for the user's.
		lost := turn.Entry{At: mark.ModTime().UnixNano(), Session: c.folder.key, Step: turn.StepStart, Anywhere: true}
		_, err := c.folder.touch(fileWrote+c.here.Worktree(), c.here.Repo.Root)
		if err = errors.Join(err, turn.Append(c.here, lost)); err != nil {
			return 0, err
		}
		c.takeMark(markUntracked)
	}
	for _, place := range c.written() {
		if err := turn.Append(place, c.stopEntry()); err != nil {
			return 0, err
		}
		cfg, err := place.Settings()
		if err != nil {
			return 0, i18n.Errorf("the work is not checked: %w", err)
		}
		if cfg.Stop {
			wait = max(wait, cfg.StopWait)
		} else if err := c.folder.remove(fileWrote + place.Worktree()); err != nil {
			return 0, err
		}
	}
	return wait, nil
}

// endJobs notes the files as the session's jobs left them, where no check does so.
// The turn in which an agent hears that a job has ended often writes nothing.
func (c *call) endJobs(ctx context.Context) (err error) {
	if !c.event.Idle {
		return nil
	}
	for _, place := range c.placesIn(fileJob) {
		if !c.folder.has(fileWrote + place.Worktree()) {
			err = errors.Join(err, turn.Append(place, c.stopEntry()), c.noteFiles(ctx, place, turn.StepTurn))
		}
		err = errors.Join(err, c.folder.remove(fileJob+place.Worktree()))
	}
	return err
}

func (c *call) stopEntry() turn.Entry {
	return turn.Entry{At: time.Now().UnixNano(), Session: c.folder.key, Step: turn.StepStop, Idle: c.event.Idle,
		Refused: c.refusesOpenEdits()}
}

// deliverLate passes on a result that Stop did not wait for.
func (c *call) deliverLate() error {
	if c.event.Agent != "" || !c.folder.has(fileLate) {
		return nil
	}
	var results []checked
	if ok, err := c.folder.take(fileResults, &results); !ok {
		return err
	}
	err := c.folder.remove(fileLate)
	for _, result := range results {
		own, rest := c.split(result.Open)
		if len(result.Open) == 0 {
			c.tell(latePass.String())
		}
		if len(own) > 0 {
			c.inform("the checks of your last turn have finished. " + c.sendBack(result, own))
			c.tell(i18n.F("the checks of the last turn have finished%s: %s.", c.in(result), check.Brief(own)))
			_, touchErr := c.folder.touch(fileWrote+result.Worktree, result.Root) // so that the next Stop holds the agent to it
			err = errors.Join(err, touchErr)
		}
		err = errors.Join(err, c.tellNews(result, rest, new([]string)))
	}
	return err
}
