package task

import (
	"encoding/json"
	"os"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// Specs is what is known of the documents that tasks were made from.
type Specs struct {
	// Globs are relative to the worktree's root.
	Globs []string `json:"globs"`
	// Taken has each document's hash at the latest `task add --from`, and Told at its latest mention.
	Taken   map[string]string `json:"taken"`
	Told    map[string]string `json:"told"`
	Scanned time.Time         `json:"scanned"`
}

const specsFile = "specs.json"

// SpecHash identifies a document's text, however it was saved.
func SpecHash(content []byte) string { return approval.ID(approval.Hash(text.Decode(content))) }

// Specs returns what was saved. A damaged file counts as empty, and the next `task add --from` writes it anew.
func (s *Store) Specs() *Specs {
	var specs Specs
	data, _ := os.ReadFile(s.project.Path(specsFile)) // there may be none
	if json.Unmarshal(data, &specs) != nil || specs.Taken == nil || specs.Told == nil {
		return &Specs{Taken: map[string]string{}, Told: map[string]string{}}
	}
	return &specs
}

// SaveSpecs stores specs. The caller holds Lock.
func (s *Store) SaveSpecs(specs *Specs) error {
	data, err := json.Marshal(specs)
	if err != nil {
		return err
	}
	return store.WriteFile(s.project.Path(specsFile), data, 0o600)
}
