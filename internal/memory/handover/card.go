// Package handover keeps one card for each line of work, so that a new session
// can go on where the last one stopped, and says how far to trust that card.
package handover

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

// A Card is the state of one line of work: a topic of a project, or else a branch.
type Card struct {
	ID      string   `json:"id"`
	Project string   `json:"project"`
	Branch  string   `json:"branch,omitempty"`
	Topic   string   `json:"topic,omitempty"`
	Next    string   `json:"next"`
	Failed  []string `json:"failed,omitempty"`
	Keep    []string `json:"keep,omitempty"`
	// Task is the slug of the task with which the card retires.
	Task    string    `json:"task,omitempty"`
	Head    string    `json:"head,omitempty"`
	Session string    `json:"session,omitempty"`
	At      time.Time `json:"at"`
	Expires time.Time `json:"expires"`
	// Later counts the sessions that began work in the project after the card.
	Later int `json:"later_sessions,omitempty"`
	// Recovered is set on a card that belay built after a crash.
	Recovered bool `json:"recovered,omitempty"`
}

// The limits keep a card within what a session's start can carry.
const (
	maxNext  = 1200 // bytes
	maxNotes = 2000 // bytes, of Failed and Keep together
	maxName  = 250
	lifetime = 30 * day
	day      = 24 * time.Hour
)

// line names the card's line of work within its project.
func (c *Card) line() string {
	switch {
	case c.Recovered:
		return "session:" + c.Session
	case c.Topic != "":
		return "topic:" + strings.ToLower(c.Topic)
	}
	return "branch:" + c.Branch
}

// Title names the line of work for a reader.
func (c *Card) Title() string {
	switch {
	case c.Recovered:
		return i18n.T("an interrupted session")
	case c.Topic != "":
		return c.Topic
	case c.Branch != "":
		return i18n.F("branch %s", c.Branch)
	}
	return i18n.T("this folder")
}

// Stamp records the branch and commit that repo is at. Repo may be nil.
func (c *Card) Stamp(ctx context.Context, repo *git.Repo) (err error) {
	if repo == nil {
		return nil
	}
	if c.Head, err = repo.Head(ctx); err != nil {
		return err
	}
	c.Branch, err = branchOf(ctx, repo)
	return err
}

func branchOf(ctx context.Context, repo *git.Repo) (string, error) {
	branch, err := repo.Ask(ctx, "branch", "--show-current")
	return strings.TrimSpace(branch), err
}

// tidy masks the card, puts each of its parts on one line, and checks the limits.
func (c *Card) tidy() error {
	clean := func(s string) string {
		return strings.Join(strings.Fields(text.Plain(secret.Mask(text.Plain(s)))), " ")
	}
	size := 0
	for _, list := range []*[]string{&c.Failed, &c.Keep} {
		var kept []string
		for _, note := range *list {
			if note = clean(note); note != "" && !slices.Contains(kept, note) {
				kept, size = append(kept, note), size+len(note)
			}
		}
		*list = kept
	}
	c.Next, c.Topic, c.Branch = clean(c.Next), clean(c.Topic), text.Line(c.Branch)
	switch {
	case c.Next == "":
		return i18n.Errorf("a card needs next: one concrete action")
	case len(c.Next) > maxNext:
		return i18n.Errorf("a card's next is over %d bytes: name one action, and save the rest as memories", maxNext)
	case size > maxNotes:
		return i18n.Errorf("a card's failed and keep are over %d bytes together: give shorter lists", maxNotes)
	case max(len(c.Topic), len(c.Branch), len(c.ID)) > maxName:
		return i18n.Errorf("a card's topic, branch and id may each have %d bytes", maxName)
	}
	return nil
}

// Vague reports whether the next action gives a new session nothing to start
// from: no file, name or number, and hardly a word beyond "go on".
func (c *Card) Vague() bool {
	filler := strings.Fields("a an the and it this that to of on with from where we i left off up as before continue " +
		"keep going go carry resume finish " +
		"complete proceed work working task tasks rest remaining next step steps things stuff do fix more todo tbd " +
		"implementation implementing " +
		"계속 계속하기 이어서 진행 진행하기 작업 작업을 나머지 남은 다음 단계 마무리 마무리하기 하기 하던 구현")
	telling := 0
	for word := range strings.FieldsSeq(strings.ToLower(c.Next)) {
		word = strings.Trim(word, ".,;:!?")
		// A long word is a phrase in a script without spaces.
		if strings.ContainsAny(word, "./_`(#0123456789") || len(word) > 24 {
			return false
		}
		if word != "" && !slices.Contains(filler, word) {
			telling++
		}
	}
	return telling < 2
}

// String is the card's content, a part on each line.
func (c *Card) String() string {
	parts := []string{i18n.F("Next: %s", c.Next)}
	for _, note := range c.Failed {
		parts = append(parts, i18n.F("Already failed: %s", note))
	}
	for _, note := range c.Keep {
		parts = append(parts, i18n.F("Keep: %s", note))
	}
	return strings.Join(parts, "\n")
}
