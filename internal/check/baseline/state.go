// Package baseline keeps the tree that a worktree is compared with, and what earlier checks left open.
//
// It has one rule: the baseline moves only over checked work. turns.go moves it as
// turns open, record.go as checks clear them, and accept.go on a person's word.
package baseline

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/runs"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/turn"
)

// State is what belay remembers of a worktree between checks.
type State struct {
	Baseline *git.Pin
	PinnedAt time.Time
	// Ignored has the digests of the baseline's ignored files, where those were seen.
	Ignored map[string]string `json:",omitempty"`
	// Due is set while the baseline is to move, and waits for agents' work to be cleared.
	Due bool `json:",omitempty"`
	// SlowUnchecked is set once work has been cleared without the slow checks. Until those
	// pass, they are compared with SlowBaseline, which is where the baseline was then.
	SlowUnchecked bool     `json:",omitempty"`
	SlowBaseline  *git.Pin `json:",omitempty"`
	// Given is the working tree as the person last left it, if the baseline could not move there.
	// Until it does, what passes in that tree must go on passing, and its tests among GivenFiles are guarded.
	Given      *git.Pin `json:",omitempty"`
	GivenFiles []string `json:",omitempty"`
	// Commits are those of agents that no check has passed, since HEAD has not had them then.
	Commits []string `json:",omitempty"`
	// MadeUnder has the baseline under which each of those was made.
	MadeUnder map[string]git.Pin `json:",omitempty"`
	// Stashes are those that agents made, with the files in which they differ from the baseline of the time.
	Stashes []git.Stash `json:",omitempty"`

	// Last is the latest check, with its open findings only.
	Last *verdict.Result
	// Standing is the latest check against the baseline, by the configured commands. It saw
	// git at StandingPin, the files as StandingStart has them, and the turns up to the Order StandingTurn.
	Standing      *verdict.Result
	StandingPin   *git.Pin
	StandingTurn  int64    `json:",omitempty"`
	StandingStart git.Tree `json:",omitempty"`
	Promises      []compare.Promise

	// Owners says who caused each open finding, as worked out up to SeenTree.
	Owners   map[string]string
	SeenTree git.Tree
	SeenAt   time.Time
	// Told and Settled are the hashes of the findings to review that a
	// person has heard of, and of those that they have since committed.
	Told, Settled []string `json:",omitempty"`
}

// maxKept bounds each list of a State that outlives the baseline.
const maxKept = 200

func (s *State) move(pin git.Pin, at time.Time) {
	if s.SlowUnchecked && s.SlowBaseline == nil {
		s.SlowBaseline = s.Baseline
	}
	s.Baseline, s.PinnedAt, s.Due, s.Ignored = &pin, at, false, nil
	s.Standing, s.Promises, s.Given, s.GivenFiles = nil, nil, nil, nil
	s.Owners, s.SeenTree, s.SeenAt = nil, pin.Tree, at
}

// addCommits notes commits that an agent has made.
func (s *State) addCommits(ids []string) {
	s.Commits = list.Last(append(list.Without(s.Commits, ids), ids...), maxKept)
	if s.Baseline == nil {
		return
	}
	if s.MadeUnder == nil {
		s.MadeUnder = map[string]git.Pin{}
	}
	for _, id := range ids {
		s.MadeUnder[id] = *s.Baseline
	}
}

// A Keeper holds the baseline of one worktree.
type Keeper struct {
	project *project.Project
	Turns   *turn.List
}

// Open returns the keeper of a project's worktree.
func Open(p *project.Project) (*Keeper, error) {
	if err := runs.Migrate(p.DB); err != nil {
		return nil, err
	}
	turns, err := turn.OpenList(p)
	if err != nil {
		return nil, err
	}
	k := &Keeper{p, turns}
	return k, k.importJournal(p.Worktree())
}

// State reads what is remembered.
func (k *Keeper) State() (State, error) { return k.read(k.project.DB) }

func (k *Keeper) read(from interface{ QueryRow(string, ...any) *sql.Row }) (s State, err error) {
	var data []byte
	err = from.QueryRow(`SELECT state FROM verdict_state WHERE worktree = ?`, k.project.Worktree()).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	return s, json.Unmarshal(data, &s)
}

func (k *Keeper) update(change func(*State)) error {
	return k.project.DB.Tx(func(tx *sql.Tx) error {
		s, err := k.read(tx)
		if err != nil {
			return err
		}
		change(&s)
		maps.DeleteFunc(s.MadeUnder, func(id string, _ git.Pin) bool { return !slices.Contains(s.Commits, id) })
		data, err := json.Marshal(s)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT OR REPLACE INTO verdict_state VALUES (?, ?)`, k.project.Worktree(), data)
		return err
	})
}

// Follow returns a pinned tree with what has come in through git since, and without agents' unchecked commits.
// Such a commit brings back the uncommitted work of the baseline that it was made under, since it may have harmed that.
func (k *Keeper) Follow(ctx context.Context, s State, pin git.Pin) (git.Tree, error) {
	base, err := k.Turns.Trees.Follow(ctx, pin, s.Commits...)
	if err != nil {
		return "", err
	}
	earlier := list.Filter(s.Commits, func(id string) bool {
		under, known := s.MadeUnder[id]
		return known && under != pin && under != *s.Baseline
	})
	back, err := k.inHead(ctx, earlier)
	if err != nil {
		return "", err
	}
	return k.withWorkUnder(ctx, s, back, base)
}

// withWorkUnder adds to a tree the uncommitted work of the baselines that some commits were made under.
func (k *Keeper) withWorkUnder(ctx context.Context, s State, commits []string, tree git.Tree) (_ git.Tree, err error) {
	for _, id := range commits {
		if under := s.MadeUnder[id]; err == nil && k.Turns.Trees.Has(ctx, under.Tree) {
			tree, err = k.Turns.Trees.WithUncommitted(ctx, tree, under)
		}
	}
	return tree, err
}
