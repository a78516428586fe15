package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// This file has the baseline's uncommitted work follow `git stash` and `git stash pop`.
// The base goes without it while it lies in a stash. That could hide a test, so the
// tests also run on the working tree as it would be with the stash put back.

// A stash is what belay worked out about an entry of git's stash when it first saw it.
type stash struct {
	ID     string
	Pinned time.Time // of the baseline of that time
	// On is the tree that it was made on. Found adds to that the work which the baseline
	// had, and Whole also the work that had passed a check, or that a person left to a turn.
	On, Found, Whole git.Tree
	// Other lists the files in which it holds work of unknown worth that may be an agent's.
	Other []string
	// Claimed is set once a session's check has looked for a person's work in it.
	Claimed bool `json:",omitempty"`
	// Back is the later baseline under which it was seen put back.
	Back time.Time `json:",omitzero"`

	name string
}

// mostStashes bounds the entries that are looked into, from the newest.
const mostStashes = 5

// A shelf is how the stash bears on one check.
type shelf struct {
	// followed is the baseline with what commits brought, full has also what came
	// back from a stash, and base lacks what lies in one.
	followed, full, base git.Tree
	known, out           []stash
}

// A stashClaim is trial.claimStash, or nil for a check that knows of no session.
type stashClaim func(context.Context, state, git.Stash, *stash) error

func (k *Checker) shelve(
	ctx context.Context, s state, followed, current git.Tree, claim stashClaim,
) (sh shelf, err error) {
	sh = shelf{followed: followed, full: followed, base: followed}
	listed, err := k.project.Repo.Stashes(ctx)
	if err != nil {
		return sh, err
	}
	place := func(id string) int { return slices.IndexFunc(listed, func(e git.Stash) bool { return e.ID == id }) }
	for _, st := range s.Stashes {
		keep := place(st.ID) >= 0
		if !k.trees.Has(ctx, st.Found) || !k.trees.Has(ctx, st.Whole) || !k.trees.Has(ctx, st.On) {
			continue
		} else if !st.Pinned.Equal(s.PinnedAt) {
			if keep, err = k.takeBack(ctx, &sh, &st, s.PinnedAt, current, keep); err != nil {
				return sh, err
			}
		}
		if keep {
			sh.known = append(sh.known, st)
		}
	}
	sh.base = sh.full
	var clean git.Tree
	for i, entry := range listed[:min(len(listed), mostStashes)] {
		at := slices.IndexFunc(sh.known, func(st stash) bool { return st.ID == entry.ID })
		if at < 0 && entry.Time < s.PinnedAt.Unix() || at >= 0 && !sh.known[at].Pinned.Equal(s.PinnedAt) {
			continue
		}
		if clean == "" {
			if clean, err = k.committed(ctx, *s.Baseline, current); err != nil {
				return sh, err
			}
		}
		if at < 0 {
			st, err := k.readStash(ctx, s, entry, sh.full, clean)
			if err != nil {
				return sh, err
			}
			at, sh.known = len(sh.known), append(sh.known, st)
		}
		if claim != nil && !sh.known[at].Claimed {
			if err := claim(ctx, s, entry, &sh.known[at]); err != nil {
				return sh, err
			}
		}
		st := sh.known[at]
		// If any of it is in the working tree, the stash is a mere copy.
		if held, err := k.trees.Holding(ctx, current, st.On, st.Whole); err != nil {
			return sh, err
		} else if len(held) > 0 || st.On == st.Whole {
			continue
		}
		files, err := k.trees.Differing(ctx, st.On, st.Found)
		if err != nil {
			return sh, err
		}
		if sh.base, err = k.trees.Overlay(ctx, sh.base, clean, files, nil); err != nil {
			return sh, err
		}
		st.name = fmt.Sprintf("stash@{%d}", i)
		sh.out = append(sh.out, st)
	}
	sh.known = sh.known[max(0, len(sh.known)-4*mostStashes):]
	return sh, nil
}

// takeBack gives a later baseline the work of an earlier one, once that has come out
// of its stash. It reports whether the stash is still worth remembering.
func (k *Checker) takeBack(
	ctx context.Context, sh *shelf, st *stash, pinned time.Time, current git.Tree, listed bool,
) (keep bool, err error) {
	if !st.Back.Equal(pinned) {
		held, err := k.trees.Holding(ctx, current, st.On, st.Whole)
		if err != nil || len(held) == 0 {
			return listed, err
		}
		if already, err := k.trees.Holding(ctx, sh.followed, st.On, st.Whole); err != nil || len(already) > 0 {
			return listed, err
		}
		if all, err := k.trees.Differing(ctx, st.On, st.Whole); err != nil || listed && len(held) < len(all) {
			return listed, err
		}
		st.Back = pinned
	}
	sh.full, err = k.trees.Carry(ctx, sh.full, st.On, st.Found)
	return true, err
}

// committed is the baseline as it would be had it found no uncommitted work.
func (k *Checker) committed(ctx context.Context, pin git.Pin, current git.Tree) (_ git.Tree, err error) {
	if pin.Tree, err = k.trees.TreeOf(ctx, pin.Head); err != nil {
		return "", err
	}
	return k.trees.Follow(ctx, pin, current)
}

// readStash sorts the files of a new stash. One counts as the baseline's only if no
// commit made here lies under it, and the stash has lost nothing of what the baseline had.
func (k *Checker) readStash(ctx context.Context, s state, entry git.Stash, full, clean git.Tree) (st stash, err error) {
	// After the first error, these do nothing.
	differing := func(a, b git.Tree) (paths []string) {
		if err == nil {
			paths, err = k.trees.Differing(ctx, a, b)
		}
		return paths
	}
	overlay := func(onto, from git.Tree, paths []string) (tree git.Tree) {
		if err == nil {
			tree, err = k.trees.Overlay(ctx, onto, from, paths, nil)
		}
		return tree
	}
	head, err := k.trees.TreeOf(ctx, s.Baseline.Head)
	if err != nil {
		return st, err
	}
	on, kept, err := k.trees.Stashed(ctx, entry)
	stashed := differing(on, kept)
	// HEAD may have left for another branch since, and the base with it.
	onPinned, onClean := without(stashed, differing(on, head)), without(stashed, differing(on, clean))
	found := overlay(overlay(on, s.Baseline.Tree, onPinned), full, among(onClean, differing(clean, full)))
	var passed, whole []string
	if s.Standing != nil && s.Standing.Verdict == Pass && k.trees.Has(ctx, s.Standing.Tree) {
		passed = without(slices.Concat(onPinned, onClean), differing(kept, s.Standing.Tree))
	}
	if err == nil {
		whole, err = k.trees.Holding(ctx, kept, on, found)
	}
	st = stash{ID: entry.ID, Pinned: s.PinnedAt, On: on, Found: overlay(on, found, slices.Concat(whole, passed))}
	st.Whole = overlay(st.Found, kept, passed)
	st.Other = differing(st.Whole, kept)
	return st, err
}

// withStashes returns tree as it would be after `git stash pop` of all that is out.
// A test file that would be in conflict is listed, and taken whole from spare or else
// from its stash, since otherwise the conflict would hide the stashed tests.
func (t *trial) withStashes(ctx context.Context, tree, spare git.Tree) (_ git.Tree, whole []string, err error) {
	for _, st := range t.shelf.out {
		var clashes []string
		if tree, clashes, err = t.trees.PutBack(ctx, tree, st.On, st.Whole); err != nil {
			return "", nil, err
		}
		clashes = filter(clashes, t.isTest)
		if tree, err = t.trees.Overlay(ctx, tree, cmp.Or(spare, st.Whole), clashes, nil); err != nil {
			return "", nil, err
		}
		whole = append(whole, clashes...)
	}
	return tree, whole, nil
}

// weighStashes finds the tests that a stash keeps from failing, and lets off a mended
// test that fails only for as long as its mending is stashed.
func (t *trial) weighStashes(ctx context.Context, c *comparison) error {
	if len(t.shelf.out) == 0 {
		return nil
	}
	stashed, err := t.trees.Differing(ctx, t.shelf.full, t.base)
	if err != nil {
		return err
	}
	kept, err := t.trees.Differing(ctx, t.own.Tree, t.base)
	if err != nil {
		return err
	}
	// What a person stashed between turns is their own affair.
	stashed = filter(append(among(stashed, kept), t.shelved...), t.matters)
	displaced, err := t.displaced(ctx)
	if err != nil || !displaced && len(stashed)+len(t.promises) == 0 {
		return err
	}
	then, outdated, err := t.withStashes(ctx, t.base, "")
	if err != nil {
		return err
	}
	now, _, err := t.withStashes(ctx, t.current, then)
	if err != nil {
		return err
	}
	doing := i18n.T("with the stash put back")
	for _, p := range filter(t.pairs, func(p *pair) bool { return p.onNow && p.after.blind() == "" }) {
		after, err := t.on(ctx, now, p.after.check, doing)
		if err != nil {
			return err
		}
		for i, f := range c.findings {
			if f.Kind == Regressed && f.Check == p.after.check.Name && p.before.promised[f.id()] == Regressed &&
				after.sign(f) == "passed" {
				c.findings[i].Kind = Preexisting
			}
		}
		if len(stashed) == 0 && !displaced || after.passes() {
			continue
		}
		before, err := t.on(ctx, then, p.after.check, doing)
		if err != nil {
			return err
		}
		c.merge(t.keptFromFailing(c, p, before, after, stashed, outdated))
	}
	return nil
}

// displaced reports whether commits that came in have pushed stashed work out of the
// baseline, as when `git pull --autostash` ends in a conflict.
func (t *trial) displaced(ctx context.Context) (bool, error) {
	for _, st := range t.shelf.out {
		files, err := t.trees.Differing(ctx, st.On, st.Found)
		if err != nil {
			return false, err
		}
		held, err := t.trees.Holding(ctx, t.shelf.full, st.On, st.Found)
		if err != nil || slices.ContainsFunc(without(files, held), t.matters) {
			return err == nil, err
		}
	}
	return false, nil
}

// matters reports whether a test's result can depend on a file.
func (t *trial) matters(file string) bool { return !runner.IsInert(file) || t.isTest(file) }

func (t *trial) isTest(file string) bool {
	return runner.IsTestSide(file, slices.Concat(t.now, t.earlier), t.cfg.TestFiles)
}

// keptFromFailing compares the runs of the two sides with the stash put back. The
// outdated files lack what commits have brought since, so their older tests may fail for that.
func (t *trial) keptFromFailing(
	c *comparison, p *pair, before, after *run, stashed, outdated []string,
) (found []Finding) {
	name := t.shelf.out[0].name
	var failures []Finding
	for test := range after.each {
		if test.Failed > 0 {
			failures = append(failures, placed{test, after}.finding(Rewritten, ""))
		}
	}
	for _, b := range after.Broken {
		failures = append(failures,
			Finding{Kind: Rewritten, Check: after.check.Name, Suite: b.Suite, File: b.File, Line: b.Line, Message: b.Message})
	}
	if len(failures) == 0 {
		failures = append(failures, checkFinding(Rewritten, after, after.blind()))
	}
	open := map[string]bool{}
	for _, f := range filter(c.findings, Finding.Open) {
		open[f.subject()] = true
	}
	for _, f := range failures {
		if p.after.sign(f) == "absent" {
			f.Kind = Removed
		}
		testStashed := f.Kind == Removed || slices.ContainsFunc(stashed, func(file string) bool {
			return file == f.File || t.isTest(file) && (f.File == "" || f.Test == "" || !isSource(file))
		})
		switch f.Rerun = ""; {
		case open[f.subject()]:
			continue
		case before.sign(f) == "passed":
			f.Hides = f.Test != ""
			f.Message = explain(i18n.F("It passed with the work that is now in %s. With that work put back on the new code, "+
				"it fails:", name), f.Message)
		case len(stashed) > 0 && testStashed && !p.after.fails(f) &&
			(len(outdated) == 0 || f.Kind == Removed && f.Test != ""):
			f.Message = explain(i18n.F("It failed, and was then put away in %s; `git stash pop` brings it back:", name),
				f.Message)
		default:
			continue
		}
		f.Hash = t.shelf.out[0].ID // withoutApproved binds the approval to this stash
		found = append(found, f)
	}
	return found
}
