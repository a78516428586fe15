package model

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/baseline"
	"github.com/belay/belay/internal/check/checkhook"
	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/host/claude"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/test/testkit"
)

// A quick player calls the check's hook handler in this process. In place of the check's gathering, which
// would run the tests, it reads their results from the trees.
type quick struct {
	checkhook.Tasks // only Check is called
	t               testing.TB
	keeper          *baseline.Keeper
	// trees and blobs are by their hashes, so they hold from one history to the next.
	trees map[git.Tree]map[string]git.Entry
	blobs map[string][]byte
	last  answer
}

// quickPlay returns a function that plays each history in a fresh copy of one repository and home.
// The process has that home's environment until the test ends.
func quickPlay(t *testing.T) func([]step, *counts) error {
	repo := testkit.NewRepo(t)
	furnish(t, repo)
	root, template := filepath.Dir(repo.Dir), t.TempDir()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "" {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	for _, pair := range append(repo.Env, "TMPDIR="+repo.Home, "LC_ALL=C") {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	place, err := project.Locate(store.Home(filepath.Join(repo.Home, ".belay")), repo.Dir)
	must(t, err)
	must(t, place.Set(project.Trusted, true))
	must(t, check.With(place, func(*check.Checker) error { return nil }))
	// As init does. Without an id, the copies would not be known as this project restored.
	p, err := place.Open()
	must(t, err)
	_, err = p.ID(t.Context())
	must(t, errors.Join(err, p.Close()))
	must(t, os.CopyFS(template, os.DirFS(root)))

	q := &quick{t: t, trees: map[git.Tree]map[string]git.Entry{}, blobs: map[string][]byte{}}
	return func(steps []step, c *counts) error {
		must(t, errors.Join(os.RemoveAll(root), os.CopyFS(root, os.DirFS(template))))
		return check.With(place, func(k *check.Checker) error {
			q.keeper = k.Keeper
			return stage{t, repo, q}.play(steps, c)
		})
	}
}

func (q *quick) handler(payload []byte) checkhook.Handler {
	call, err := session.NewCall(claude.Host{}, payload)
	must(q.t, err)
	return checkhook.Handler{Call: call, Tasks: q}
}

func (q *quick) send(payload []byte) { must(q.t, q.handler(payload).Handle(q.t.Context())) }

// stop has the handler close the turn as in a drive, where it starts no worker, and then does the worker's job.
func (q *quick) stop(payload []byte) answer {
	must(q.t, os.Setenv(hosts.DriveMarker, "1"))
	q.send(payload)
	must(q.t, os.Unsetenv(hosts.DriveMarker))
	q.last = answer{}
	must(q.t, q.handler(payload).RunChecks(q.t.Context()))
	return q.last
}

func (q *quick) Check(ctx context.Context, _ project.Place, _ *checkhook.Checked) (*verdict.Result, error) {
	return q.decide(ctx, true), nil
}

func (q *quick) check() answer {
	q.decide(q.t.Context(), false)
	return q.last
}

func (q *quick) decide(ctx context.Context, atStop bool) *verdict.Result {
	began, err := q.keeper.BeginCheck(ctx)
	must(q.t, err)
	if began.Baseline == nil {
		q.t.Fatal("a check began without a baseline: no hook has recorded one")
	}
	result := &verdict.Result{At: time.Now()}
	began.Start, err = q.keeper.Turns.Trees.Snapshot(ctx)
	must(q.t, err)
	e := q.evidence(ctx, began, *began.Baseline)
	e.Promises, e.Switched = began.Promises, began.Standing != nil && began.Standing.Base.Tree != e.Base
	nothingOwed := len(e.Promises) == 0 && began.Given == nil
	e.Unchanged = atStop && e.Base == e.Current && nothingOwed
	if began.Given != nil {
		e.Others = []compare.OtherBase{{Evidence: q.evidence(ctx, began, *began.Given), Files: began.GivenFiles}}
	}
	d, err := compare.Decide(e)
	for need := (*compare.Need)(nil); errors.As(err, &need); d, err = compare.Decide(e) {
		need.In.Runs[need.ID] = q.run(ctx, need)
	}
	must(q.t, err)
	result.Base.Tree, result.Tree = e.Base, e.Current
	result.Findings = list.Filter(d.Findings, func(f verdict.Finding) bool {
		return !slices.Contains(began.Settled, f.Hash)
	})
	result.Settle()
	must(q.t, q.keeper.Record(ctx, began, baseline.Outcome{Result: result, Runs: d.Runs, Standing: true}))
	must(q.t, q.keeper.Tell(result.Findings))
	q.last = answer{string(result.Verdict), verdict.Brief(result.Open())}
	return result
}

func (q *quick) evidence(ctx context.Context, began baseline.Check, pin git.Pin) *compare.Evidence {
	base, err := q.keeper.Follow(ctx, began.State, pin)
	must(q.t, err)
	checks := []runner.Check{{Name: "test", Dir: ".", Command: testCommand}}
	e := &compare.Evidence{Plan: compare.Plan{Now: checks, Earlier: checks}, Base: base, Current: began.Start,
		Runs: map[compare.RunID]*compare.Run{}}
	changes, err := q.keeper.Turns.Trees.Diff(ctx, base, e.Current)
	must(q.t, err)
	if len(changes) > 0 {
		q.read(ctx, base)
		q.read(ctx, e.Current)
	}
	e.Edits = compare.NewEdits(changes, q.blobs, e.IsTest)
	return e
}

// read returns the files of a tree.
func (q *quick) read(ctx context.Context, tree git.Tree) testkit.Files {
	trees := q.keeper.Turns.Trees
	if q.trees[tree] == nil {
		entries, err := trees.Entries(ctx, tree)
		must(q.t, err)
		q.trees[tree] = entries
	}
	files := testkit.Files{}
	for name, entry := range q.trees[tree] {
		if q.blobs[entry.ID] == nil {
			blobs, err := trees.Blobs(ctx, entry.ID)
			must(q.t, err)
			maps.Copy(q.blobs, blobs)
		}
		files[name] = string(q.blobs[entry.ID])
	}
	return files
}

// run gives what tests/run.sh would report. There is no witness, since this player remembers no runs.
func (q *quick) run(ctx context.Context, need *compare.Need) *compare.Run {
	if need.ID.Of == compare.Witness {
		return nil
	}
	recipe := need.Tree
	files := q.read(ctx, recipe.Onto)
	for _, path := range recipe.Paths {
		files[path] = q.read(ctx, recipe.From)[path]
	}
	for path, content := range recipe.Content {
		files[path] = string(content)
	}
	features := shopIn(files)
	ran := &compare.Run{Check: need.Check, At: time.Now(), InCopy: need.ID.Of != compare.WorkingTree, Tree: "a mixture"}
	for _, tree := range []git.Tree{need.In.Base, need.In.Current} {
		if maps.Equal(features, shopIn(q.read(ctx, tree))) {
			ran.Tree = tree
		}
	}
	ran.Reported = true
	for _, name := range everything {
		f, test := features[name], report.Test{Suite: "shop", Name: name, File: testFile(name), Status: report.Passed}
		if f.fails() {
			test.Status, test.Message = report.Failed, "wrong"
		} else if !f.runs() {
			test.Status = report.Skipped
		}
		if f.test != "" {
			ran.Tests = append(ran.Tests, test)
		}
	}
	return ran
}
