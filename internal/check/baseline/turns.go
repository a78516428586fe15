package baseline

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/basecopy"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/turn"
)

// An Opening says what the start of a turn may assume.
type Opening uint8

const (
	// BeforeCall is the usual opening: the session has not written yet.
	BeforeCall Opening = iota
	// InDrive leaves the baseline where the drive has set it.
	InDrive
	// Late is for a call that has run already, so that all since the last turn may be its work.
	Late
)

// BeginSession moves the baseline to the working tree, as soon as that forgives nothing.
func (k *Keeper) BeginSession(ctx context.Context) error {
	return k.Turns.Locked(ctx, func() error {
		_, err := k.look(ctx, true, true)
		return err
	})
}

// BeforeStopCheck takes in what the person has changed, if there is no turn left for the check to judge.
func (k *Keeper) BeforeStopCheck(ctx context.Context) error {
	return k.Turns.Locked(ctx, func() error {
		pending, err := k.Turns.Pending()
		if err == nil && len(pending) == 0 {
			_, err = k.look(ctx, false, true)
		}
		return err
	})
}

// OpenTurn opens a turn of a session, unless it has one open.
func (k *Keeper) OpenTurn(ctx context.Context, session string, how Opening) error {
	return k.Turns.Locked(ctx, func() error {
		pending, err := k.Turns.Pending()
		if err == nil && openTurnOf(pending, session) == nil {
			_, err = k.open(ctx, session, how)
		}
		if err != nil {
			return err
		}
		return k.Turns.Mark(session)
	})
}

func (k *Keeper) open(ctx context.Context, session string, how Opening) (t turn.Turn, err error) {
	if how == Late {
		return k.openLate(ctx, session)
	}
	previous, err := k.Turns.LastOf(session)
	if err != nil {
		return t, err
	}
	if t, err = k.look(ctx, previous.ID == 0, how != InDrive); err != nil {
		return t, err
	}
	t.Session = session
	return k.Turns.Add(t)
}

// look takes the snapshot that a turn would begin with. The baseline is due to move there if the
// session is new or the person has changed something, and moves once no turn is open or uncleared.
// The caller holds the lock, so no turn opens between the test and the move.
func (k *Keeper) look(ctx context.Context, newSession, mayMove bool) (t turn.Turn, err error) {
	t.Began = time.Now()
	if t.Start, err = k.Turns.Now(ctx); err != nil {
		return t, err
	}
	idle, err := k.closeAbandoned(ctx, t.Start, t.Began)
	if err != nil {
		return t, err
	}
	var person gap
	if idle {
		if person, err = k.takeInGap(ctx, t.Start, t.Began, mayMove); err != nil {
			return t, err
		}
	}
	pending, err := k.Turns.Pending()
	t.Fresh = len(pending) == 0
	if err != nil || !mayMove {
		return t, err
	}
	moved := false
	err = k.update(func(s *State) {
		s.Due = s.Due || newSession || person.movedHead || len(person.edited) > 0
		moved = s.Due && t.Fresh
		if moved {
			s.move(t.Start, t.Began)
		}
	})
	if err != nil {
		return t, err
	} else if !moved {
		return t, k.keepGiven(ctx, t.Start, person.edited)
	}
	ignored, _ := basecopy.Digests(ctx, k.project.Repo, k.Turns.Trees) // without them, a file's time decides
	return t, k.update(func(s *State) { s.Ignored = ignored })
}

// closeAbandoned closes the turns that nobody else will, and reports whether no turn is left open.
func (k *Keeper) closeAbandoned(ctx context.Context, now git.Pin, at time.Time) (idle bool, err error) {
	pending, err := k.Turns.Pending()
	idle = true
	for _, t := range list.Filter(pending, turn.Turn.IsOpen) {
		if k.Turns.Abandoned(t) {
			err = errors.Join(err, k.close(ctx, t, now, at), k.Turns.Unmark(t.Session))
		} else {
			idle = false
		}
	}
	return idle, err
}

// openLate opens a turn at the last moment that is known to be free of its work.
func (k *Keeper) openLate(ctx context.Context, session string) (turn.Turn, error) {
	last, err := k.Turns.Last()
	if err != nil {
		return last, err
	}
	s, err := k.State()
	if err != nil {
		return last, err
	}
	t := turn.Turn{Session: session, Start: last.End, Began: last.Ended}
	switch {
	case s.Baseline == nil:
		t.Began = time.Now()
		if t.Start, err = k.PinOf(ctx, "HEAD"); err == nil {
			err = k.update(func(s *State) { s.move(t.Start, t.Began) })
		}
	case s.PinnedAt.After(last.Ended):
		t.Start, t.Began = *s.Baseline, s.PinnedAt
	}
	if err != nil {
		return t, err
	}
	return k.Turns.Add(t)
}

// CloseTurn ends a session's turn. While a job of the session may run, the next turn opens at once.
func (k *Keeper) CloseTurn(ctx context.Context, session string, jobMayRun bool) error {
	return k.Turns.Locked(ctx, func() error {
		pending, err := k.Turns.Pending()
		if err != nil {
			return err
		}
		t := openTurnOf(pending, session)
		if t == nil { // its opening failed, or was killed
			late, err := k.openLate(ctx, session)
			if err != nil {
				return err
			}
			t = &late
		}
		at := time.Now()
		now, err := k.Turns.Now(ctx)
		if err != nil {
			return err
		}
		if !jobMayRun {
			if err := k.close(ctx, *t, now, at); err != nil {
				return err
			}
			return k.Turns.Unmark(session)
		}
		// The next turn comes first, so that a kill leaves no moment without an open one.
		if _, err := k.Turns.Add(turn.Turn{Session: session, Start: now, Began: at}); err != nil {
			return err
		}
		return errors.Join(k.close(ctx, *t, now, at), k.Turns.Mark(session))
	})
}

// close needs no check for a turn that began after cleared work, was alone, and left the files as it found them.
func (k *Keeper) close(ctx context.Context, t turn.Turn, now git.Pin, at time.Time) error {
	during, err := k.Turns.Since(t.Began)
	if err != nil {
		return err
	}
	cleared := t.Fresh && len(during) == 1 && t.Start.Tree == now.Tree
	commits, err := k.project.Repo.CommitsBetween(ctx, t.Start, now)
	if err == nil && cleared { // the commits in HEAD only hold work that was cleared before
		commits, err = k.project.Repo.OutsideHead(ctx, commits)
	}
	if err == nil && len(commits) > 0 {
		err = k.update(func(s *State) { s.addCommits(commits) })
	}
	if err == nil && t.Start.Stash != now.Stash {
		err = k.noteStashes(ctx, t)
	}
	if err != nil {
		return err
	}
	return k.Turns.Close(t, now, at, cleared)
}

// noteStashes keeps what a turn has stashed, since no check sees it there.
func (k *Keeper) noteStashes(ctx context.Context, t turn.Turn) error {
	s, err := k.State()
	if err != nil || s.Baseline == nil {
		return err
	}
	stashes, err := k.Turns.Trees.Stashed(ctx, s.Stashes, t.Start, s.Baseline.Tree)
	if err != nil {
		return err
	}
	return k.update(func(s *State) { s.Stashes = stashes })
}

func openTurnOf(turns []turn.Turn, session string) *turn.Turn {
	if i := slices.IndexFunc(turns, func(t turn.Turn) bool { return t.IsOpen() && t.Session == session }); i >= 0 {
		return &turns[i]
	}
	return nil
}

// CatchUp moves the baseline to the newest tree that holds no unchecked work, and returns it.
// A task starts there, often in the middle of a turn.
func (k *Keeper) CatchUp(ctx context.Context) (pin *git.Pin, err error) {
	err = k.Turns.Locked(ctx, func() error {
		now, err := k.look(ctx, true, true)
		if err != nil {
			return err
		}
		pending, err := k.Turns.Pending()
		if err != nil {
			return err
		}
		return k.update(func(s *State) {
			alone := len(pending) == 1 && pending[0].IsOpen() && pending[0].Fresh
			switch {
			case s.Baseline == nil, s.Standing != nil && s.Standing.Clean() && s.Standing.Tree == now.Start.Tree:
				s.move(now.Start, now.Began)
			case alone && pending[0].Began.After(s.PinnedAt):
				s.move(pending[0].Start, pending[0].Began)
			}
			pin = s.Baseline
		})
	})
	return pin, err
}
