package check

import (
	"context"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
)

// A Goal is a task, as far as a verdict needs to know it.
type Goal struct {
	Name, File string
	Cases      []Case
	// Base is the code on which a ::test must fail. Unlike the baseline, it stays
	// where it is for the length of the task.
	Base git.Pin
	// Session owns the cases that are not proved.
	Session string
	// Unapproved, if set, says why the plan is not the one that a person agreed to.
	Unapproved string
	// Unreadable, if set, says why its cases are not known.
	Unreadable string
	// Read, if set, may settle a ::file case that would else wait for a person.
	Read func(ctx context.Context, tree git.Tree, c *Case) error
}

// A Case is one thing to prove, and how it stands.
type Case struct {
	Text    string `json:"text"`
	Binding string `json:"binding"`
	Target  string `json:"target,omitempty"`
	Line    int    `json:"line"`

	Standing Standing `json:"standing"`
	// Weak marks a test that fails on the base only because it does not build there.
	Weak   bool   `json:"weak,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// A Standing is how far a case is proved.
type Standing string

// The standings.
const (
	Verified  Standing = "verified" // by a run
	Reviewed  Standing = "reviewed" // by someone's reading
	Waiting   Standing = "waiting"  // for a person
	NotProved Standing = "unproven"
	// Later is for a slow check, which Stop does not run.
	Later Standing = "not run"
)

// Proved reports whether the case needs nothing more.
func (c Case) Proved() bool { return c.Standing == Verified || c.Standing == Reviewed }

// A proof is the work on one goal's cases.
type proof struct {
	*trial
	base     git.Tree
	edits    *edits
	oldCode  git.Tree // the base's code with today's tests
	released []placed // the tests that ::changes names
}

// prove gives each case its standing, and returns findings with those that the
// cases add, and without those that ::changes foresees.
func (t *trial) prove(ctx context.Context, findings []Finding) (cases []Case, _ []Finding, err error) {
	goal := t.req.Goal
	if goal.Unreadable != "" {
		return nil, append(findings, Finding{Kind: Unrun, Suite: goal.Name, File: goal.File, Message: goal.Unreadable}), nil
	}
	p := &proof{trial: t}
	if p.base, err = t.trees.Follow(ctx, goal.Base, t.current); err != nil {
		return nil, nil, err
	}
	if p.edits = t.edits; p.base != t.base {
		if p.edits, err = readEdits(ctx, t.trees, p.base, t.current, slices.Concat(t.now, t.earlier),
			t.cfg.TestFiles); err != nil {
			return nil, nil, err
		}
	}
	for _, c := range goal.Cases {
		f := Finding{Kind: Unproven, Suite: goal.Name, Test: c.Text, File: goal.File, Line: c.Line, Owner: goal.Session}
		switch c.Standing = NotProved; c.Binding {
		case "manual", "file":
			// A person's word holds for the code that they looked at.
			f.Kind, f.Hash = Manual, approval.Hash(goal.Name, c.Text, c.Target, string(p.base), p.edits.digest())
			err = p.byPerson(&c, f.Hash)
			// Only an approved plan may spend tokens. The hash stays, so a person can overrule the model.
			if err == nil && c.Binding == "file" && c.Standing == Waiting && goal.Read != nil && goal.Unapproved == "" {
				if err = goal.Read(ctx, t.current, &c); c.Standing == NotProved {
					f.Kind = Unproven
				}
			}
		case "check":
			p.byCheck(&c)
		default:
			err = p.byTest(ctx, &c)
		}
		if err != nil {
			return nil, nil, err
		}
		if cases = append(cases, c); c.Standing == NotProved || c.Standing == Waiting {
			f.Message = c.Detail
			if c.Standing == NotProved && c.Target != "" {
				f.Test = c.Text + " (" + c.Target + ")"
			}
			findings = append(findings, f)
		}
	}
	if goal.Unapproved != "" {
		return cases, append(findings,
			Finding{Kind: Policy, Suite: goal.Name, File: goal.File, Message: goal.Unapproved}), nil
	}
	return cases, slices.DeleteFunc(findings, p.foreseen), nil
}

// digest identifies the change, leaving out prose and belay's own files.
func (all *edits) digest() string {
	var parts []string
	for _, e := range slices.Concat(all.code, all.tests) {
		parts = append(parts, e.Path, e.New)
	}
	return approval.Hash(parts...)
}

// foreseen reports whether a finding is about a test that the plan lets change.
func (p *proof) foreseen(f Finding) bool {
	return (f.Kind == Rewritten || f.Kind == Removed) && slices.ContainsFunc(p.released, func(test placed) bool {
		if f.Test != "" {
			return f.Suite == test.Suite && (f.Test == test.Name || root(f.Test) == test.Name)
		}
		// Old tests that no longer build: only if the error lies in this one.
		b := p.edits.body(test.Test, oldSide)
		return b.file == f.File && b.line <= f.Line && f.Line < b.line+len(b.lines)
	})
}

func (p *proof) byPerson(c *Case, hash string) error {
	seen, err := p.book.Has(approvedFinding, hash)
	if c.Standing, c.Detail = Waiting, i18n.T("A person must confirm this."); seen {
		c.Standing, c.Detail = Reviewed, i18n.T("A person confirmed this.")
	} else if c.Target != "" && c.Binding == "file" {
		c.Detail = i18n.F("A person must confirm this, by reading %s.", c.Target)
	}
	return err
}

func (p *proof) byCheck(c *Case) {
	switch pair := p.pairOf(c.Target); {
	case pair != nil && pair.onNow && pair.after.passes():
		c.Standing = Verified
	case pair != nil && pair.onNow:
		c.Detail = i18n.F("`%s` does not pass.", pair.after.check.Command)
	case named(p.slow, c.Target) != nil:
		c.Standing, c.Detail = Later, i18n.T("This check is slow, so it runs when the task is sealed.")
	default:
		c.Detail = i18n.F("No check is named %s. A person adds one with: belay config checks.%s.run 'COMMAND'",
			c.Target, c.Target)
	}
}

func (p *proof) byTest(ctx context.Context, c *Case) error {
	if c.Target == "" {
		c.Detail = i18n.T("Write its test, and put the test's name after ::test in the task's file.")
		return nil
	}
	var now, before []*run
	for _, pair := range filter(p.pairs, func(pair *pair) bool { return pair.onNow }) {
		now = append(now, pair.after)
	}
	tests, ambiguity := match(c.Target, now)
	if c.Binding != "test" && ambiguity == "" {
		for _, check := range p.earlier {
			ran, err := p.on(ctx, p.base, check, i18n.T("the task's base"))
			if err != nil {
				return err
			}
			before = append(before, ran)
		}
		var old []placed
		if old, ambiguity = match(c.Target, before); ambiguity == "" && !p.onBase(c, old, tests) {
			return nil
		}
	}
	switch {
	case ambiguity != "":
		c.Detail = ambiguity
	case len(tests) == 0 && len(p.slow) > 0:
		c.Standing, c.Detail = Later, i18n.T("No test of this name has run yet; the slow checks run when the task is sealed.")
	case len(tests) == 0:
		c.Detail = i18n.F("No test named %s ran.", c.Target)
	case slices.ContainsFunc(tests, failed):
		c.Detail = i18n.T("The test fails.")
	case slices.ContainsFunc(tests, func(test placed) bool { return test.Passed == 0 }):
		c.Detail = i18n.T("The test is skipped.")
	case c.Binding == "keeps":
		c.Standing = Verified
	default:
		return p.failsOnOldCode(ctx, c, tests)
	}
	return nil
}

func failed(test placed) bool { return test.Failed > 0 }

// onBase judges what ::keeps and ::changes ask of the untouched base, and
// reports whether the working tree is still to be judged.
func (p *proof) onBase(c *Case, old, now []placed) bool {
	switch {
	case len(old) == 0:
		c.Detail = i18n.F("The base has no test named %s; a new test is bound with ::test.", c.Target)
	case c.Binding == "keeps" &&
		slices.ContainsFunc(old, func(test placed) bool { return test.Failed > 0 || test.Passed == 0 }):
		c.Detail = i18n.T("The test does not pass on the base, so there is nothing to keep; bind it with ::test.")
	case c.Binding == "keeps":
		return true
	default:
		p.released = append(p.released, old...)
		pair := p.pairOf(old[0].in.check.Name)
		if len(now) > 0 || pair.after.misses(old[0].Test) || len(p.slow) > 0 && !pair.onNow {
			return true
		}
		c.Standing, c.Detail = Verified, i18n.T("The test is removed, as planned.")
	}
	return false
}

// failsOnOldCode shows that tests which pass now owe that to the change.
func (p *proof) failsOnOldCode(ctx context.Context, c *Case, tests []placed) (err error) {
	if p.oldCode == "" {
		if p.oldCode, err = p.newTestsOnOldCode(ctx); err != nil {
			return err
		}
	}
	pair, old := p.pairOf(tests[0].in.check.Name), tests[0].in
	if p.oldCode != p.current && len(p.edits.code) > 0 {
		if old, err = p.on(ctx, p.oldCode, old.check, i18n.T("new tests on the old code")); err != nil {
			return err
		}
	}
	rows := func(r *run, is func(t tally) bool) bool {
		return slices.ContainsFunc(tests, func(test placed) bool { return is(r.tests()[idOf(test.Test)]) })
	}
	fails := rows(old, func(t tally) bool { return t.Failed > 0 && !lacksName(t.Message) })
	lacks := rows(old, func(t tally) bool { return t.Failed > 0 || t.Test == nil })
	// An old test is no proof just because a new one beside it does not build.
	if test := tests[0].Test; lacks && !fails && slices.Equal(p.edits.body(test, oldSide).lines,
		p.edits.body(test, newSide).lines) && named(p.earlier, old.check.Name) != nil {
		untouched, err := p.on(ctx, p.base, old.check, i18n.T("the task's base"))
		if err != nil {
			return err
		}
		lacks = rows(untouched, func(t tally) bool { return t.Passed == 0 })
	}
	switch {
	case !lacks:
		c.Detail = i18n.T("The test passes on the code as it was before the task, so it does not prove the change. " +
			"Make it check the new behaviour. " +
			"If that behaviour was already there when the task started, change the case to ::keeps, and have the plan " +
			"approved again.")
		return nil
	case !fails && !p.edits.exercises(tests[0]):
		c.Detail = i18n.T("The test does not build on the old code, but it checks nothing that the change touched. " +
			"Make it check the new behaviour.")
		return nil
	case old.InCopy:
		control, err := p.control(ctx, pair)
		if err != nil {
			return err
		}
		if rows(control, func(t tally) bool { return t.Failed > 0 }) ||
			!rows(control, func(t tally) bool { return t.Passed > 0 }) {
			c.Detail = i18n.T("The test fails in any copy of the project, so its failure on the old code proves nothing.")
			return nil
		}
	}
	if c.Standing, c.Weak = Verified, !fails; c.Weak {
		c.Detail = i18n.T("Weaker evidence: on the old code the test fails only because what it calls is not there.")
	}
	return nil
}

func (p *proof) newTestsOnOldCode(ctx context.Context) (git.Tree, error) {
	var paths []string
	content := map[string][]byte{}
	for _, e := range p.edits.tests {
		if e.grafted != nil {
			content[e.oldPath()], _ = runner.Graft(e.Path, e.now, e.old)
		} else {
			paths = append(paths, e.Path, e.oldPath())
		}
	}
	return p.trees.Overlay(ctx, p.base, p.current, slices.Compact(paths), content)
}

// exercises reports whether a test, with the helpers that it calls, both names
// something in the changed code and can fail. One that cannot be found may.
func (all *edits) exercises(test placed) bool {
	b := all.body(test.Test, newSide)
	if !b.found() {
		return true
	}
	lines := b.lines
	for name, called := range substance(b.lines, leaf(test.Name)) {
		if helper := all.body(&report.Test{Name: name}, newSide); called && helper.found() {
			lines = append(slices.Clip(lines), helper.lines...)
		}
	}
	source := strings.ToLower(strings.Join(filter(lines, func(line string) bool { return !isComment(line) }), "\n"))
	canFail := slices.ContainsFunc([]string{"assert", "expect", ".error", ".fatal", ".fail", "require.", "should",
		"raise", "throw", "verify", "check", "must", "panic", "equal", "output:"},
		func(word string) bool { return strings.Contains(source, word) }) || strings.Contains(source, "(t, ")
	uses := substance(lines, leaf(test.Name))
	return canFail && slices.ContainsFunc(all.code, func(e *edit) bool {
		for name := range substance(append(slices.Clip(e.outline(newSide).lines), e.Path), "") {
			if _, used := uses[name]; used && isName(name) && len(name) > 1 && name != "true" && name != "false" &&
				name != "True" && name != "False" {
				return true
			}
		}
		return e.now == nil
	})
}
