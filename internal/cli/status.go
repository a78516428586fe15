package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/overview"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/text"
)

func (a *app) status() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show where things stand, and the one next step",
		Args:  cobra.NoArgs,
		RunE: a.inProject(func(cmd *cobra.Command, _ []string, p *project.Project) error {
			s, err := overview.Read(cmd.Context(), p)
			if err != nil {
				return err
			}
			return a.report(s, func() { a.showStatus(s) })
		}),
	}
}

func when(at time.Time) string { return at.Local().Format("Jan 2 15:04") }

func (t *terminal) showStatus(s *overview.Status) {
	state := "work is checked when an agent stops"
	if s.Paused {
		state = "paused"
	} else if !s.Trusted {
		state = "not set up for agents"
	}
	t.say("Project   %s (%s)", s.Root, state)
	if !s.Baseline.IsZero() {
		t.say("Baseline  pinned %s", when(s.Baseline))
	}
	switch {
	case s.Last == nil:
		t.say("Verdict   none yet")
	case s.Stale:
		t.say("Verdict   stale: files have changed since %s, when it was %s", when(s.Last.At), headline(s.Last))
	default:
		t.say("Verdict   %s (%s)", painted{styleOf(s.Last.Verdict), headline(s.Last)}, when(s.Last.At))
	}
	if s.Last != nil {
		open := s.Last.Open()
		for _, f := range open[:min(len(open), mostNamed)] {
			if f.Test == "" {
				t.say("          %s: %s", f.Kind, text.Line(text.Head(f.Message, 1)))
			} else {
				t.say("          %s: %s", f.Kind, f.Title())
			}
		}
	}
	for _, item := range s.Waiting[:min(len(s.Waiting), mostNamed)] {
		t.say("Waiting   %s %s: %s", item.ID, item.Kind, text.Line(item.Title))
	}
	if s.Next.Command == "" {
		t.say("Next      %s", s.Next.What)
	} else {
		t.say("Next      %s: %s", s.Next.What, painted{bold, s.Next.Command})
	}
}
