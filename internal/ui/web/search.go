package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/actions"
)

type found struct {
	Hits []memory.Hit
	Note string
}

// searches keeps recent answers while the memory stays as it is. An open page is
// drawn every few seconds, and a search by meaning is a request that may be paid for.
type searches struct {
	mu       sync.Mutex
	revision int64
	kept     map[search]found
}

type search struct{ scope, root, query string }

func (s *searches) find(ctx context.Context, m actions.Mind, query string) (f found, err error) {
	const maxKept, maxHits = 16, 50
	s.mu.Lock()
	defer s.mu.Unlock()
	revision, err := m.Revision()
	if err != nil {
		return f, err
	}
	if revision != s.revision {
		s.revision, s.kept = revision, nil
	}
	key := search{m.Scope, m.Root, query}
	// A memory expires without a change to the store.
	if f, ok := s.kept[key]; ok && !slices.ContainsFunc(f.Hits, func(h memory.Hit) bool { return h.Expired(time.Now()) }) {
		return f, nil
	}
	if f.Hits, f.Note, err = m.Search(ctx, "", memory.Query{Text: query, Limit: maxHits}); err != nil {
		return f, err
	}
	if s.kept == nil || len(s.kept) >= maxKept {
		s.kept = map[search]found{}
	}
	s.kept[key] = f
	return f, nil
}
