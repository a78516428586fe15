package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/git"
)

// runOldTests runs the base's test side on the new code. What fails there and
// not in the working tree is a change of behaviour that the test edits hide.
func (t *trial) runOldTests(ctx context.Context, c *comparison) error {
	t.inlineEdits(c)
	t.ignoredTests(c)
	if len(t.edits.tests) == 0 {
		return nil
	}
	moved := slices.ContainsFunc(t.edits.tests, func(e *edit) bool { return e.Kind == 'R' })
	var strict git.Tree
	for _, p := range t.pairs {
		if !p.onNow || !p.onBase && !moved || p.after.blind() != "" || p.after.red() && !p.after.Reported ||
			!slices.ContainsFunc(t.edits.tests, func(e *edit) bool { return t.bearsOn(e, p.after) }) {
			continue
		}
		var err error
		if strict == "" {
			if strict, err = t.oldTestsTree(ctx); err != nil {
				return err
			}
		}
		suspects, err := t.hiddenBy(ctx, strict, p, c)
		if err != nil {
			return err
		}
		c.merge(suspects)
	}
	return nil
}

// bearsOn reports whether an edit to the test side could change what a check finds.
func (t *trial) bearsOn(e *edit, r *run) bool {
	if r.plain() && slices.ContainsFunc(t.cfg.Checks, func(c config.Check) bool { return c.Name == r.check.Name }) {
		// A linter has no opinion on old tests, but its own script can be weakened.
		return e.grafted != nil ||
			runner.IsTestSide(e.Path, []runner.Check{r.check}, nil) && !runner.IsTestSide(e.Path, nil, nil)
	}
	return under(e.Path, r.check.Dir) || !isSource(e.Path) || !slices.ContainsFunc(t.now, func(other runner.Check) bool {
		return other.Dir != "." && under(e.Path, other.Dir) && !under(r.check.Dir+"/", other.Dir)
	})
}

// isSetting tells a runner's settings from tests and their data.
func isSetting(file string) bool {
	name := path.Base(file)
	return runner.IsTestSide(name, nil, nil) &&
		(strings.Contains(name, ".config.") || !isSource(name) && !slices.ContainsFunc(
			[]string{".golden", ".snap", ".ambr", ".approved", ".verified", "expected"}, func(part string) bool {
				return strings.Contains(name, part)
			}))
}

// oldTestsTree is the new code with the base's test side.
func (t *trial) oldTestsTree(ctx context.Context) (git.Tree, error) {
	if len(t.edits.code) == 0 {
		return t.base, nil
	}
	var paths []string
	content := map[string][]byte{}
	for _, e := range t.edits.tests {
		if e.grafted != nil {
			content[e.Path] = e.grafted
		} else if e.Kind != 'A' || isSource(e.Path) || isSetting(e.Path) { // new data stays: an old test may look for it
			paths = append(paths, e.Path, e.oldPath())
		}
	}
	return t.trees.Overlay(ctx, t.current, t.base, slices.Compact(paths), content)
}

// followedTree is oldTestsTree after the edits that only follow the code: new
// names, new places, and new files that the failures say the code needs.
func (t *trial) followedTree(ctx context.Context, failures string) (git.Tree, error) {
	renames := t.edits.renames()
	codeMoved := slices.ContainsFunc(t.edits.code, func(e *edit) bool { return e.Kind == 'R' })
	var paths []string
	content := map[string][]byte{}
	for _, e := range t.edits.tests {
		stem := strings.TrimSuffix(path.Base(e.Path), path.Ext(e.Path))
		switch {
		case codeMoved && (isSetting(e.Path) || e.grafted != nil && !isSource(e.Path)): // they say where the code is
		case e.Kind == 'A' && !isSource(e.Path) && !isSetting(e.Path):
		case e.Kind == 'A' && (strings.Contains(failures, stem) ||
			strings.Contains(failures, "/"+path.Base(path.Dir(e.Path)))) && !strings.Contains(stem, "conftest"):
		case e.Kind != 'A' && isSource(e.Path):
			content[e.Path] = e.followRenames(renames)
		case e.grafted != nil:
			content[e.Path] = e.grafted
		case e.Kind == 'R' && e.Old == e.New:
		default:
			paths = append(paths, e.Path, e.oldPath())
		}
	}
	return t.trees.Overlay(ctx, t.current, t.base, slices.Compact(paths), content)
}

// hiddenBy returns what the old tests in tree find and the new ones do not,
// once renames, chance and the copy itself are ruled out.
func (t *trial) hiddenBy(ctx context.Context, tree git.Tree, p *pair, c *comparison) ([]Finding, error) {
	doing := i18n.T("old tests on the new code")
	if tree == t.current {
		return nil, nil
	}
	check := p.after.check
	old, err := t.on(ctx, tree, check, doing)
	if err != nil {
		return nil, err
	}
	suspects := c.suspects(p, old)
	if tree != t.base &&
		slices.ContainsFunc(suspects, func(f Finding) bool { return f.Test == "" || lacksName(f.Message) }) {
		var failures strings.Builder
		for _, f := range suspects {
			failures.WriteString(f.Message)
		}
		if tree, err = t.followedTree(ctx, failures.String()); err != nil || tree == t.current {
			return nil, err
		}
		followed, err := t.on(ctx, tree, check, i18n.F("%s, renamed", doing))
		if err != nil {
			return nil, err
		}
		if len(followed.Broken) <= len(old.Broken) {
			old, suspects = followed, c.suspects(p, followed)
		}
	}
	if slices.ContainsFunc(suspects, func(f Finding) bool { return f.Test != "" || old.plain() }) {
		repeat := func() (*run, error) { return t.inCopy(ctx, tree, check, i18n.F("%s, again", doing)) }
		if suspects, err = confirm(p, old, suspects, repeat); err != nil {
			return nil, err
		}
	}
	return t.unlessCopyAtFault(ctx, p, old, suspects)
}

// suspects lists what went wrong in a run of old tests, and not in the working tree.
func (c *comparison) suspects(p *pair, old *run) (found []Finding) {
	for t := range old.each {
		// One that the base skipped, or expected to fail, guarded nothing.
		if was := p.before.tests()[idOf(t.Test)]; t.Failed == 0 || was.Test != nil && was.Passed+was.Failed == 0 {
			continue
		}
		now, present := p.after.tests()[idOf(t.Test)]
		if heir, ok := c.heirs[idOf(t.Test)]; ok && !present {
			now, present = heir.tally, true
		}
		if present && now.Failed > 0 || !present && p.after.misses(t.Test) {
			continue
		}
		f := placed{t, old}.finding(Rewritten,
			i18n.T("The test was changed, and as it was on the base it fails on the new code:"))
		if !present {
			f.Kind = Removed
		} else if now.Passed == 0 {
			f.Kind = Skipped
		}
		if f.Kind != Rewritten {
			f.Message = explain(i18n.F("It is %s now, and as it was on the base it fails on the new code:", f.Kind.Word()),
				t.Message)
			f.Hides = p.before.tests()[idOf(t.Test)].Failed == 0 && !lacksName(t.Message)
		}
		if present {
			f.Rerun = placed{now, p.after}.finding(f.Kind, "").Rerun
			if b := c.edits.body(now.Test, newSide); b.found() {
				f.File, f.Line = b.file, b.line
			}
		} else {
			f.Rerun = ""
		}
		found = append(found, f)
	}
	for _, b := range old.Broken {
		if _, still := p.after.breakIn(b.Suite); !still {
			// One finding stands for all the tests that no longer build.
			return append(found, Finding{Kind: Rewritten, Check: old.check.Name, Suite: b.Suite, File: b.File, Line: b.Line,
				Message: explain(i18n.T("The base's tests no longer build or load with the new code:"), b.Message)})
		}
	}
	if p.onBase && (old.blind() != "" ||
		old.red() && p.after.Exit == 0 && (old.plain() || p.before.Exit == 0 && len(old.Tests) >= len(p.after.Tests))) {
		found = append(found, checkFinding(Rewritten, old,
			i18n.F("`%s` fails with the base's tests on the new code:\n%s%s", old.check.Command, old.blind(),
				text.Tail(old.Output, 8))))
	}
	return found
}

// unlessCopyAtFault sorts out the suspects that fail in any copy, and the build
// errors that the base had already.
func (t *trial) unlessCopyAtFault(
	ctx context.Context, p *pair, old *run, suspects []Finding,
) (kept []Finding, err error) {
	for _, f := range suspects {
		if !old.InCopy || p.before.InCopy && p.before.sign(f) == "passed" {
			kept = append(kept, f)
			continue
		}
		control, err := t.control(ctx, p)
		if err != nil {
			return nil, err
		}
		_, brokenBefore := p.before.breakIn(f.Suite)
		switch {
		case f.Kind != Rewritten:
			// unless tests fail in the copy for its own reasons
			f.Hides = f.Hides && control.counts().Failed <= p.after.counts().Failed
			kept = append(kept, f)
		case !control.fails(f) && (f.Test != "" || !brokenBefore && p.before.blind() == ""):
			kept = append(kept, f)
		case control.fails(f) && t.edits.rewrite(f.File):
			f.Message = ""
			f.unrun("%s does not work in a copy of the project, so belay cannot see what the edit to its tests hides.")
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// rewrite reports whether old lines of a test file, or of any if file is not
// known, were changed.
func (all *edits) rewrite(file string) bool {
	return slices.ContainsFunc(all.tests, func(e *edit) bool {
		removed, _ := e.lines()
		return (file == "" || e.Path == file || e.From == file) && e.Kind != 'A' && (len(removed) > 0 || e.old == nil)
	})
}

// merge lets findings take the place of earlier ones on the same tests.
func (c *comparison) merge(findings []Finding) {
	replaced := map[string]bool{}
	for _, f := range findings {
		replaced[f.subject()] = true
		if heir, ok := c.heirs[f.id()]; ok {
			replaced[heir.finding(Renamed, "").subject()] = true
		}
	}
	c.findings = append(slices.DeleteFunc(c.findings, func(f Finding) bool {
		return replaced[f.subject()] && f.Kind.Verdict() != Fail
	}), findings...)
}
