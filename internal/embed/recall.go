package embed

import (
	"context"
	"fmt"
	"os"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/store"
)

// Recall searches by words, and by meaning too if the user has set an endpoint.
// A failure of the endpoint is no error: the note tells the user of it, once
// until the endpoint has worked again.
func Recall(ctx context.Context, home store.Home, s *memory.Store, q memory.Query) (hits []memory.Hit, note string, err error) {
	byWords := func(failure error) ([]memory.Hit, string, error) {
		hits, err := s.Recall(q)
		return hits, once(home, failure), err
	}
	cfg, err := config.Load(home, nil)
	if err != nil || cfg.Embeddings.Endpoint == "" {
		return byWords(err)
	}
	e, err := open(home, cfg.Embeddings)
	if err != nil {
		return byWords(err)
	}
	found, err := s.RecallByMeaning(ctx, q, memory.Meaning{Model: e.Model, Turns: e.History, Embed: e.embed})
	switch {
	case err != nil:
		return nil, "", err
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	}
	if note = once(home, found.Failure); found.Failure == nil && found.Waiting > 0 {
		note = fmt.Sprintf("Memories still searched by words alone: %d. Each recall makes more vectors.", found.Waiting)
	}
	return found.Hits, note, nil
}

// once words a failure unless the user has been told of one. Nil ends the outage.
func once(home store.Home, failure error) string {
	told := home.Path("embeddings.failed")
	if failure == nil {
		_ = os.Remove(told) // it is seldom there
		return ""
	}
	if _, err := os.Stat(told); err == nil {
		return ""
	}
	_ = os.WriteFile(told, nil, 0o600) // at worst the user is told again
	return "Recall goes on by words, since search by meaning failed: " + failure.Error()
}
