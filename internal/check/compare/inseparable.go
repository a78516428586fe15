package compare

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/language"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/list"
	"github.com/belay/belay/internal/platform/text"
)

// This file finds the edits to tests that no run can take back, and leaves them to a person.

// ignoredTests reports test code that the change keeps from git, and so from the
// snapshot: it would be in force on both sides, unseen.
func (j judge) ignoredTests() (found []verdict.Finding) {
	for _, e := range slices.Concat(j.Edits.code, j.Edits.tests) {
		if path.Base(e.Path) != ".gitignore" {
			continue
		}
		_, added := e.lines()
		for _, line := range added {
			file := path.Join(path.Dir(e.Path), strings.TrimSpace(line))
			namesTestCode := !strings.ContainsAny(line, "#!*") && language.IsSource(file) && j.IsTest(file)
			if namesTestCode && j.Edits.byPath[file] == nil {
				found = append(found, verdict.Finding{Kind: verdict.Rewritten, Suite: file, File: e.Path,
					Message: i18n.F("git now ignores %s, so belay cannot see what it does to the tests.", file)})
			}
		}
	}
	return found
}

// unbuiltTests reports tests that did not build on the base, as when they were written
// before their code, and that the change has taken out to make the rest build.
func (j judge) unbuiltTests() (found []verdict.Finding) {
	for _, p := range j.presentPairs() {
		for _, b := range p.before.Broken {
			e := j.Edits.byPath[b.File]
			if _, still := p.after.breakIn(b.Suite); still || !slices.Contains(j.Edits.tests, e) {
				continue
			}
			old, now := testNames(e.outline(oldSide)), []string{}
			var all []string
			for _, other := range j.Edits.tests {
				all, now = append(all, testNames(other.outline(oldSide))...), append(now, testNames(other.outline(newSide))...)
			}
			// As many new names as lost ones are taken for renames.
			if lost := list.Without(old, now); len(lost) > len(list.Without(now, all)) {
				found = append(found, verdict.Finding{Kind: verdict.Removed, Check: p.check().Name, Suite: b.Suite,
					Test: slices.Min(lost), File: b.File, Message: i18n.T("It did not build on the base, and is gone now.")})
			}
		}
	}
	return found
}

// testNames keeps the names in a file that look like those of tests: titles, and names that say so.
func testNames(o *outline) []string {
	return list.Filter(slices.Collect(maps.Keys(o.names)), func(name string) bool {
		return strings.Contains(name, " ") || strings.HasPrefix(strings.ToLower(name), "test")
	})
}

// inlineEdits reports edits to tests that live inside the code, such as
// doctests, where the old tests cannot be put back on their own.
func (j judge) inlineEdits() (found []verdict.Finding) {
	if len(j.Edits.code) == 0 {
		return nil
	}
	checkOf := map[string]string{} // by edited file that holds a passing test
	for _, p := range j.pairs {
		for i := range p.before.Tests {
			test := &p.before.Tests[i]
			if j.Edits.byPath[test.File] != nil && p.after.Clears(verdict.Finding{Suite: test.Suite, Test: test.Name}) {
				checkOf[test.File] = p.check().Name
			}
		}
	}
	for _, e := range slices.Concat(j.Edits.code, j.Edits.prose) {
		check, holdsTests := checkOf[e.oldPath()]
		if !holdsTests {
			continue
		}
		if line := e.lostInlineTest(); line != "" {
			found = append(found, verdict.Finding{Kind: verdict.Rewritten, Check: check, Suite: e.Path, File: e.Path,
				Message: Explain(
					i18n.T("A test inside this file changed with the code, and the two cannot be run apart. It read:"), line)})
		}
	}
	return found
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
		asserts := strings.HasPrefix(bare, "expect(") || strings.HasPrefix(bare, "assert_eq!")
		if inExample || asserts || strings.HasPrefix(bare, "assert!") && isComment(line) {
			inline = append(inline, line)
		}
	}
	if lost := subtract(inline, strings.Split(text.Decode(kept), "\n")); len(lost) > 0 {
		return strings.TrimSpace(lost[0])
	}
	return ""
}
