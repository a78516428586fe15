package check

import (
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
)

// This file guards the tests that a person writes during a session, which the baseline lacks.

// given is the test-side files that a person has edited, and the tree as they left it.
// That has the agents' earlier work too, since their tests may rest on it.
type given struct {
	Tree  git.Tree
	Files []string
	At    time.Time `json:",omitzero"`
}

// learnGiven takes in the edits to the test side that may be a person's. Own is the
// tree with those that surely are.
func (t *trial) learnGiven(ctx context.Context, was state, s stretch, own git.Tree) (err error) {
	g, edited, left := t.own.Given, filter(s.unclaimed, t.isTest), own
	if len(s.own) < len(s.unclaimed) {
		if left, err = t.after(ctx, s, s.unclaimed); err != nil {
			return err
		}
	}
	replaced := slices.Concat(s.own, s.brought)
	for i, e := range t.own.Earlier {
		t.own.Earlier[i].Files = without(e.Files, replaced)
	}
	if doubtful := without(among(g.Files, edited), replaced); len(doubtful) > 0 && len(t.own.Earlier) < mostTurns {
		t.own.Earlier = append(t.own.Earlier, given{g.Tree, doubtful, g.At})
	}
	var unsettled []string
	if len(g.Files) > 0 {
		changes, err := t.trees.Diff(ctx, g.Tree, s.from.Tree)
		if err != nil {
			return err
		}
		unchecked, err := t.trees.Differing(ctx, was.SeenTree, s.from.Tree)
		if err != nil {
			return err
		}
		// An agent's edit becomes part of what is given only once a check has cleared it.
		waits := was.Standing != nil &&
			slices.ContainsFunc(was.Standing.Findings, func(f Finding) bool { return f.Kind.Verdict() == Review })
		for _, c := range changes {
			if slices.Contains(g.Files, c.From) {
				edited = append(edited, c.Path)
			} else if slices.Contains(g.Files, c.Path) && (waits || slices.Contains(unchecked, c.Path)) {
				unsettled = append(unsettled, c.Path)
			}
		}
	}
	tree, err := t.trees.Overlay(ctx, left, g.Tree, without(unsettled, edited), nil)
	t.own.Given = given{tree, slices.Concat(without(g.Files, edited), edited), s.to.At}
	return err
}

// findAltered finds the given files that an agent has changed.
func (t *trial) findAltered(ctx context.Context, was state) error {
	seen := t.current
	if t.req.History == nil {
		seen = was.SeenTree // what came later may be the person's again
	}
	for i, g := range append([]given{t.own.Given}, t.own.Earlier...) {
		if len(g.Files) == 0 {
			continue
		}
		changed, err := t.trees.Differing(ctx, g.Tree, seen)
		if err != nil {
			return err
		}
		altered := among(g.Files, changed)
		if len(altered) == 0 {
			continue
		}
		if g, err = t.moves.followed(ctx, given{g.Tree, altered, g.At}, seen, t.first.End()); err != nil {
			return err
		}
		altered = g.Files
		for _, st := range t.shelf.out { // weighStashes answers for these
			if changed, err = t.trees.Differing(ctx, st.On, st.Whole); err != nil {
				return err
			}
			if i == 0 {
				t.shelved, altered = append(t.shelved, among(altered, changed)...), without(altered, changed)
			}
		}
		// A file that was given as the base has it is guarded as part of that, unless
		// an earlier edit of the person's could excuse the change.
		if changed, err = t.trees.Differing(ctx, g.Tree, t.base); err != nil {
			return err
		}
		edited, err := t.trees.Differing(ctx, t.own.Base, t.own.Tree)
		if err != nil {
			return err
		}
		if altered = among(altered, append(changed, edited...)); len(altered) > 0 {
			t.altered = append(t.altered, given{g.Tree, altered, g.At})
		}
	}
	return nil
}

// against is this trial with another base.
func (t *trial) against(ctx context.Context, base git.Tree) (_ *trial, err error) {
	sub := *t
	sub.base = base
	sub.edits, err = readEdits(ctx, t.trees, base, t.current, slices.Concat(t.now, t.earlier), t.cfg.TestFiles)
	return &sub, err
}

// weighGiven adds what the edits to the given files would be called, had the baseline held those.
func (t *trial) weighGiven(ctx context.Context, findings []Finding) (_ []Finding, err error) {
	var cleared []time.Time
	for _, g := range t.altered {
		var harmless bool
		if findings, harmless, err = t.weighVersion(ctx, g, findings); err != nil {
			return nil, err
		} else if harmless {
			cleared = append(cleared, g.At)
		}
	}
	t.own.Earlier = filter(t.own.Earlier, func(g given) bool {
		return len(g.Files) > 0 && !slices.ContainsFunc(cleared, g.At.Equal)
	})
	return findings, nil
}

// weighVersion is weighGiven for one version of the files. Harmless means that the edits hid nothing.
func (t *trial) weighVersion(ctx context.Context, g given, findings []Finding) (_ []Finding, harmless bool, err error) {
	sub, err := t.against(ctx, g.Tree)
	if err != nil {
		return nil, false, err
	}
	sub.pairs, sub.earlier = nil, nil
	edits := filter(sub.edits.tests, func(e *edit) bool { return slices.Contains(g.Files, e.oldPath()) })
	for _, p := range t.pairs {
		if p.onNow && slices.ContainsFunc(edits, func(e *edit) bool { return t.bearsOn(e, p.after) }) {
			sub.pairs = append(sub.pairs, &pair{after: p.after, onNow: true, control: p.control})
			sub.earlier = append(sub.earlier, p.after.check)
		}
	}
	if err := sub.runBase(ctx); err != nil {
		return nil, false, err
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
		return nil, false, err
	}
	var versions []string
	for _, e := range edits {
		versions = append(versions, e.Path, e.Old, e.New)
	}
	found := filter(withoutParents(c.findings), func(f Finding) bool {
		e := sub.edits.byPath[f.File]
		return e == nil || !t.isTest(e.Path) || slices.Contains(edits, e)
	})
	harmless = !slices.ContainsFunc(found, Finding.Open)
	found = filter(found, func(f Finding) bool {
		return !slices.ContainsFunc(findings, func(known Finding) bool {
			return known.Open() && known.subject() == f.subject()
		})
	})
	for i, f := range found {
		found[i].Message = i18n.T("The base of this test is the version that a person wrote during the session.") +
			"\n" + f.Message
		if f.Kind != Unrun {
			found[i].Hash = approval.Hash(versions...)
		}
	}
	c.findings = findings
	c.merge(found)
	return c.findings, harmless, nil
}
