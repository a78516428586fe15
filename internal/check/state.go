package check

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/git"
)

const stateSchema = `CREATE TABLE verdict_state (worktree TEXT PRIMARY KEY, state BLOB NOT NULL)`

// state is what belay remembers of a worktree between checks.
type state struct {
	Baseline *git.Pin
	PinnedAt time.Time
	// Last is the latest check, with its open findings only.
	Last *Result
	// Standing is the latest check against the baseline, by the configured commands.
	Standing    *Result
	StandingPin *git.Pin
	Promises    []promise
	// Owners says who caused each open finding, as worked out up to SeenTree.
	Owners   map[string]string
	SeenTree git.Tree
	SeenAt   time.Time
	Own      ownWork `json:",omitzero"`
	// Followed is the base of Standing before any stash bore on it.
	Followed git.Tree `json:",omitempty"`
	// Stashes outlive the baseline, since work may come back under a later one.
	Stashes []stash `json:",omitempty"`
}

type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

func (k *Checker) state(q querier) (s state, err error) {
	var data []byte
	err = q.QueryRow(`SELECT state FROM verdict_state WHERE worktree = ?`, k.project.Worktree()).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	return s, json.Unmarshal(data, &s)
}

func (k *Checker) update(change func(*state)) error {
	return k.project.DB.Tx(func(tx *sql.Tx) error {
		s, err := k.state(tx)
		if err != nil {
			return err
		}
		change(&s)
		data, err := json.Marshal(s)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT OR REPLACE INTO verdict_state VALUES (?, ?)`, k.project.Worktree(), data)
		return err
	})
}

func (s *state) moveBaseline(pin git.Pin, at time.Time) {
	s.Baseline, s.PinnedAt = &pin, at
	s.Promises, s.Own = nil, ownWork{}
	s.Standing, s.Owners, s.SeenTree, s.SeenAt = nil, nil, pin.Tree, at
}

// baseFor chooses what to compare with: ref, the baseline, or git's default.
func (k *Checker) baseFor(
	ctx context.Context, ref string, s state, current git.Tree, claim stashClaim,
) (base Base, sh shelf, err error) {
	var commit string
	switch {
	case ref != "":
		if commit, err = k.project.Repo.Resolve(ctx, ref); err != nil {
			return base, sh, UsageError{fmt.Errorf("--base: %w", err)}
		}
		base.Label = ref
	case s.Baseline != nil:
		base.Label = i18n.F("the baseline of %s", i18n.When(s.PinnedAt))
		if base.Tree, err = k.trees.Follow(ctx, *s.Baseline, current); err != nil {
			return base, sh, i18n.Errorf("the baseline cannot be read: %w\n"+
				"Compare with a commit (belay check --base REF), or pin it anew (belay approve --baseline)", err)
		}
		if sh, err = k.shelve(ctx, s, base.Tree, current, claim); sh.base != sh.full && err == nil {
			base.Label = i18n.F("%s, without the work in %s", base.Label, sh.out[0].name)
		}
		base.Tree = sh.base
		return base, sh, err
	default:
		if commit, base.Label, err = k.project.Repo.DefaultBase(ctx); err != nil {
			return base, sh, err
		}
		if commit == "" {
			base.Label = i18n.T("an empty project")
		}
	}
	base.Tree, err = k.trees.TreeOf(ctx, commit)
	return base, sh, err
}

// Pin makes the working tree the baseline, unless that would forgive an agent's
// earlier work. lastWrite is when an agent last ran a tool that could write here.
func (k *Checker) Pin(ctx context.Context, lastWrite time.Time) error {
	at := time.Now()
	pin, err := k.pinNow(ctx)
	if err != nil {
		return err
	}
	return k.update(func(s *state) {
		if !s.holds(pin.Tree, lastWrite) {
			s.moveBaseline(pin, at)
		}
	})
}

func (k *Checker) pinNow(ctx context.Context) (git.Pin, error) {
	tree, err := k.trees.Snapshot(ctx)
	if err != nil {
		return git.Pin{}, err
	}
	return k.trees.Pin(ctx, tree)
}

// holds reports whether agents' work since the baseline is unchecked or has open findings.
func (s *state) holds(tree git.Tree, lastWrite time.Time) bool {
	switch {
	case s.Baseline == nil || lastWrite.Before(s.PinnedAt) || tree == s.Baseline.Tree:
		return false
	case s.Standing == nil || lastWrite.After(s.Standing.At) && tree != s.Standing.Tree:
		return true
	}
	return slices.ContainsFunc(s.Standing.Findings, func(f Finding) bool {
		return !f.Inherited && !f.OfGoal() && s.Owners[f.Key()] != Nobody
	})
}

// Last returns the latest check with its open findings, or nil before the first.
func (k *Checker) Last() (*Result, error) {
	s, err := k.state(k.project.DB)
	if s.Last != nil {
		s.Last.summarize() // the language may have changed since
	}
	return s.Last, err
}

// Since takes a snapshot when first asked, and tells whether it differs from a
// tree in more than belay's plans and notes. What cannot be compared has changed.
func (k *Checker) Since(ctx context.Context) (changed func(git.Tree) bool) {
	now := sync.OnceValues(func() (git.Tree, error) { return k.trees.Snapshot(ctx) })
	return func(then git.Tree) bool {
		tree, err := now()
		if err != nil || tree == then {
			return err != nil
		}
		changes, err := k.trees.Diff(ctx, then, tree)
		return err != nil || slices.ContainsFunc(changes, func(c git.Change) bool {
			return !strings.HasPrefix(c.Path, ".belay/") || c.Path == config.ProjectFile
		})
	}
}

// BaselinePin returns the baseline, which Pin must have set.
func (k *Checker) BaselinePin() (*git.Pin, error) {
	s, err := k.state(k.project.DB)
	return s.Baseline, err
}

// Snapshot records the working tree of a place, without opening the database.
func Snapshot(ctx context.Context, place project.Place) (git.Tree, error) {
	trees, err := openTrees(place)
	if err != nil {
		return "", err
	}
	return trees.Snapshot(ctx)
}

// Baseline returns when the baseline was pinned, or the zero time.
func (k *Checker) Baseline() (time.Time, error) {
	s, err := k.state(k.project.DB)
	return s.PinnedAt, err
}

// conclude applies what is remembered to a result, and remembers the result.
func (t *trial) conclude(ctx context.Context, was state, result *Result) (err error) {
	standing := t.req.Base == "" && t.req.Test == ""
	if result.Findings, err = t.withoutApproved(result.Findings); err != nil {
		return err
	}
	result.settle()
	owners := was.Owners
	if t.req.History != nil {
		if owners, err = t.blame(ctx, was, result.Findings); err != nil {
			return err
		}
	}
	for i := range result.Findings {
		result.Findings[i].Owner = owners[result.Findings[i].Key()]
	}
	if err := t.noteEditors(was, result.Findings); err != nil {
		return err
	}
	pin, err := t.pinIfOpen(ctx, result)
	if err != nil {
		return err
	}
	t.record(was, result, standing)
	kept := *result
	kept.Findings = result.Open()
	return t.update(func(s *state) {
		s.Last = &kept
		if !standing || !s.PinnedAt.Equal(was.PinnedAt) {
			return
		}
		s.Standing, s.StandingPin = &kept, pin
		s.Followed, s.Stashes = t.shelf.followed, t.shelf.known
		if s.Baseline != nil {
			s.Promises = t.renew(s.Promises, result)
		}
		if t.req.History != nil {
			s.Owners, s.SeenTree, s.SeenAt, s.Own = owners, result.Tree, result.At, t.own
		}
	})
}

// Tidy lets go of the snapshots that nothing refers to any more, and keeps those given.
func (k *Checker) Tidy(ctx context.Context, keep ...git.Tree) error {
	unlock, err := k.lock(ctx, Request{})
	if err != nil {
		return err
	}
	defer unlock()
	s, err := k.state(k.project.DB)
	if err != nil {
		return err
	}
	keep = append(append(keep, s.SeenTree), s.Own.trees()...)
	for _, st := range s.Stashes {
		keep = append(keep, st.Found, st.Whole)
	}
	if s.Baseline != nil {
		keep = append(keep, s.Baseline.Tree)
	}
	if s.Last != nil {
		keep = append(keep, s.Last.Tree, s.Last.Base.Tree)
	}
	return k.trees.Expire(ctx, filter(keep, func(tree git.Tree) bool { return tree != "" }), 7*24*time.Hour)
}

// Unmended returns the failures that agents caused since the baseline, as of the last check.
func (k *Checker) Unmended() ([]Finding, error) {
	s, err := k.state(k.project.DB)
	if err != nil || s.Standing == nil {
		return nil, err
	}
	return filter(s.Standing.Findings, func(f Finding) bool {
		return f.Kind.Verdict() == Fail && !f.OfGoal() && f.Owner != Nobody
	}), nil
}
