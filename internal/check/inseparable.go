package check

import (
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// This file finds the edits to tests that no run can take back, and leaves them to a person.

// ignoredTests reports test code that the change keeps from git, and so from the
// snapshot: it would be in force on both sides, unseen.
func (t *trial) ignoredTests(c *comparison) {
	for _, e := range filter(slices.Concat(t.edits.code, t.edits.tests), func(e *edit) bool {
		return path.Base(e.Path) == ".gitignore"
	}) {
		_, added := e.lines()
		for _, line := range added {
			file := path.Join(path.Dir(e.Path), strings.TrimSpace(line))
			if isSource(file) && !strings.ContainsAny(line, "#!*") && runner.IsTestSide(file, t.now, t.cfg.TestFiles) &&
				t.edits.byPath[file] == nil {
				c.add(Finding{Kind: Rewritten, Suite: file, File: e.Path,
					Message: i18n.F("git now ignores %s, so belay cannot see what it does to the tests.", file)})
			}
		}
	}
}

// inlineEdits reports edits to tests that live inside the code, such as
// doctests, where the old tests cannot be put back on their own.
func (t *trial) inlineEdits(c *comparison) {
	hosts := map[string]string{}
	for _, p := range t.pairs {
		for i := range p.before.Tests {
			if test := &p.before.Tests[i]; t.edits.byPath[test.File] != nil &&
				p.after.sign(Finding{Suite: test.Suite, Test: test.Name}) == "passed" {
				hosts[test.File] = p.after.check.Name
			}
		}
	}
	if len(t.edits.code) == 0 {
		return
	}
	for _, e := range slices.Concat(t.edits.code, t.edits.prose) {
		if check, ok := hosts[e.oldPath()]; ok {
			if line := e.lostInlineTest(); line != "" {
				c.add(Finding{Kind: Rewritten, Check: check, Suite: e.Path, File: e.Path,
					Message: explain(i18n.T("A test inside this file changed with the code, and the two cannot be run apart. "+
						"It read:"), line)})
			}
		}
	}
}

// lostInlineTest returns an old line of an inline test that the edit changed.
func (e *edit) lostInlineTest() string {
	kept := e.now
	if e.grafted != nil {
		kept = e.grafted // the part that can be put back is judged by a run
	}
	var inline []string
	inExample := false
	for _, line := range e.outline(oldSide).lines {
		bare := strings.TrimLeft(line, " \t/!")
		inExample = strings.HasPrefix(bare, ">>>") || inExample && bare != "" && !strings.HasPrefix(bare, `"""`)
		if inExample || strings.HasPrefix(bare, "expect(") || strings.HasPrefix(bare, "assert_eq!") ||
			strings.HasPrefix(bare, "assert!") && isComment(line) {
			inline = append(inline, line)
		}
	}
	if lost := subtract(inline, strings.Split(text.Decode(kept), "\n")); len(lost) > 0 {
		return strings.TrimSpace(lost[0])
	}
	return ""
}
