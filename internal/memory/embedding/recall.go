package embedding

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
)

// Model returns the model that home's settings name, or nil. It is safe for concurrent use.
func Model(home store.Home) (*memory.Meaning, error) {
	cfg, err := config.Load(home, nil)
	if err != nil || cfg.Embeddings.Endpoint == "" {
		return nil, err
	}
	e, err := open(home, cfg.Embeddings)
	if err != nil {
		return nil, err
	}
	return &memory.Meaning{Model: e.Model, Turns: e.History, Embed: e.embed}, nil
}

// Steady wraps m for one search, so that it fails if a vector's length differs from the first's.
func Steady(m memory.Meaning) memory.Meaning {
	embed, dimensions := m.Embed, 0
	m.Embed = func(ctx context.Context, texts []string) ([][]float32, error) {
		vectors, err := embed(ctx, texts)
		if err != nil {
			return nil, err
		}
		dimensions = cmp.Or(dimensions, len(vectors[0]))
		if dimensions != len(vectors[0]) {
			return nil, errNotAPI
		}
		return vectors, nil
	}
	return m
}

// Recall searches by words, and by meaning too if the user has set an endpoint.
// A failure of the endpoint is no error: the note tells of it once in an agent's
// session, and with no session once until the endpoint has worked again.
func Recall(
	ctx context.Context, home store.Home, session string, s *memory.Store, q memory.Query,
) (hits []memory.Hit, note string, err error) {
	m, failure := Model(home)
	if m == nil {
		hits, err := s.Recall(q)
		return hits, noteOnce(home, session, failure), err
	}
	found, err := s.RecallByMeaning(ctx, q, Steady(*m))
	switch {
	case err != nil:
		return nil, "", err
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	}
	note = noteOnce(home, session, found.Failure)
	if found.Failure == nil && found.Waiting > 0 {
		note = i18n.F("Memories still searched by words alone: %d. Each recall makes more vectors.", found.Waiting)
	}
	return found.Hits, note, nil
}

// noteOnce describes a failure, unless the user has already been told of one. A nil failure
// means that the endpoint works again, so the next one is told.
func noteOnce(home store.Home, session string, failure error) string {
	told := home.Path("embeddings.failed")
	if failure == nil {
		_ = os.Remove(told) // it is seldom there
		return ""
	}
	if session != "" {
		dir, _ := home.Dir("sessions", project.Key(session)) // at worst the user is told again
		told = filepath.Join(cmp.Or(dir, home.Path()), "embeddings.failed")
	}
	if _, err := os.Stat(told); err == nil {
		return ""
	}
	_ = os.WriteFile(told, nil, 0o600)
	return i18n.F("Recall goes on by words, since search by meaning failed: %v", failure)
}
