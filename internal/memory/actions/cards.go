package actions

import (
	"context"
	"errors"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
)

// Card finds a card of this project, or with anywhere of any.
func (m Mind) Card(id string, anywhere bool) (handover.Card, bool, error) {
	card, ok, err := m.Cards.Get(id)
	return card, ok && (anywhere || card.Project == m.Scope), err
}

// SaveCard keeps a session's card, with the branch and commit that it is at.
func (m Mind) SaveCard(ctx context.Context, card handover.Card) (handover.Card, error) {
	card.Project = m.Scope
	if err := card.Stamp(ctx, m.Place.Repo); err != nil {
		return card, err
	}
	card, err := m.Cards.Save(card)
	if err != nil {
		return card, err
	}
	return card, m.Flush()
}

// Feedback records what an agent says of one of this project's ids: a judgement of
// a memory, or "done", which retires a card.
func (m Mind) Feedback(id, word, evidence string) error {
	_, ok, err := m.Card(id, false)
	switch {
	case err != nil:
		return err
	case !ok:
		_, err = m.Within(m.Scope).Judge(id, memory.Judgement(word), evidence)
		return err
	case word != "done":
		return errors.New("a card takes only done; to correct it, save a new one")
	}
	return errors.Join(m.Cards.Retire(id), m.Flush())
}
