package handover

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

// Flags says what is wrong with the card as it is written, and how a reader or
// its writer should take that. A recovered card quotes the user, and gets none.
// Each starts with its name and a colon, which callers read in any language.
func (c *Card) Flags() (flags []string) {
	if c.Recovered {
		return nil
	}
	if c.Vague() {
		flags = append(flags, "vague: "+i18n.T("its next action names no file, command or thing"))
	}
	if c.bundled() {
		flags = append(flags, "bundled: "+i18n.T("its next action lists several jobs, where one belongs"))
	}
	for _, failed := range c.Failed {
		if approach := approachOf(failed); approach == "" {
			continue
		} else if approach == approachOf(c.Next) && lead(c.Next) == strings.TrimRight(c.Next, ".") {
			flags = append(flags, "contradicted: "+i18n.T("its next action is listed as already failed"))
		} else if slices.ContainsFunc(c.Keep, func(kept string) bool { return strings.EqualFold(kept, failed) }) {
			flags = append(flags, "contradicted: "+i18n.F("“%s” is listed both as failed and as kept", text.Cut(failed, 80)))
		}
	}
	return slices.Compact(flags)
}

// bundled reports a list of three jobs or more. "Edit this, then run that" is one job.
func (c *Card) bundled() bool {
	var parts []string
	for i, part := range strings.Split(c.Next, "`") {
		if i%2 == 0 { // skip code spans, where punctuation parts no jobs
			parts = append(parts, part)
		}
	}
	prose := strings.ToLower(strings.Join(parts, " "))
	numbered, joints := 0, strings.Count(prose, "; ")-strings.Count(prose, "; then ")-strings.Count(prose, "; also ")
	for word := range strings.FieldsSeq(prose) {
		next := strconv.Itoa(numbered + 1)
		switch word {
		case next + ".", next + ")", "(" + next + ")":
			numbered++
		case "also", "additionally", "separately", "또한", "별도로":
			joints++
		default:
			if strings.HasPrefix(word, string(rune('①'+numbered))) {
				numbered++
			}
		}
	}
	return numbered >= 3 || joints >= 2
}

// lead is a note up to where it gives its reason.
func lead(note string) string {
	for _, joint := range []string{": ", " (", " - ", " — ", "; ", ", ", ". ", " because "} {
		note, _, _ = strings.Cut(note, joint)
	}
	return strings.TrimRight(note, ".")
}

// approachOf is the same for "Tried raising the timeout: still hangs" and
// "Raise the timeout again".
func approachOf(note string) string {
	var stems []string
	for _, word := range strings.FieldsFunc(strings.ToLower(lead(note)), func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N)
	}) {
		switch word {
		case "try", "tried", "trying", "retry", "again", "to", "a", "an", "the", "failed", "다시", "시도", "실패":
		default:
			for _, ending := range []string{"ing", "ed", "e", "하기"} {
				word = strings.TrimSuffix(word, ending)
			}
			stems = append(stems, word)
		}
	}
	return strings.Join(stems, " ")
}

// gone lists the files that the next action names and later commits removed.
func (c *Card) gone(ctx context.Context, repo *git.Repo) (files []string, err error) {
	from, unknown := repo.Resolve(ctx, c.Head)
	if c.Head == "" || unknown != nil {
		return nil, nil //nolint:nilerr // a card from another clone cannot be compared
	}
	removed, err := repo.Ask(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=D", from, "HEAD", "--")
	// Korean particles follow a path without a space.
	inPath := func(r rune) bool {
		return r < unicode.MaxASCII && (unicode.In(r, unicode.L, unicode.N) || strings.ContainsRune("/_-.", r))
	}
	for path := range strings.SplitSeq(removed, "\x00") {
		before, after, named := strings.Cut(c.Next, path)
		if named && strings.ContainsAny(path, "./") && strings.TrimRightFunc(before, inPath) == before &&
			strings.IndexFunc(strings.TrimPrefix(after, "."), inPath) != 0 {
			files = append(files, path)
		}
	}
	return files, err
}
