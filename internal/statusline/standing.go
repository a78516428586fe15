package statusline

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/drive"
	"github.com/belay/belay/internal/overview"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/verdict"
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
	Verdict                  verdict.Verdict
	Stale                    bool
	Unwatched                bool // there are too many files to look at on every redraw
	Driving                  bool
	Round, Rounds            int
	Queued, Blocked, Waiting int
	// Absent and Present are belay's own files. Paths counts the project's,
	// which follow the JSON in the kept file, each after a NUL.
	Absent, Present []string
	Paths           int
}

func current(ctx context.Context, place project.Place) (s standing, err error) {
	data, _ := os.ReadFile(place.Path(keptFile))
	parts := strings.Split(string(data), "\x00")
	if json.Unmarshal([]byte(parts[0]), &s) == nil && s.Paths == len(parts)-1 && s.holds(place.Repo.Root, parts[1:]) {
		return s, nil
	}
	s, paths, err := read(ctx, place)
	if err != nil {
		return s, err
	}
	if data, err := json.Marshal(s); err == nil { // unsaved, it is only read again
		_ = store.WriteFile(place.Path(keptFile), []byte(strings.Join(append([]string{string(data)}, paths...), "\x00")), 0o600)
	}
	return s, nil
}

func (s standing) holds(root string, paths []string) bool {
	if age := time.Since(s.At); age < 0 || age > keptFor {
		return false
	}
	return !slices.ContainsFunc(s.Absent, holdsData) &&
		!slices.ContainsFunc(s.Present, func(path string) bool { return changedSince(path, s.At) }) &&
		!slices.ContainsFunc(paths, func(path string) bool { return changedSince(root+"/"+path, s.At) })
}

// read takes the time first, so that whatever changes while it reads is later than that.
func read(ctx context.Context, place project.Place) (s standing, paths []string, err error) {
	s.At = time.Now()
	for _, path := range []string{
		place.Home.Path("belay.db"), place.Home.Path("belay.db-wal"), place.Home.Path("guard.jsonl"), place.Home.Path("config.toml"),
		filepath.Join(place.Repo.GitDir, "index"), filepath.Join(place.Repo.CommonDir, "info", "exclude"),
	} {
		if holdsData(path) {
			s.Present = append(s.Present, path)
		} else {
			s.Absent = append(s.Absent, path)
		}
	}
	p, err := place.Open()
	if err != nil {
		return s, nil, err
	}
	defer p.Close()
	status, err := overview.Read(ctx, p)
	if err != nil {
		return s, nil, err
	}
	s.Stale, s.Queued, s.Blocked, s.Waiting = status.Stale, len(status.Queue), len(status.Blocked), len(status.Waiting)
	if status.Last != nil {
		s.Verdict = status.Last.Verdict
	}
	run, err := drive.Latest(p)
	if err != nil {
		return s, nil, err
	}
	if run != nil && !run.Ended && (run.Chat != "" && run.Wall == nil || drive.Running(place)) {
		s.Driving, s.Round, s.Rounds = true, run.Rounds, run.Settings.Limits.Rounds
	}
	if status.Active != nil {
		s.Task, s.Cases = status.Active.Title, len(status.Active.Cases)
		for _, c := range status.Active.Cases {
			if c.Proved() {
				s.Proved++
			}
		}
	}
	// Edits to the code matter only while there is something for them to make stale.
	if s.Verdict != "" && !s.Stale || s.Proved > 0 {
		if paths = projectPaths(ctx, place.Repo); paths == nil {
			s.Unwatched, s.Cases = true, 0
		}
	}
	if paths == nil {
		paths = planPaths(place.Repo.Root)
	}
	s.Paths = len(paths)
	return s, paths, nil
}
