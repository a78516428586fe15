package memory

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/belay/belay/internal/memory/rank"
)

// oldStore has a fact and then many turns, with the terms that Porter's stemmer gave, and lacks the last migration.
func oldStore(t *testing.T, turns int) *Store {
	s, _ := fresh(t)
	rows := []Item{{ID: "fact", Project: "p", Text: "the gateway generates keys"}}
	for i := range turns {
		rows = append(rows, Item{Project: "p", Session: "s", Text: fmt.Sprint("deploy ", i)})
	}
	_, err := s.Import(rows)
	must(t, err)
	stored, err := items(s.db, `1 ORDER BY key`)
	must(t, err)
	must(t, s.write(func(w *writer) error {
		must(t, w.replaceTerms(&stored[0], "gatewai gener kei"))
		for i := range turns {
			must(t, w.replaceTerms(&stored[i+1], fmt.Sprint("deploi ", i)))
		}
		return w.run(`UPDATE migrations SET steps = 4 WHERE feature = 'memory'`)
	}))
	_, err = s.db.Exec(`DROP TABLE memory_restem`)
	must(t, err)
	s, err = Open(s.db)
	must(t, err)
	return s
}

func TestAPromptRebuildsWhatWasKeptBeforeTheTurns(t *testing.T) {
	s := oldStore(t, 3*restemBatch)
	hits, err := s.Suggest("p", "", "other", "which keys does the gateway generate?")
	if must(t, err); len(hits) != 1 || hits[0].ID != "fact" {
		t.Errorf("got %+v", hits)
	}
}

func TestARebuildStopsWhenAskedAndGoesOn(t *testing.T) {
	s := oldStore(t, 3*restemBatch)
	var left []int
	for range 5 {
		must(t, s.restem(func() bool { return true }))
		old, err := items(s.db, `terms LIKE 'deploi %' OR terms LIKE 'gatewai %'`)
		must(t, err)
		left = append(left, len(old)/restemBatch)
	}
	if want := []int{3, 3, 2, 1, 0}; !slices.Equal(left, want) {
		t.Errorf("batches left after each step: %v, want %v", left, want)
	}
}

func TestRecallFindsAllThatWasStoredWithOldStems(t *testing.T) {
	const turns = 3*restemBatch + 7
	s := oldStore(t, turns)
	before, err := s.Revision()
	must(t, err)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			if hits, err := s.Recall(Query{Scope: "p", Text: "deploying", Limit: 1000}); err != nil || len(hits) != turns {
				t.Errorf("found %d of %d turns: %v", len(hits), turns, err)
			}
		})
	}
	wg.Wait()
	ix, err := s.index("p", false)
	must(t, err)
	counts, err := ix.Counts([]string{"deploi", "deploy", "kei", "key"})
	must(t, err)
	if want := []rank.Count{{}, {Docs: turns, Turns: turns}, {}, {Docs: 1}}; !slices.Equal(counts, want) {
		t.Errorf("counts %v, want %v", counts, want)
	}
	if keys, err := ix.Keys("deploi", 10); err != nil || len(keys) > 0 {
		t.Errorf("an old stem still finds %v: %v", keys, err)
	}
	if after, err := s.Revision(); err != nil || after != before {
		t.Errorf("the revision went from %d to %d, so all would be synced again: %v", before, after, err)
	}
}
