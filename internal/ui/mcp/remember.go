package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/actions"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/memory/memoryhook"
	"github.com/belay/belay/internal/task/taskhook"
)

type rememberInput struct {
	Items []struct {
		Text       string   `json:"text"`
		Keywords   []string `json:"keywords,omitempty"`
		Kind       string   `json:"kind,omitempty" jsonschema:"fact, solution, note or preference"`
		Files      []string `json:"files,omitempty"`
		How        string   `json:"verified_by,omitempty"`
		Supersedes string   `json:"supersedes,omitempty"`
		Expires    string   `json:"expires,omitempty"`
		Global     bool     `json:"global,omitempty"`
	} `json:"items,omitempty"`
	Card     *cardInput        `json:"card,omitempty" jsonschema:"hand-over to the next session"`
	Feedback map[string]string `json:"feedback,omitempty"`
}

type cardInput struct {
	Next   string   `json:"next"`
	Failed []string `json:"failed,omitempty"`
	Keep   []string `json:"keep,omitempty"`
	Topic  string   `json:"topic,omitempty"`
}

// maxBatch keeps a session from filling the memory in one call.
const maxBatch = 50

func addRemember(s *server) {
	add(s, tool{name: "remember", title: "Save for later sessions", anywhere: true,
		description: "Save lasting facts and solutions, each with a few keywords in English and the user's language.",
		fields:      map[string]string{"feedback": "id: helped, unhelpful, confirmed, refuted, ambiguous; done for a card"},
	}, doRemember)
}

func (c *call) mind(ctx context.Context) (actions.Mind, error) {
	return actions.Open(ctx, c.project, memoryhook.RootOutsideGit(c.project.Home, c.caller.Session, c.caller.Cwd))
}

func doRemember(ctx context.Context, c *call, in rememberInput) (string, error) {
	if len(in.Items)+len(in.Feedback) == 0 && in.Card == nil || len(in.Items) > maxBatch {
		return "", fmt.Errorf("give up to %d items, a card or feedback", maxBatch)
	}
	m, err := c.mind(ctx)
	if err != nil {
		return "", err
	}
	var lines []string
	refused, saved := 0, false
	report := func(what, fate string, err error) {
		if err != nil {
			fate, refused = "refused: "+err.Error(), refused+1
		}
		lines = append(lines, what+": "+fate)
	}
	for i, item := range in.Items {
		fate, err := save(m,
			memory.Draft{Text: item.Text, Kind: memory.Kind(item.Kind), Keywords: item.Keywords, Files: item.Files,
				How: item.How, Supersedes: item.Supersedes, Global: item.Global, Author: c.caller.Host}, item.Expires)
		report(fmt.Sprint("item ", i+1), fate.String(), err)
		saved = saved || err == nil
	}
	for _, id := range slices.Sorted(maps.Keys(in.Feedback)) {
		report(id, "noted", giveFeedback(m, id, in.Feedback[id]))
	}
	if in.Card != nil {
		fate, err := c.saveCard(ctx, m, *in.Card)
		report("card", fate, err)
		saved = saved || err == nil
	}
	if saved {
		_ = memoryhook.Saved(c.caller, c.project) // at worst the user is offered a wrap-up that is already done
	}
	said := strings.Join(lines, "\n")
	switch refused {
	case 0:
		return said, nil
	case len(lines):
		return "", errors.New(said)
	}
	return said + "\nNot everything was saved; tell the user what was not.", nil
}

func save(m actions.Mind, d memory.Draft, expires string) (fate memory.Fate, err error) {
	if d.Expires, err = memory.ParseExpiry(expires); err != nil {
		return fate, err
	}
	fate, err = m.Save(d)
	if refusal, ok := errors.AsType[*actions.Refusal](err); ok {
		err = errors.New(refusal.Why) // the answer says "refused" already
	}
	return fate, err
}

// giveFeedback takes a word, which a colon and the evidence may follow.
func giveFeedback(m actions.Mind, id, feedback string) error {
	word, evidence, _ := strings.Cut(feedback, ":")
	return m.Feedback(id, strings.ToLower(strings.TrimSpace(word)), evidence)
}

func (c *call) saveCard(ctx context.Context, m actions.Mind, in cardInput) (fate string, err error) {
	slug, err := taskhook.ActiveFor(c.project, c.session()) // the card retires with it
	if err != nil {
		return "", err
	}
	card, err := m.SaveCard(ctx,
		handover.Card{Session: c.session(), Task: slug, Topic: in.Topic, Next: in.Next, Failed: in.Failed, Keep: in.Keep})
	fate = "stored " + card.ID + " for " + card.Title()
	if flags := card.Flags(); len(flags) > 0 {
		fate += "; save it again, since it is " + strings.Join(flags, ", and ")
	}
	return fate, err
}
