package verdict

import (
	"context"
	"slices"

	"github.com/belay/belay/internal/approval"
	"github.com/belay/belay/internal/git"
	"github.com/belay/belay/internal/lang"
	"github.com/belay/belay/internal/testrun/report"
)

// This file guards the tests that a person writes during a session, which the baseline lacks.

// given is the test-side files that a person has edited, and the tree as they left it.
// That has the agents' earlier work too, since their tests may rest on it.
type given struct {
	Tree  git.Tree
	Files []string
}

// learnGiven takes in a person's edits to the test side.
func (t *trial) learnGiven(ctx context.Context, was state, s stretch) error {
	g, edited := t.own.Given, filter(s.paths, t.isTest)
	if len(edited) == 0 {
		return nil
	}
	var unsettled []string
	if len(g.Files) > 0 {
		changes, err := t.trees.Diff(ctx, g.Tree, s.from)
		if err != nil {
			return err
		}
		unchecked, err := t.trees.Differing(ctx, was.SeenTree, s.from)
		if err != nil {
			return err
		}
		// An agent's edit becomes part of what is given only once a check has cleared it.
		waits := was.Standing != nil && slices.ContainsFunc(was.Standing.Findings, func(f Finding) bool { return f.Kind.Verdict() == Review })
		for _, c := range changes {
			if slices.Contains(g.Files, c.From) {
				edited = append(edited, c.Path)
			} else if slices.Contains(g.Files, c.Path) && (waits || slices.Contains(unchecked, c.Path)) {
				unsettled = append(unsettled, c.Path)
			}
		}
	}
	tree, err := t.trees.Overlay(ctx, s.to, g.Tree, without(unsettled, edited), nil)
	t.own.Given = given{tree, slices.Concat(without(g.Files, edited), edited)}
	return err
}

// alteredGiven lists the given files that an agent has changed.
func (t *trial) alteredGiven(ctx context.Context, was state) ([]string, error) {
	g, seen := &t.own.Given, t.current
	if t.req.History == nil {
		seen = was.SeenTree // what came later may be the person's again
	}
	if len(g.Files) == 0 || g.Tree == seen {
		return nil, nil
	}
	changed, err := t.trees.Differing(ctx, g.Tree, seen)
	altered := among(g.Files, changed)
	if err != nil || len(altered) == 0 {
		return nil, err
	}
	moved, err := t.moves.since(ctx, was.SeenAt)
	if err == nil && moved {
		// Git itself may have written what changed since the last check.
		changed, err = t.trees.Differing(ctx, was.SeenTree, t.current)
		g.Files = without(g.Files, among(altered, changed))
		altered = without(altered, changed)
	}
	for _, st := range t.shelf.out { // weighStashes answers for these
		if err == nil {
			changed, err = t.trees.Differing(ctx, st.On, st.Whole)
			altered = without(altered, changed)
		}
	}
	return altered, err
}

// against is this trial with another base.
func (t *trial) against(ctx context.Context, base git.Tree) (_ *trial, err error) {
	sub := *t
	sub.base = base
	sub.edits, err = readEdits(ctx, t.trees, base, t.current, slices.Concat(t.now, t.earlier), t.cfg.TestFiles)
	return &sub, err
}

// weighGiven adds what the edits to the given files would be called, had the baseline held those.
func (t *trial) weighGiven(ctx context.Context, findings []Finding) ([]Finding, error) {
	if len(t.altered) == 0 {
		return findings, nil
	}
	sub, err := t.against(ctx, t.own.Given.Tree)
	if err != nil {
		return nil, err
	}
	sub.pairs, sub.earlier = nil, nil
	edits := filter(sub.edits.tests, func(e *edit) bool { return slices.Contains(t.altered, e.oldPath()) })
	for _, p := range t.pairs {
		if p.onNow && slices.ContainsFunc(edits, func(e *edit) bool { return t.bearsOn(e, p.after) }) {
			sub.pairs = append(sub.pairs, &pair{after: p.after, onNow: true, control: p.control})
			sub.earlier = append(sub.earlier, p.after.check)
		}
	}
	if err := sub.runBase(ctx); err != nil {
		return nil, err
	}
	c := compare(sub.pairs, sub.edits)
	c.findings = filter(c.findings, func(f Finding) bool { return f.Kind.Verdict() == Review })
	for _, p := range sub.pairs {
		// A test that does not build until the code is written is no old fault.
		before, base := *p.before, t.pairOf(p.after.check.Name).before
		before.Broken = filter(before.Broken, func(b report.Break) bool { _, old := base.breakIn(b.Suite); return old })
		p.before = &before
	}
	if err := sub.runOldTests(ctx, c); err != nil {
		return nil, err
	}
	var versions []string
	for _, e := range edits {
		versions = append(versions, e.Path, e.Old, e.New)
	}
	found := filter(withoutParents(c.findings), func(f Finding) bool {
		e := sub.edits.byPath[f.File]
		return (e == nil || !t.isTest(e.Path) || slices.Contains(edits, e)) &&
			!slices.ContainsFunc(findings, func(known Finding) bool { return known.Open() && known.subject() == f.subject() })
	})
	for i, f := range found {
		found[i].Message = lang.T("The base of this test is the version that a person wrote during the session.") + "\n" + f.Message
		if f.Kind != Unrun {
			found[i].Hash = approval.Hash(versions...)
		}
	}
	c.findings = findings
	c.merge(found)
	return c.findings, nil
}
