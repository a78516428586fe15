package statusline

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/turn"
	"github.com/belay/belay/internal/ui/overview"
)

const (
	cacheFile = "statusline"
	// maxCacheAge limits how long the line can miss a change that touches no file, such as a killed drive.
	maxCacheAge = time.Minute
)

// A standing is what the line says, and when that was found out.
type standing struct {
	At                       time.Time
	Task                     string
	Proved, Cases            int
	Verdict                  verdict.Verdict
	Stale                    bool
	Unwatched                bool // there are too many files to look at on every redraw
	Driving                  bool
	Round, Rounds            int
	Queued, Blocked, Waiting int
	Absent, Present          []string // the files that the line is made from, by whether they held data
	Watching                 bool     // an edit of the code would change the line
}

func current(ctx context.Context, place project.Place) (s standing, err error) {
	data, _ := os.ReadFile(place.Path(cacheFile))
	broken := false
	if json.Unmarshal(data, &s) == nil && s.upToDate() {
		broken = s.Watching && turn.LoadWatch(place).Broken(ctx)
		if !broken {
			return s, nil
		}
	}
	// Take the time before reading, so that a change made meanwhile counts as newer.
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
	if data, err := json.Marshal(s); err == nil { // a missing or torn cache only costs another reading
		_ = os.WriteFile(place.Path(cacheFile), data, 0o600)
	}
	return s, nil
}

func (s *standing) upToDate() bool {
	if age := time.Since(s.At); age < 0 || age > maxCacheAge {
		return false
	}
	return !slices.ContainsFunc(s.Absent, holdsData) && !slices.ContainsFunc(s.Present, s.written)
}

// written reports whether a file's content changed after s was read. It uses the modification time, because
// merely opening the database sets its mode, and with that its change time.
func (s *standing) written(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || turn.After(info.ModTime(), s.At)
}

// read fills s in. broken means that the caller has already seen a change to the watched files.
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
