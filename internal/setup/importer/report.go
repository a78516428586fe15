package importer

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/text"
)

const (
	maxSamples = 3  // names shown of each kind of item
	maxAlike   = 20 // files of one folder that are named with the same words
)

// Preview describes the plan: what comes in, and then all that does not.
func (plan *Plan) Preview() (said []string) {
	say := func(format string, args ...any) { said = append(said, text.Line(fmt.Sprintf(format, args...))) }
	fresh := plan.New()
	say("Found %s in %s; %d already here.", text.Count(len(plan.Items), "item"), text.Count(len(plan.Files), "file"),
		plan.Result().Skipped)
	if n := plan.Result().Forgotten; n > 0 {
		say("%s", memory.LeftOut(n))
	}
	kinds, items := group(fresh, func(it *Item) string { return it.Kind })
	for _, kind := range kinds {
		said = append(said, fmt.Sprintf("  %s: %d", kind, len(items[kind])))
		for i, it := range items[kind] {
			// What agents obey, or belay would run, is shown in full.
			if whole := it.obeyed || kind == "setting"; whole {
				said = append(said, "    "+text.Line(it.Name))
			} else if i < maxSamples {
				said = append(said, "    "+text.Cut(text.Line(it.Name), 100))
			}
		}
	}
	list := func(heading string, words func(*File) string) {
		files := slices.DeleteFunc(slices.Clone(plan.Files), func(f *File) bool { return words(f) == "" })
		if len(files) > 0 {
			say("%s (%s):", heading, text.Count(len(files), "file"))
		}
		keys, alike := group(files, func(f *File) string { return path.Dir(f.Path) + "\x00" + words(f) })
		for _, key := range keys {
			if f := alike[key][0]; len(alike[key]) > maxAlike && f.Fate != Unreadable {
				said = append(said,
					"  "+text.Line(fmt.Sprintf("%s/ (%d files; --json names each): %s", path.Dir(f.Path), len(alike[key]), words(f))))
				continue
			}
			for _, f := range alike[key] {
				said = append(said, "  "+text.Line(f.Path+": "+words(f)))
			}
		}
	}
	when := func(holds bool, words string) string {
		if holds {
			return words
		}
		return ""
	}
	list("Fields dropped", func(f *File) string { return strings.Join(f.Dropped, "; ") })
	list("Masked", func(f *File) string { return when(f.Masked, "it holds a secret") })
	list("Left out", func(f *File) string { return when(f.Fate == LeftOut, f.Why) })
	list("Could not be read", func(f *File) string { return when(f.Fate == Unreadable, f.Why) })
	return said
}

// group keeps the order in which keys first appear.
func group[T any](all []T, key func(T) string) (keys []string, by map[string][]T) {
	by = map[string][]T{}
	for _, one := range all {
		k := key(one)
		if by[k] == nil {
			keys = append(keys, k)
		}
		by[k] = append(by[k], one)
	}
	return keys, by
}

// A Result is what an import did.
type Result struct {
	Added      int `json:"added"`
	Skipped    int `json:"skipped"` // here already
	Forgotten  int `json:"forgotten"`
	Failed     int `json:"failed"`
	Unreadable int `json:"unreadable"`
	*Plan
}

// Result counts a plan that was applied.
func (plan *Plan) Result() Result {
	r := Result{Plan: plan}
	for _, it := range plan.Items {
		switch {
		case it.Here && it.Forgotten:
			r.Forgotten++
		case it.Here:
			r.Skipped++
		case it.Failed != "":
			r.Failed++
		default:
			r.Added++
		}
	}
	for _, f := range plan.Files {
		if f.Fate == Unreadable {
			r.Unreadable++
		}
	}
	return r
}

// Lines describes the result, with what to do next.
func (r Result) Lines() []string {
	said := []string{fmt.Sprintf("Imported: %d added, %d already here.", r.Added, r.Skipped)}
	waits, off := false, false
	for _, it := range r.New() {
		if it.Failed != "" {
			said = append(said,
				text.Line(fmt.Sprintf("Not stored: %s %q from %s: %s", it.Kind, text.Cut(it.Name, 60), it.From, it.Failed)))
			continue
		}
		waits = waits || slices.Contains([]string{string(planned), string(claimed), "setting"}, it.Kind)
		off = off || it.Kind == suppressedRule
	}
	if r.Unreadable > 0 {
		said = append(said,
			text.Count(r.Unreadable, "file")+" could not be read. Mend what you need and import again, which repeats nothing.")
	}
	if waits {
		said = append(said,
			"Nothing is approved yet: belay approve shows what waits. In a new project, belay init asks about the commands.")
	}
	if off {
		said = append(said, "To review the suppressed rules, run: belay rule list --all")
	}
	return said
}
