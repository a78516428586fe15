package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay/belay/internal/events"
	"github.com/belay/belay/internal/handover"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/session"
	"github.com/belay/belay/internal/task"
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
	Feedback map[string]string `json:"feedback,omitempty" jsonschema:"id: helped, unhelpful, confirmed, refuted, ambiguous; done for a card"`
}

type cardInput struct {
	Next   string   `json:"next"`
	Failed []string `json:"failed,omitempty"`
	Keep   []string `json:"keep,omitempty"`
	Topic  string   `json:"topic,omitempty"`
}

// largestBatch keeps a session from filling the memory in one call.
const largestBatch = 50

func addRemember(s *server) {
	add(s, tool{name: "remember", title: "Save for later sessions", anywhere: true,
		description: "Save lasting facts and solutions, each with a few keywords in English and the user's language.",
	}, doRemember)
}

// A mind is the memory as the caller sees it.
type mind struct {
	*memory.Store
	cards       *handover.Store
	scope, root string
	place       project.Place
}

func (c *call) mind(ctx context.Context) (m mind, err error) {
	if m.root = session.FolderOf(c.project.Home, c.caller.Session, c.caller.Cwd); c.project.Repo != nil {
		m.root = c.project.Repo.Root
	}
	scope, err := c.project.Scope(ctx, m.root)
	if err != nil {
		return m, err
	}
	m.scope = scope.ID
	m.place = c.project.Place
	if m.Store, err = memory.Open(c.project.DB); err != nil {
		return m, err
	}
	m.cards, err = handover.Open(c.project.DB)
	return m, err
}

func doRemember(ctx context.Context, c *call, in rememberInput) (string, error) {
	if len(in.Items)+len(in.Feedback) == 0 && in.Card == nil || len(in.Items) > largestBatch {
		return "", fmt.Errorf("give up to %d items, a card or feedback", largestBatch)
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
		fate, err := m.save(memory.Draft{Text: item.Text, Kind: memory.Kind(strings.ToLower(item.Kind)), Keywords: item.Keywords, Files: item.Files,
			How: item.How, Supersedes: item.Supersedes, Global: item.Global, Author: c.caller.Host}, item.Expires)
		report(fmt.Sprint("item ", i+1), fate.String(), err)
		saved = saved || err == nil
	}
	for _, id := range slices.Sorted(maps.Keys(in.Feedback)) {
		report(id, "noted", m.judge(id, in.Feedback[id]))
	}
	if in.Card != nil {
		fate, err := c.saveCard(ctx, m, *in.Card)
		report("card", fate, err)
		saved = saved || err == nil
	}
	if saved {
		_ = c.caller.Saved(c.project) // at worst the session is offered for a wrap-up that it had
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

func (m mind) save(d memory.Draft, expires string) (fate memory.Fate, err error) {
	if d.Expires, err = memory.ParseExpiry(expires); err != nil {
		return fate, err
	}
	fates, err := m.Remember(m.scope, m.root, d)
	if err != nil {
		return fate, err
	}
	if fates[0].Outcome == memory.Refused {
		return fates[0], errors.New(fates[0].Why)
	}
	m.place.Record(events.Event{Kind: events.Remembered})
	return fates[0], nil
}

// judge takes a word, which a colon and the evidence may follow.
func (m mind) judge(id, feedback string) error {
	word, evidence, _ := strings.Cut(feedback, ":")
	word = strings.ToLower(strings.TrimSpace(word))
	card, ok, err := m.cards.Get(id)
	switch {
	case err != nil:
		return err
	case !ok || card.Project != m.scope:
		_, err = m.Within(m.scope).JudgeBy(id, memory.Judgement(word), evidence)
		return err
	case word != "done":
		return errors.New("a card takes only done; to correct it, save a new one")
	}
	return m.cards.Retire(id)
}

func (c *call) saveCard(ctx context.Context, m mind, in cardInput) (fate string, err error) {
	card := handover.Card{Project: m.scope, Session: c.session(), Topic: in.Topic, Next: in.Next, Failed: in.Failed, Keep: in.Keep}
	if err := card.Stamp(ctx, c.project.Repo); err != nil {
		return "", err
	}
	if c.project.Repo != nil {
		tasks, err := task.Open(c.project)
		if err != nil {
			return "", err
		}
		slug, progress, err := tasks.Current()
		if err != nil {
			return "", err
		}
		if progress.Session == "" || progress.Session == card.Session {
			card.Task = slug
		}
	}
	card, err = m.cards.Save(card)
	fate = "stored " + card.ID + " for " + card.Title()
	if flags := card.Flags(); len(flags) > 0 {
		fate += "; save it again, since it is " + strings.Join(flags, ", and ")
	}
	return fate, err
}
