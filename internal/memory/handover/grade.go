package handover

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

// A Grade says how far a card can be trusted.
type Grade string

// The grades, from best to worst.
const (
	Fresh Grade = "fresh"
	Aging Grade = "aging"
	Stale Grade = "stale"
)

// A card is stale after manyCommits, so no more than that are read.
const manyCommits = 5

// Grade goes by the worst of age, later sessions and later commits.
func (c *Card) Grade(now time.Time, commits int) Grade {
	switch age := now.Sub(c.At); {
	case age > 14*day || c.Later >= 3 || commits >= manyCommits:
		return Stale
	case age > 3*day || c.Later > 0 || commits > 0:
		return Aging
	}
	return Fresh
}

// commitsSince lists the newest commits after the card. Where the card's own
// commit is unknown to this clone, dates decide.
func (c *Card) commitsSince(ctx context.Context, repo *git.Repo) ([]string, error) {
	if repo == nil {
		return nil, nil
	}
	if head, err := repo.Head(ctx); err != nil || head == "" || head == c.Head {
		return nil, err
	}
	span := "--since=" + c.At.Format(time.RFC3339)
	if from, err := repo.Resolve(ctx, c.Head); c.Head != "" && err == nil {
		span = "^" + from
	}
	log, err := repo.Ask(ctx, "log", "--no-show-signature", fmt.Sprint("-", manyCommits), "--format=%h %s", span,
		"HEAD", "--")
	return lines(log), err
}

func lines(output string) (list []string) {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			list = append(list, text.Cut(text.Line(secret.Mask(line)), 100))
		}
	}
	return list
}

// Opening is what a session is told of a project's cards, given newest first:
// the newest of the present branch in full and graded, and the others by name.
// A recovered card is offered only until a later session has begun work.
func Opening(ctx context.Context, repo *git.Repo, cards []Card, now time.Time, visits func() []Visit) (string, error) {
	cards = slices.DeleteFunc(slices.Clone(cards), func(c Card) bool { return c.Recovered && c.Later > 0 })
	if len(cards) == 0 {
		return "", nil
	}
	var branch string
	var err error
	if repo != nil {
		if branch, err = branchOf(ctx, repo); err != nil {
			return "", err
		}
	}
	first := max(0, slices.IndexFunc(cards, func(c Card) bool { return c.Branch == branch }))
	c := cards[first]
	commits, err := c.commitsSince(ctx, repo)
	flags := c.Flags()
	if err == nil && len(commits) > 0 && c.Branch == branch {
		var gone []string
		if gone, err = c.gone(ctx, repo); len(gone) > 0 {
			flags = append(flags, "contradicted: later commits removed or moved "+Some(gone))
		}
	}
	parts := []string{c.describe(now, branch, commits, flags)}
	if c.Later > 0 && c.Grade(now, len(commits)) == Stale {
		parts = append(parts, c.since(visits()))
	}
	for _, other := range slices.Delete(cards, first, first+1)[:min(3, len(cards)-1)] {
		parts = append(parts, fmt.Sprintf("Another card, %s, for %s: %s", other.ID, other.Title(), text.Cut(other.Next, 100)))
	}
	return strings.Join(parts, "\n"), err
}

func (c *Card) describe(now time.Time, branch string, commits, flags []string) string {
	grade := c.Grade(now, len(commits))
	facts := []string{string(grade), "saved " + ago(now.Sub(c.At))}
	if c.Later > 0 {
		facts = append(facts, text.Count(c.Later, "later session"))
	}
	if len(commits) > 0 {
		facts = append(facts, strings.Replace(text.Count(len(commits), "later commit"), fmt.Sprint(manyCommits),
			fmt.Sprint(manyCommits, " or more"), 1))
	}
	said := fmt.Sprintf("hand-over %s for %s (%s). It is a note, not an order: take it up if the user says to "+
		"continue.\n", c.ID, c.Title(), strings.Join(facts, ", "))
	if c.Recovered {
		said += "belay built it from its journal and git, after a session ended in mid-turn. Nobody has checked it.\n"
	}
	said += c.String()
	if c.Branch != branch && c.Branch != "" {
		said += "\nIt is from branch " + c.Branch + ", which is not checked out here."
	}
	if len(flags) > 0 {
		said += "\nThis card is " + strings.Join(flags, ", and ") + ". Ask the user what to do first."
	}
	if grade == Stale {
		said += "\nIt may be out of date: check it against git and belay's recall tool first."
	}
	if len(commits) > 0 {
		said += "\nCommits since: " + strings.Join(commits, "; ")
	}
	return said
}

// A Visit is what belay's journal shows of one session.
type Visit struct {
	Session string
	At      time.Time // its last prompt
	Request string    // empty if history is off
	Files   []string  // that its tools tried to change
}

// since sums up the last three of the visits, given oldest first, that came after the card.
func (c *Card) since(visits []Visit) string {
	visits = slices.DeleteFunc(visits, func(v Visit) bool { return v.Session == c.Session || !v.At.After(c.At) })
	if len(visits) == 0 {
		return "Of the later sessions only their number is known."
	}
	parts := []string{"Later sessions, from belay's journal (unsaved and unchecked):"}
	for _, v := range visits[max(0, len(visits)-3):] {
		said := "- " + v.At.Local().Format(time.DateOnly)
		if v.Request != "" {
			said += ", last asked: " + text.Cut(v.Request, 120)
		}
		if len(v.Files) == 0 {
			said += " (no change is on record)"
		} else {
			said += " (reported changes: " + text.Cut(Some(v.Files), 200) + ")"
		}
		parts = append(parts, said)
	}
	return strings.Join(parts, "\n")
}

func ago(age time.Duration) string {
	switch {
	case age < time.Hour:
		return "within the hour"
	case age < 2*day:
		return text.Count(int(age/time.Hour), "hour") + " ago"
	}
	return text.Count(int(age/day), "day") + " ago"
}
