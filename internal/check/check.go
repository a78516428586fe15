package check

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
)

// A Checker gives verdicts on one worktree.
type Checker struct {
	project *project.Project
	trees   *git.Store
	book    approval.Book
}

// Open returns the checker of a worktree.
func Open(p *project.Project) (*Checker, error) {
	if err := migrate(p.DB); err != nil {
		return nil, err
	}
	book, err := approval.Open(p.DB, p.Clone())
	if err != nil {
		return nil, err
	}
	trees, err := openTrees(p.Place)
	return &Checker{project: p, trees: trees, book: book}, err
}

// With opens the database and the checker of a place for the length of do.
func With(place project.Place, do func(*Checker) error) error {
	p, err := place.Open()
	if err != nil {
		return err
	}
	defer p.Close()
	checker, err := Open(p)
	if err != nil {
		return err
	}
	return do(checker)
}

func openTrees(place project.Place) (*git.Store, error) {
	dir, err := place.Dir("snapshots")
	if err != nil {
		return nil, err
	}
	return git.OpenStore(place.Repo, dir)
}

// A Request says how to check.
type Request struct {
	Base string   // a git revision; empty for the baseline or the default base
	Test string   // a shell command that replaces the configured checks
	Env  []string // the checks' environment

	// Hosted keeps to the config and the commands that a person has approved.
	Hosted bool
	// Quick is for Stop: it leaves out slow checks, accepts a remembered run of
	// the working tree, and runs nothing when the tree is the base.
	Quick   bool
	Sandbox host.Sandbox
	// Recent accepts a remembered run of the working tree, and Skip leaves checks out by name.
	Recent bool
	Skip   []string
	// Goal, if set, adds the cases of a task.
	Goal *Goal
	// History, if set, has each open finding given its owner.
	History func(since time.Time) (History, error)
	// Progress, if set, is told what is being done and how many tests have ended.
	Progress func(doing string, tests int)
}

func (r Request) progress(doing string, tests int) {
	if r.Progress != nil {
		r.Progress(doing, tests)
	}
}

// A UsageError is a fault in the request or the config, not a lack of evidence.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// A trial is one comparison in progress.
type trial struct {
	executor
	plan
	base, current git.Tree
	edits         *edits
	promises      []promise
	switched      bool // git has moved the base since the promises were made
	pairs         []*pair
	idle          bool   // nothing changed, so nothing was run
	first         Moment // the working tree before any test ran
	shelf         shelf  // empty unless the base is the baseline
	own           ownWork
	altered       []given  // the versions of a person's tests, with the files that have changed since
	shelved       []string // the files of theirs that an agent has put in a stash
	moves         *moves

	// What blame has found out.
	history  History
	tried    map[[2]string]*run
	authored map[Moment]map[string][]string
}

// A pair is one check's runs on the two sides. A check that one side lacks has
// an empty run there.
type pair struct {
	before, after *run
	onBase, onNow bool
	ownPackages   bool // before was run with the dependencies that the base declares
	reran         bool // after is the best of several runs
	control       *run // see trial.control
}

// Check compares the working tree with a base. Whatever keeps it from gathering
// evidence makes an Unknown result; the only errors are a UsageError and ctx's.
func (k *Checker) Check(ctx context.Context, req Request) (*Result, error) {
	result, err := k.check(ctx, req)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.As(err, new(UsageError)):
		return nil, err
	case err != nil:
		return NoEvidence(err), nil
	}
	return result, nil
}

func (k *Checker) lock(ctx context.Context, req Request) (unlock func(), err error) {
	return proc.Lock(ctx, k.project.Path("lock"), func() {
		req.progress(i18n.T("waiting for another check of this worktree"), 0)
	})
}

// Running reports whether a check of this worktree is under way.
func (k *Checker) Running() (busy bool) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	unlock, err := proc.Lock(ctx, k.project.Path("lock"), func() { busy = true; cancel() })
	if err == nil {
		unlock()
	}
	return busy
}

func (k *Checker) check(ctx context.Context, req Request) (*Result, error) {
	unlock, err := k.lock(ctx, req)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Two large runs are most of the heap; the default would let it grow to twice that.
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	was, err := k.state(k.project.DB)
	if err != nil {
		return nil, err
	}
	t := &trial{executor: executor{k, req}, moves: &moves{repo: k.project.Repo, trees: k.trees},
		tried: map[[2]string]*run{}, authored: map[Moment]map[string][]string{}}
	if req.Base == "" {
		t.promises = was.Promises
	}
	result := &Result{}
	if err := t.runCurrent(ctx, was, result); err != nil {
		return nil, err
	}
	if err := t.learnOwnWork(ctx, was); err != nil {
		return nil, err
	}
	if t.idle && len(t.altered) > 0 { // the tree is the base only because a person's test is gone
		if err := t.runCurrent(ctx, was, result); err != nil {
			return nil, err
		}
	}
	if !t.idle {
		if result.Findings, err = t.weigh(ctx, was); err != nil {
			return nil, err
		}
	}
	if err := t.noteUndone(ctx, result.Findings); err != nil {
		return nil, err
	}
	if req.Goal != nil {
		if result.Cases, result.Findings, err = t.prove(ctx, result.Findings); err != nil {
			return nil, err
		}
		result.Task = req.Goal.Name
	}
	result.Findings, result.Edited = append(result.Findings, t.findings...), t.edits.sizes()
	for _, p := range filter(t.pairs, func(p *pair) bool { return p.onNow }) {
		counts := p.after.counts()
		result.Checks = append(result.Checks, p.after.summary())
		result.Counts.Passed += counts.Passed
		result.Counts.Failed += counts.Failed
		result.Counts.Skipped += counts.Skipped
	}
	return result, t.conclude(ctx, was, result)
}

// weigh runs the base and turns the runs into findings.
func (t *trial) weigh(ctx context.Context, was state) (findings []Finding, err error) {
	if t.edits, err = readEdits(ctx, t.trees, t.base, t.current, slices.Concat(t.now, t.earlier),
		t.cfg.TestFiles); err != nil {
		return nil, err
	}
	if err := t.runBase(ctx); err != nil {
		return nil, err
	}
	t.holdToPromises()
	flaky, err := t.rerunFailures(ctx)
	if err != nil {
		return nil, err
	}
	found := compare(t.pairs, t.edits)
	t.wordPromises(found.findings)
	if err := t.doubt(ctx, found.findings); err != nil {
		return nil, err
	}
	if err := t.runOldTests(ctx, found); err != nil {
		return nil, err
	}
	if err := t.weighStashes(ctx, found); err != nil {
		return nil, err
	}
	findings = append(withoutParents(found.findings), flaky...)
	if err := t.markYours(ctx, was, findings); err != nil {
		return nil, err
	}
	if findings, err = t.weighGiven(ctx, findings); err != nil {
		return nil, err
	}
	if gap := t.noTests(findings); gap != nil {
		findings = append(findings, *gap)
	}
	return findings, nil
}

func (t *trial) runBase(ctx context.Context) (err error) {
	for _, check := range t.earlier {
		p := t.pairOf(check.Name)
		if p == nil {
			p = &pair{after: &run{check: check}}
			t.pairs = append(t.pairs, p)
		}
		p.onBase, p.before = true, nil
		if t.base == t.current {
			p.before = p.after
		} else if t.edits.dependenciesChanged() {
			// A copy gets today's packages; a run from before the change had the base's own.
			if p.before, err = t.recall(t.base, check, true); err != nil {
				return err
			}
			p.ownPackages = p.before != nil
		}
		if p.before == nil {
			if p.before, err = t.on(ctx, t.base, check, i18n.T("base")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trial) pairOf(check string) *pair {
	for _, p := range t.pairs {
		if p.after.check.Name == check {
			return p
		}
	}
	return nil
}

// noTests returns a finding when nothing at all vouches for the working tree.
func (t *trial) noTests(findings []Finding) *Finding {
	if slices.ContainsFunc(findings, Finding.Open) ||
		slices.ContainsFunc(t.findings, func(f Finding) bool { return f.Kind == Unrun }) {
		return nil
	}
	gap := &Finding{Kind: Unrun, Inherited: true,
		Message: i18n.T("No tests were found. Name the command that runs them: belay config test 'COMMAND'")}
	for _, p := range filter(t.pairs, func(p *pair) bool { return p.onNow }) {
		switch counts := p.after.counts(); {
		case counts.Passed > 0 || p.after.plain() || counts.Failed == 1 || counts.Failed == 2:
			return nil
		case counts.Failed > 0 || len(p.after.Broken) > 0: // a whole suite that is red points at its set-up
			gap.Message = i18n.T("No test passes, here or on the base, so the tests say nothing about this change.")
			gap.Rerun = rerunCheck(p.after.check)
		default:
			gap.Message = i18n.F("`%s` ran no tests.", p.after.check.Command)
		}
	}
	return gap
}
