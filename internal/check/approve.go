package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
)

const approvedFinding = "finding"

// withoutApproved binds each finding that a person could accept to the edit
// behind it, and drops those that a person has accepted.
func (t *trial) withoutApproved(findings []Finding) (kept []Finding, err error) {
	if t.edits == nil {
		return findings, nil
	}
	var testSide []string
	for _, e := range t.edits.tests {
		testSide = append(testSide, e.Path, e.Old, e.New)
	}
	allTests := approval.Hash(testSide...)
	for _, f := range findings {
		if !f.Open() || f.Kind == Policy || f.Kind == Unrun || f.OfGoal() {
			kept = append(kept, f)
			continue
		}
		switch e := t.edits.byPath[f.File]; {
		case f.Kind.Verdict() == Fail:
			f.Hash = approval.Hash(f.Key(), string(t.base), string(t.current))
		case f.Hash != "":
			f.Hash = approval.Hash(f.Key(), f.Hash)
		case e != nil:
			f.Hash = approval.Hash(f.Key(), e.Old, e.New)
		default:
			f.Hash = approval.Hash(f.Key(), string(t.base), allTests)
		}
		approved, err := t.book.Has(approvedFinding, f.Hash)
		if err != nil {
			return nil, err
		}
		if !approved {
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// Waiting lists what a person can decide: a changed config, new commands, and
// the findings of the last check, while the change that it saw is still there. Failures are
// accepted only one by one. Unless thorough, it looks for new commands only when that check met one.
func (k *Checker) Waiting(ctx context.Context, thorough bool) ([]approval.Item, error) {
	last, err := k.Last()
	if err != nil {
		return nil, err
	}
	items, err := k.Untrusted(ctx, thorough)
	if err != nil || last == nil {
		return items, err
	}
	findings := filter(last.Findings, func(f Finding) bool { return f.Hash != "" })
	if len(findings) == 0 {
		return items, nil
	}
	if there, err := k.stillThere(ctx, last); err != nil || !there {
		return items, err
	}
	// A question can stay open for long.
	thereAtAnswer := sync.OnceValues(func() (bool, error) { return k.stillThere(context.WithoutCancel(ctx), last) })
	shown := map[string]bool{}
	for _, f := range findings {
		item := approval.Item{
			ID: approval.ID(f.Hash), Kind: string(f.Kind), Title: f.Title(), Detail: f.Message,
			Deliberate: f.Kind.Verdict() == Fail,
			Grant: func(who approval.Person) error {
				if there, err := thereAtAnswer(); err != nil || !there {
					return cmp.Or(err, i18n.Errorf("the files have changed since this was listed, so it is not approved; "+
						"run belay check"))
				}
				return k.accept(who, f, last.Tree)
			},
		}
		if !item.Deliberate && !f.OfGoal() && !shown[f.File] {
			shown[f.File] = true
			patch, err := k.patchFor(ctx, last, f)
			if err != nil {
				return nil, err
			}
			item.Detail += "\n" + strings.TrimRight(patch, "\n") + "\n" +
				i18n.T("To reject it, undo the change, or have the agent undo it.")
		}
		items = append(items, item)
	}
	return items, nil
}

// stillThere reports whether every file of the change that a check saw is as it was
// then. Approving makes that tree the baseline, so no part of it may have been undone.
func (k *Checker) stillThere(ctx context.Context, checked *Result) (bool, error) {
	now, err := k.trees.Snapshot(ctx)
	if err != nil || now == checked.Tree {
		return err == nil, err
	}
	changed, baseErr := k.trees.Differing(ctx, checked.Base.Tree, checked.Tree)
	since, err := k.trees.Differing(ctx, checked.Tree, now)
	if err != nil || baseErr != nil {
		return false, ctx.Err() // the snapshots have expired
	}
	changed = filter(changed, func(file string) bool { return !runner.IsInert(file) })
	for _, f := range filter(checked.Findings, func(f Finding) bool {
		return f.Kind != Policy && !f.OfGoal() && f.Kind.Verdict() == Review
	}) {
		changed = append(changed, f.File)
	}
	return len(among(changed, since)) == 0, nil
}

// patchFor shows the edit to a finding's file, or else the whole change.
func (k *Checker) patchFor(ctx context.Context, result *Result, f Finding) (patch string, err error) {
	if f.File != "" {
		patch, err = k.trees.Patch(ctx, result.Base.Tree, result.Tree, f.File)
	}
	if patch == "" && err == nil {
		patch, err = k.trees.Patch(ctx, result.Base.Tree, result.Tree)
	}
	return secret.Mask(text.Cut(patch, 20_000)), err
}

// accept records an approval. With the last open finding, the checked tree
// becomes the baseline; work done since that check is still judged.
func (k *Checker) accept(who approval.Person, accepted Finding, checked git.Tree) error {
	if err := k.book.Record(who, approvedFinding, accepted.Hash, ""); err != nil {
		return err
	}
	if accepted.Blocks() {
		k.recordAccepted()
	}
	return k.close(checked, func(f Finding) bool { return f.Hash == accepted.Hash })
}

// close settles findings. With the last of them, the checked tree becomes the baseline,
// provided that it is there: the one whose change the working tree still has.
func (k *Checker) close(there git.Tree, settled func(Finding) bool) error {
	return k.update(func(now *state) {
		closed := false
		for _, result := range []*Result{now.Last, now.Standing} {
			if result != nil {
				closed = slices.ContainsFunc(result.Findings, settled)
				result.Findings = slices.DeleteFunc(result.Findings, settled)
				result.settle()
			}
		}
		if closed && now.Baseline != nil && now.Standing != nil && now.StandingPin != nil && now.Standing.Tree == there &&
			!slices.ContainsFunc(now.Standing.Findings, func(f Finding) bool { return !f.Inherited && !f.OfGoal() }) {
			now.moveBaseline(*now.StandingPin, now.Standing.At)
		}
	})
}

// AcceptTree makes the working tree the baseline as it is, findings and all.
func (k *Checker) AcceptTree(ctx context.Context, who approval.Person) error {
	if err := who.Present(); err != nil {
		return err
	}
	at := time.Now()
	pin, err := k.pinNow(ctx)
	if err != nil {
		return fmt.Errorf("taking a snapshot: %w", err)
	}
	k.recordAccepted()
	return k.update(func(s *state) {
		s.moveBaseline(pin, at)
		s.Last = nil
	})
}

// Advance makes the tree of a passed check the baseline.
func (k *Checker) Advance(ctx context.Context, passed *Result) error {
	pin, err := k.trees.Pin(ctx, passed.Tree)
	if err != nil {
		return err
	}
	return k.update(func(s *state) { s.moveBaseline(pin, passed.At) })
}

// Release drops what the last check said of a task that is no longer being worked on.
func (k *Checker) Release(task string) error {
	return k.update(func(s *state) {
		for _, result := range []*Result{s.Last, s.Standing} {
			if result != nil && result.Task == task {
				result.Task, result.Cases, result.Findings = "", nil, slices.DeleteFunc(result.Findings, Finding.OfGoal)
				result.settle()
			}
		}
	})
}

// pinIfOpen marks where git stood at a check, in case a person approves it later.
func (k *Checker) pinIfOpen(ctx context.Context, result *Result) (*git.Pin, error) {
	if result.Verdict == Pass {
		return nil, nil
	}
	pin, err := k.trees.Pin(ctx, result.Tree)
	return &pin, err
}
