package verdict

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belay/belay/internal/approval"
	"github.com/belay/belay/internal/git"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/text"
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
// the findings of the last check. Failures are accepted only one by one. Unless
// thorough, it looks for new commands only when that check met one.
func (k *Checker) Waiting(ctx context.Context, thorough bool) ([]approval.Item, error) {
	last, err := k.Last()
	if err != nil {
		return nil, err
	}
	items, err := k.Untrusted(ctx, thorough)
	if err != nil || last == nil {
		return items, err
	}
	shown := map[string]bool{}
	for _, f := range filter(last.Findings, func(f Finding) bool { return f.Hash != "" }) {
		item := approval.Item{
			ID: approval.ID(f.Hash), Kind: string(f.Kind), Title: f.Title(), Detail: f.Message, Deliberate: f.Kind.Verdict() == Fail,
			Grant: func(who approval.Person) error { return k.accept(who, f) },
		}
		if !item.Deliberate && !f.OfGoal() && !shown[f.File] {
			shown[f.File] = true
			patch, err := k.patchFor(ctx, last, f)
			if err != nil {
				return nil, err
			}
			item.Detail += "\n" + patch
		}
		items = append(items, item)
	}
	return items, nil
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
func (k *Checker) accept(who approval.Person, accepted Finding) error {
	if err := k.book.Record(who, approvedFinding, accepted.Hash, ""); err != nil {
		return err
	}
	if accepted.Blocks() {
		k.recordAccepted()
	}
	return k.close(func(f Finding) bool { return f.Hash == accepted.Hash })
}

func (k *Checker) close(settled func(Finding) bool) error {
	return k.update(func(now *state) {
		closed := false
		for _, result := range []*Result{now.Last, now.Standing} {
			if result != nil {
				closed = slices.ContainsFunc(result.Findings, settled)
				result.Findings = slices.DeleteFunc(result.Findings, settled)
				result.settle()
			}
		}
		if closed && now.Baseline != nil && now.Standing != nil && now.StandingPin != nil &&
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
