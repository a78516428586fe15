package check

import (
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
)

// match finds the test that a case names, with all its rows if it is a table. A
// full name wins over a bare one. ambiguity lists the matches if there are several.
func match(name string, runs []*run) (tests []placed, ambiguity string) {
	want := spelled(name)
	for _, fits := range []func(t tally, own string) bool{
		func(t tally, own string) bool {
			return want == spelled(own) || strings.HasSuffix(want, " "+spelled(own)) && slices.ContainsFunc(
				[]string{t.Suite, t.File, path.Base(t.Suite)}, func(place string) bool { return want == spelled(place+" "+own) })
		},
		func(_ tally, own string) bool {
			return strings.HasSuffix(spelled(own), " "+want) && strings.HasSuffix(want, spelled(leaf(own)))
		},
	} {
		var names []string
		for _, r := range runs {
			for t := range r.each {
				own := t.Name
				if !fits(t, own) {
					if own = root(own); own == t.Name || !fits(t, own) {
						continue
					}
				}
				tests = append(tests, placed{t, r})
				if full := t.Suite + "::" + own; !slices.Contains(names, full) && len(names) < 10 {
					names = append(names, full)
				}
			}
		}
		if len(names) > 1 {
			return nil, i18n.F("%s is ambiguous. Bind the case to one of:\n%s", name, strings.Join(names, "\n"))
		}
		if len(tests) > 0 {
			// Go lists a parent beside its rows, and one skipped row does not undo the rest.
			if slices.ContainsFunc(tests, func(t placed) bool { return t.Passed > 0 && root(t.Name) != t.Name }) {
				tests = filter(tests, func(t placed) bool { return t.Passed+t.Failed > 0 })
			} else if rows := filter(tests, func(t placed) bool { return root(t.Name) != t.Name }); len(rows) > 0 {
				tests = rows
			}
			return tests, ""
		}
	}
	return nil, ""
}

// spelled makes the ways of joining the parts of a test's name alike.
func spelled(name string) string {
	if !strings.ContainsAny(name, ":>›#.") {
		return name
	}
	for _, separator := range [...]string{"::", " > ", " › ", "#", "."} {
		name = strings.ReplaceAll(name, separator, " ")
	}
	return name
}
