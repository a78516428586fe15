package statusline

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/turn"
	"github.com/belay/belay/internal/ui/overview"
)

const (
	keptFile = "statusline"
	// keptFor covers what ends with no file changing: a killed drive, a stop that expires.
	keptFor = time.Minute
)

// A standing is what the line says, and when that was found out.
type standing struct {
	At                       time.Time
	Task                     string
	Proved, Cases            int
	Verdict                  check.Verdict
	Stale                    bool
	Unwatched                bool // there are too many files to look at on every redraw
	Driving                  bool
	Round, Rounds            int
	Queued, Blocked, Waiting int
	// Absent and Present are the sources. Watching means that an edit of the code would change the line.
	Absent, Present []string
	Watching        bool
}

func current(ctx context.Context, place project.Place) (s standing, err error) {
	data, _ := os.ReadFile(place.Path(keptFile))
	broken := false
	if json.Unmarshal(data, &s) == nil && s.holds() {
		if broken = s.Watching && turn.LoadWatch(place).Broken(ctx); !broken {
			return s, nil
		}
	}
	// The time comes first, so that whatever changes during the reading is later.
	s = standing{At: time.Now()}
	for _, path := range sources(place) {
		if holdsData(path) {
			s.Present = append(s.Present, path)
		} else {
			s.Absent = append(s.Absent, path)
		}
	}
	if err := lifecycle.With(place, func(d *lifecycle.Desk) error { return s.read(ctx, d, broken) }); err != nil {
		return s, err
	}
	if data, err := json.Marshal(s); err == nil { // unsaved or torn, it is only read again
		_ = os.WriteFile(place.Path(keptFile), data, 0o600)
	}
	return s, nil
}

func (s *standing) holds() bool {
	if age := time.Since(s.At); age < 0 || age > keptFor {
		return false
	}
	return !slices.ContainsFunc(s.Absent, holdsData) && !slices.ContainsFunc(s.Present, s.written)
}

// written goes by content, since opening the database sets its mode anew.
func (s *standing) written(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || turn.After(info.ModTime(), s.At)
}

// read fills s in. broken is set if the watch is known to be.
func (s *standing) read(ctx context.Context, d *lifecycle.Desk, broken bool) error {
	watch, err := d.Watch(ctx)
	if err != nil {
		return err
	}
	broken = broken || watch.Broken(ctx)
	status, err := overview.Glance(ctx, d, func(tree git.Tree) bool {
		holds := watch.Holds[tree] && !broken
		s.Watching = s.Watching || holds
		return !holds
	})
	if err != nil {
		return err
	}
	s.Stale, s.Queued, s.Blocked, s.Waiting = status.Stale, len(status.Queue), len(status.Blocked), len(status.Waiting)
	if status.Last != nil {
		s.Verdict = status.Last.Verdict
	}
	if status.Drive != nil && status.Drive.Running {
		s.Driving, s.Round, s.Rounds = true, status.Drive.Round, status.Drive.Rounds
	}
	if status.Active != nil {
		s.Task, s.Cases = status.Active.Title, len(status.Active.Cases)
		for _, c := range status.Active.Cases {
			if c.Proved() {
				s.Proved++
			}
		}
	}
	if s.Watching && watch.Blind {
		s.Unwatched, s.Cases = true, 0
	}
	return nil
}
