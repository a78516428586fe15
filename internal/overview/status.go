package overview

import (
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/approval"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/text"
	"github.com/belay/belay/internal/verdict"
)

// A Status is where one worktree stands.
type Status struct {
	Version  int       `json:"version"`
	Root     string    `json:"root"`
	Trusted  bool      `json:"trusted"`
	Paused   bool      `json:"paused"`
	Baseline time.Time `json:"baseline,omitzero"`
	Running  bool      `json:"running"`
	// Last is the latest check, with its open findings. Stale means that the
	// files have changed since, so that it proves nothing about them.
	Last    *verdict.Result `json:"last_check,omitempty"`
	Stale   bool            `json:"stale"`
	Waiting []approval.Item `json:"waiting"`
	Next    Step            `json:"next"`
}

// A Step is what to do next, and the command that starts it.
type Step struct {
	What    string `json:"what"`
	Command string `json:"command,omitempty"`
}

// Read gathers the status. It runs no check.
func Read(ctx context.Context, p *project.Project) (*Status, error) {
	s := &Status{Version: 1, Root: p.Repo.Root, Trusted: p.Is(project.Trusted), Paused: p.Is(project.Paused), Waiting: []approval.Item{}}
	checker, err := verdict.Open(p)
	if err != nil {
		return nil, err
	}
	if s.Baseline, err = checker.Baseline(); err != nil {
		return nil, err
	}
	if s.Last, err = checker.Last(); err != nil {
		return nil, err
	}
	if s.Last != nil {
		if s.Stale, err = checker.Changed(ctx, s.Last); err != nil {
			return nil, err
		}
	}
	s.Running = checker.Running()
	items, err := Inbox(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, item := range slices.DeleteFunc(items, func(item approval.Item) bool { return item.Deliberate }) {
		item.Detail = ""
		s.Waiting = append(s.Waiting, item)
	}
	s.Next = s.next()
	return s, nil
}

func (s *Status) next() Step {
	switch {
	case s.Paused:
		return Step{"switch belay on again", "belay resume"}
	case s.Running:
		return Step{"wait for the check that is running", "belay status"}
	case s.Last != nil && !s.Stale && s.Last.Verdict == verdict.Fail:
		return Step{"mend " + s.Last.Findings[0].Name() + ", then check again", "belay check"}
	case len(s.Waiting) > 0:
		return Step{"look at " + text.Count(len(s.Waiting), "item") + " waiting for you", "belay approve"}
	case !s.Trusted:
		return Step{"have your agents' work checked when they stop", "belay init"}
	case s.Last == nil || s.Stale:
		return Step{"check the working tree", "belay check"}
	case s.Last.Verdict == verdict.Unknown:
		return Step{"close the gap in the evidence, then check again", "belay check"}
	}
	return Step{What: "nothing is open; go on with your agent"}
}
