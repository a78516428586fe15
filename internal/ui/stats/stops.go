package stats

import "github.com/belay/belay/internal/project/usagelog"

// In seconds: how long a stopped call can be lifted, and how soon after a stop
// a pause is taken as the answer to it.
const (
	liftWindow  = 60 * 60
	pauseWindow = 10 * 60
)

// stops follows each stop to its outcome, and counts it if it came at or after since.
type stops struct {
	*FalseStops
	since, swept int64
	calls        map[subject]int64 // when each was first stopped
	work         map[subject]sentBack
}

// A sentBack is all the rounds that an agent is sent back in a row.
type sentBack struct{ first, last int64 }

func (s *stops) count(outcome *int, stoppedAt int64) {
	if stoppedAt >= s.since {
		*outcome++
	}
}

// follow reports whether e is a stop of the guard's that was not open already.
func (s *stops) follow(e usagelog.Event) (newStop bool) {
	key := subject{e.Project, e.ID}
	switch e.Kind {
	case usagelog.Guarded:
		s.sweep(e.At)
		at, open := s.calls[key]
		if open && e.At-at <= liftWindow {
			return false
		} else if open {
			s.count(&s.Stood, at)
		}
		s.calls[key] = e.At
		return true
	case usagelog.Lifted:
		if at, open := s.calls[key]; open {
			s.count(&s.Lifted, at)
			delete(s.calls, key)
		}
	case usagelog.SentBack:
		back, open := s.work[key]
		back.last = e.At
		if !open {
			back.first = e.At
		}
		s.work[key] = back
	case usagelog.Accepted:
		s.settle(key, &s.Accepted)
	case usagelog.TaskLeft:
		s.settle(key, &s.Undecided)
	case usagelog.Checked:
		if e.Check != nil && e.Check.Clear && e.Check.Edited {
			s.settle(key, &s.Fixed)
		} else if e.Check != nil && e.Check.Clear { // the failure went away by itself
			s.settle(key, &s.Undecided)
		}
	case usagelog.Paused:
		s.pause(e)
	default:
	}
	return false
}

func (s *stops) settle(worktree subject, outcome *int) {
	if back, open := s.work[worktree]; open {
		s.count(outcome, back.first)
		delete(s.work, worktree)
	}
}

func (s *stops) pause(e usagelog.Event) {
	for key, at := range s.calls {
		if key.project == e.Project && e.At-at <= pauseWindow {
			s.count(&s.Paused, at)
			delete(s.calls, key)
		}
	}
	for key, back := range s.work {
		if key.project == e.Project && e.At-back.last <= pauseWindow {
			s.settle(key, &s.Paused)
		}
	}
}

// sweep closes old stops, so that the map stays small. It waits two windows, since
// a call that was repeated late in the first can still be lifted in the second.
func (s *stops) sweep(now int64) {
	if now-s.swept < liftWindow {
		return
	}
	s.swept = now
	for key, at := range s.calls {
		if now-at > 2*liftWindow {
			s.count(&s.Stood, at)
			delete(s.calls, key)
		}
	}
}

func (s *stops) finish(now int64) {
	for _, at := range s.calls {
		if now-at > liftWindow {
			s.count(&s.Stood, at)
		} else {
			s.count(&s.Undecided, at)
		}
	}
	for key := range s.work {
		s.settle(key, &s.Undecided)
	}
	doubted := s.Lifted + s.Accepted + s.Paused
	s.Sample = doubted + s.Fixed + s.Stood
	s.Rate = ratio(doubted, s.Sample)
}
