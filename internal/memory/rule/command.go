package rule

import (
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// A trace is what a command line would run and write. It reads no file.
type trace struct {
	calls   []*shell.Call
	changes []Change
}

func follow(command, dir string) *trace {
	t := &trace{}
	shell.Walk(command, dir, func(string) string { return shell.Unknown }, t)
	return t
}

func (t *trace) Call(c *shell.Call) {
	t.calls = append(t.calls, c)
	if c.Is("tee") {
		for _, file := range c.Operands("") {
			t.Write(c.Shell, file, c.Stdin, c.Has("-a --append"))
		}
	}
}

func (t *trace) Write(s *shell.Shell, file, content string, appends bool) {
	if file = s.Abs(file); s.Remote == "" && shell.Known(file) && !strings.HasPrefix(file, "/dev/") {
		t.changes = append(t.changes, Change{Path: file, Added: shell.Bare(content), Whole: !appends})
	}
}

func (*trace) Read(*shell.Shell, string) string           { return shell.Unknown }
func (*trace) Script(*shell.Shell, string) string         { return shell.Unknown }
func (*trace) Opaque(*shell.Shell, shell.Opacity, string) {}
func (*trace) Saves() int                                 { return 0 }
func (*trace) Doubt(_, _, _ int)                          {}

func runs(pattern string, calls []*shell.Call) bool {
	words := strings.Fields(pattern)
	return len(words) > 0 && slices.ContainsFunc(calls, func(c *shell.Call) bool { return matchCall(words, c) })
}

// matchCall reports whether c is the pattern's program, with its options anywhere
// and its other words in order. A plain first word is a subcommand, which only
// options may precede: `git push` is not in `git stash push`.
func matchCall(words []string, c *shell.Call) bool {
	if !matchWord(strings.ToLower(words[0]), c.Name) {
		return false
	}
	rest, first := c.Args, true
	for _, word := range words[1:] {
		matches := func(arg string) bool { return matchWord(word, arg) }
		if word[0] == '-' {
			if !c.Has(strings.ReplaceAll(word, "|", " ")) && !slices.ContainsFunc(c.Args, matches) {
				return false
			}
			continue
		}
		at := slices.IndexFunc(rest, matches)
		if at < 0 || first && !strings.ContainsAny(word, "*./") && !onlyOptions(rest[:at]) {
			return false
		}
		rest, first = rest[at+1:], false
	}
	return true
}

// onlyOptions reports whether each argument is an option or may be one's value.
func onlyOptions(args []string) bool {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !strings.HasPrefix(args[i-1], "-")) {
			return false
		}
	}
	return true
}

// matchWord never matches an argument with spaces, which is prose.
func matchWord(pattern, word string) bool {
	if strings.ContainsAny(word, " \n") {
		return false
	}
	for choice := range strings.SplitSeq(pattern, "|") {
		// Without slashes, a star matches any text.
		if ok, _ := path.Match(strings.ReplaceAll(choice, "/", "\x00"), strings.ReplaceAll(word, "/", "\x00")); ok ||
			choice == word {
			return true
		}
	}
	return false
}
