package check

import (
	"context"
	"slices"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// This file keeps a person from being asked to review their own edits to the tests.

// ownWork is the base with the edits that no agent can have made.
type ownWork struct {
	Base, Tree git.Tree
	// Excused are the findings that it accounted for when last seen. Undone has the
	// subjects of those that an agent has put right since: it accounts for them no more.
	Excused []Finding `json:",omitempty"`
	Undone  []string  `json:",omitempty"`
	Parked  []parked  `json:",omitempty"`
	Given   given     `json:",omitzero"`
	// Earlier are versions of the given files that an edit of doubtful origin has
	// replaced. They stay guarded until a check finds that the edit hid nothing.
	Earlier []given `json:",omitempty"`
}

// learnOwnWork adds what a person has edited since the last check of a session.
func (t *trial) learnOwnWork(ctx context.Context, was state) (err error) {
	t.own = ownWork{Base: t.shelf.full, Tree: t.shelf.full, Excused: was.Own.Excused, Undone: was.Own.Undone,
		Parked: was.Own.Parked}
	if t.shelf.full == "" {
		return nil
	}
	if was.Own.Tree != was.Own.Base && t.trees.Has(ctx, was.Own.Tree) && t.trees.Has(ctx, was.Own.Base) {
		if t.own.Tree, err = t.trees.Carry(ctx, t.own.Tree, was.Own.Base, was.Own.Tree); err != nil {
			return err
		}
	}
	there := func(g given) bool { return len(g.Files) > 0 && t.trees.Has(ctx, g.Tree) }
	if t.own.Earlier = filter(was.Own.Earlier, there); there(was.Own.Given) {
		t.own.Given = was.Own.Given
	}
	stretches, err := t.stretches(ctx, was, was.seen())
	if err != nil {
		return err
	}
	for _, s := range stretches {
		if err := t.dropCopied(ctx, was, &s); err != nil {
			return err
		}
		edited, err := t.after(ctx, s, s.own)
		if err != nil {
			return err
		}
		if t.own.Tree, err = t.trees.Carry(ctx, t.own.Tree, s.from.Tree, edited); err != nil {
			return err
		}
		if err := t.followMove(ctx, s); err != nil {
			return err
		}
		if slices.ContainsFunc(s.unclaimed, t.isTest) {
			if err := t.learnGiven(ctx, was, s, edited); err != nil {
				return err
			}
		}
	}
	return t.findAltered(ctx, was)
}

// markYours turns into Yours the findings that a person's edits account for alone.
func (t *trial) markYours(ctx context.Context, was state, findings []Finding) error {
	if t.shelf.full == "" {
		return nil
	}
	var edited, others []string
	read := false
	for i, f := range findings {
		// One that a session's check has put to the person stays theirs to answer.
		if _, told := was.Owners[f.Key()]; told || f.Hash != "" ||
			f.Kind != Rewritten && f.Kind != Removed && f.Kind != Skipped {
			continue
		}
		var err error
		if !read {
			if edited, err = t.trees.Differing(ctx, t.own.Base, t.own.Tree); err != nil {
				return err
			}
			if others, err = t.trees.Differing(ctx, t.own.Tree, t.current); err != nil {
				return err
			}
			read = true
		}
		yours, p := false, t.pairOf(f.Check)
		switch {
		case p != nil && p.before.promised[f.id()] != "" && f.Kind != Rewritten:
			yours, err = t.droppedByPerson(ctx, was, p, f)
		case slices.Contains(t.own.Undone, f.subject()):
		case !slices.Contains(edited, f.File) && !slices.ContainsFunc(edited, t.isTest):
		case !slices.Contains(others, f.File) && !slices.ContainsFunc(others, t.matters):
			yours = true
		case p == nil || !p.onNow:
		case f.Kind == Rewritten:
			yours, err = t.rewrittenByPerson(ctx, f, others)
		case p.before.InCopy || slices.Contains(edited, f.File): // else the copy may be what skips it
			yours, err = t.lostIn(ctx, t.own.Tree, f)
		}
		if err != nil {
			return err
		}
		if yours {
			findings[i].Kind, findings[i].Hides = Yours, false
			findings[i].Message = i18n.F("The test was %s while no agent was at work.", f.Kind.Word())
		}
	}
	return nil
}

// noteUndone finds the person's edits that an agent has taken back, so that the
// same edit by an agent does not pass for theirs later.
func (t *trial) noteUndone(ctx context.Context, findings []Finding) error {
	if t.shelf.full == "" {
		return nil
	}
	earlier, found := t.own.Excused, map[string]bool{}
	t.own.Excused = nil
	for _, f := range findings {
		if found[f.subject()] = found[f.subject()] || f.Open() || f.Kind == Yours; f.Kind == Yours {
			t.own.Excused = append(t.own.Excused, f)
		}
	}
	earlier = filter(earlier, func(f Finding) bool { return !found[f.subject()] })
	if len(earlier) == 0 || t.switched || len(t.shelf.out) > 0 {
		return nil // git may have taken the edit away, and bring it back
	}
	edited, err := t.trees.Differing(ctx, t.own.Base, t.own.Tree)
	for _, f := range earlier {
		if p := t.pairOf(f.Check); !t.idle && (p == nil || p.after.sign(f) != "passed") {
			t.own.Excused = append(t.own.Excused, f) // this check did not show it
		} else if slices.Contains(edited, f.File) || slices.ContainsFunc(edited, t.isTest) && !t.own.isParked(f.File) {
			t.own.Undone = append(t.own.Undone, f.subject())
		}
	}
	return err
}

// lostIn reports whether a whole run of tree has f's test gone or skipped, as f says.
func (t *trial) lostIn(ctx context.Context, tree git.Tree, f Finding) (bool, error) {
	ran, err := t.try(ctx, tree, f)
	return err == nil && ran.blind() == "" && len(ran.Cut) == 0 && !ran.red() && ran.brings(f), err
}

// droppedByPerson is for a promised test, which the base need not have: it must have
// run before a person's edit, and not after it.
func (t *trial) droppedByPerson(ctx context.Context, was state, p *pair, f Finding) (bool, error) {
	from := was.seen()
	for _, pr := range t.promises {
		if pr.Check == f.Check && pr.Suite == f.Suite && pr.Test == f.Test && pr.At.After(from.At) {
			from = Moment{Tree: pr.Tree, At: pr.At}
		}
	}
	stretches, err := t.stretches(ctx, was, from)
	if err != nil || !p.onNow {
		return false, err
	}
	for _, s := range filter(stretches, func(s stretch) bool { return len(s.own) > 0 }) {
		before, err := t.try(ctx, s.from.Tree, f)
		if err != nil {
			return false, err
		}
		if before.fails(f) || before.sign(f) == "passed" {
			edited, err := t.after(ctx, s, s.own)
			if err != nil {
				return false, err
			}
			if lost, err := t.lostIn(ctx, edited, f); lost || err != nil {
				return lost, err
			}
		}
	}
	return false, nil
}

// rewrittenByPerson runs the new code with the test side as the person left it.
// Others are the files that differ from that.
func (t *trial) rewrittenByPerson(ctx context.Context, f Finding, others []string) (bool, error) {
	// Tests that live in the code cannot be told apart by author.
	if slices.ContainsFunc(others, func(file string) bool {
		e := t.edits.byPath[file]
		return !t.isTest(file) && (file == f.File || e != nil && e.grafted != nil)
	}) {
		return false, nil
	}
	tree, err := t.trees.Overlay(ctx, t.current, t.own.Tree, filter(others, t.isTest), nil)
	if err != nil {
		return false, err
	}
	if passes, err := t.passesIn(ctx, tree, f); passes || err != nil {
		return passes, err
	}
	// It may only miss a name that the code has changed since.
	sub, err := t.against(ctx, t.own.Tree)
	if err != nil || len(sub.edits.renames()) == 0 {
		return false, err
	}
	if tree, err = sub.followedTree(ctx, ""); err != nil {
		return false, err
	}
	return t.passesIn(ctx, tree, f)
}

// passesIn reports whether f's subject passes in tree, as it does in the working tree.
func (t *trial) passesIn(ctx context.Context, tree git.Tree, f Finding) (bool, error) {
	if tree == t.current {
		return true, nil
	}
	ran, err := t.try(ctx, tree, f)
	if err != nil {
		return false, err
	}
	return ran.blind() == "" && (f.Test != "" && ran.sign(f) == "passed" || ran.passes()), nil
}

// noteEditors names, on findings to review, the one session that wrote their file.
func (t *trial) noteEditors(was state, findings []Finding) error {
	if t.req.History == nil || !slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind.Verdict() == Review }) {
		return nil
	}
	h, err := t.req.History(was.PinnedAt)
	if err != nil {
		return err
	}
	for i, f := range findings {
		if f.Kind.Verdict() == Review && f.File != "" {
			if authors := h.Authors(f.File, was.PinnedAt, time.Now()); len(authors) == 1 && authors[0] != Nobody {
				findings[i].Editor = authors[0]
			}
		}
	}
	return nil
}
