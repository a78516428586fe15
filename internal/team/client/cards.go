package client

import (
	"maps"
	"slices"

	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/team/wire"
)

// A card is never edited: a new one replaces it. So each is sent once, and
// deleted on the server when it is gone from a machine that had it.

// held reports whether this machine has had a card.
func (m mark) held() bool { return m.Body != "" || m.Sent != "" }

// pendingCards adds the cards to delete, and then those to send. In that order an
// old card cannot outlast its successor, even if the successor's clock is behind.
func (x *exchange) pendingCards(add func(recordKey, []byte, mark)) error {
	cards, err := x.cards.Portable(x.scope)
	if err != nil {
		return err
	}
	for n, m := range x.marks {
		if n.kind == wire.Card && m.held() && cards[n.id] == nil {
			add(n, nil, mark{Private: true, Deleted: true})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(cards)) {
		if n := (recordKey{wire.Card, id}); x.marks[n].Body == "" {
			add(n, cards[id], mark{Body: hash(cards[id]), Private: true})
		}
	}
	return nil
}

func (x *exchange) takeCard(r wire.Record, base mark) error {
	n := recordKey{r.Type, r.ID}
	if r.Deleted {
		c, ok, err := x.cards.Get(r.ID)
		if err == nil && ok && c.Project == x.scope {
			x.report.Deleted++
			err = x.cards.Retire(r.ID)
		}
		x.set(n, mark{Version: r.Version, Private: true, Deleted: true})
		return err
	}
	c, err := handover.Parse(r.Body)
	if err != nil {
		x.report.note("card %s from the server was left out: %v", r.ID, err)
		return nil
	}
	if !base.held() {
		c.ID, c.Project, c.Later, c.Recovered = r.ID, x.scope, 0, false
		stored, err := x.cards.Receive(c)
		if err != nil {
			return err
		}
		if stored {
			x.report.Received++
			x.report.Cards++
		}
	}
	x.set(n, mark{Version: r.Version, Body: hash([]byte(r.Body)), Private: true})
	return nil
}
