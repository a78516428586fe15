package web

import (
	"context"
	"sync"

	"github.com/belay/belay/internal/approval"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/mind"
)

type found struct {
	Hits []memory.Hit
	Note string
}

// searches keeps recent answers while the memory stays as it is. An open page is
// drawn every few seconds, and a search by meaning is a request that may be paid for.
type searches struct {
	mu   sync.Mutex
	kept map[string]found
}

func (s *searches) find(ctx context.Context, m mind.Mind, query string) (f found, err error) {
	const mostKept, mostHits = 16, 50
	counts, err := m.Stats(m.Scope)
	if err != nil {
		return f, err
	}
	newest, err := m.List(memory.Filter{Scope: m.Scope, Limit: most})
	if err != nil {
		return f, err
	}
	state := []string{m.Scope, m.Root, query, counts.String()}
	for _, item := range newest {
		state = append(state, item.ID, item.Text)
	}
	key := approval.Hash(state...)

	s.mu.Lock()
	defer s.mu.Unlock()
	if f, ok := s.kept[key]; ok {
		return f, nil
	}
	if f.Hits, f.Note, err = m.Search(ctx, "", memory.Query{Text: query, Limit: mostHits}); err != nil {
		return f, err
	}
	if s.kept == nil || len(s.kept) >= mostKept {
		s.kept = map[string]found{}
	}
	s.kept[key] = f
	return f, nil
}
