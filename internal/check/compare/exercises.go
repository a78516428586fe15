package compare

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/list"
)

// exercises reports whether a test, with the helpers that it calls, both names
// something in the changed code and can fail. One that cannot be found may.
func (all *Edits) exercises(test placed) bool {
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
	uses := substance(lines, leaf(test.Name))
	return canFail(lines) && slices.ContainsFunc(all.code, func(e *edit) bool {
		for name := range substance(append(slices.Clip(e.outline(newSide).lines), e.Path), "") {
			isBoolean := slices.Contains([]string{"true", "false", "True", "False"}, name)
			if _, used := uses[name]; used && isName(name) && len(name) > 1 && !isBoolean {
				return true
			}
		}
		return e.now == nil
	})
}

func canFail(lines []string) bool {
	code := list.Filter(lines, func(line string) bool { return !isComment(line) })
	source := strings.ToLower(strings.Join(code, "\n"))
	return slices.ContainsFunc([]string{
		"assert", "expect", ".error", ".fatal", ".fail", "require.", "should", "raise", "throw", "verify", "check", "must",
		"panic", "equal", "output:", "(t, ",
	}, func(word string) bool { return strings.Contains(source, word) })
}
