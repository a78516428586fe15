package guard

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/secret"
)

func printMatches(c *call) {
	valued := "-e -f -m -A -B -C -d --regexp --file --max-count --context --include --exclude --exclude-dir"
	if c.Is("rg") {
		valued += " -g -t -T -r -j -M --glob --type --replace --max-depth"
	}
	l := c.getopt(valued)
	patterns, files := l.program("-e -f --regexp --file")
	if l.has("--files") {
		files = l.operands
	}
	recursive := l.has("-r -R --recursive") || c.Is("rg ag ack") && (len(files) > 0 || c.Stdin == shell.NoInput)
	if recursive && len(files) == 0 {
		files = []string{"."}
	}
	selects := c.lineSelector(l, patterns)
	switch {
	case l.has("-q --quiet --silent"):
		c.Out = ""
	case l.has("-c --count"):
	case l.has("-l -L --files --files-with-matches --files-without-match") && len(files) > 0:
		c.Out = c.unknownFilesIn(files, l.values("--include -g --glob"))
	case l.has("-o --only-matching") && len(patterns) == 1 && keepsNames(patterns[0]):
		c.Out = withoutValues(c.input(files), "=")
	case len(files) > 0:
		c.Out = shell.Derived(c.searchFiles(l, files, recursive, selects))
	case isWholeEnvironment(c.Stdin):
		c.Out = c.searchEnvironment(patterns, selects, l.has("-v --invert-match"))
	case l.has("-o -n --only-matching"):
		c.Out = shell.Derived(c.Stdin)
	default:
		in := c.input(nil)
		narrow := func(lines []string) []string {
			return slices.DeleteFunc(lines, func(line string) bool { return shell.Known(line) && !selects(line) })
		}
		if shell.HasListing(in) && shell.Derived(in) == shell.Unknown {
			c.List(func() []string { return narrow(c.Listed(shell.Items(in, false)...)) })
		} else {
			c.Out = strings.Join(narrow(shell.Items(in, false)), "\n") + "\n"
		}
	}
}

// isWholeEnvironment reports whether input is the output of env, with no other known text.
func isWholeEnvironment(input string) bool {
	mark := shell.Secret(wholeEnvironment)
	rest := strings.ReplaceAll(strings.ReplaceAll(input, mark, ""), shell.Unknown, "")
	return strings.Contains(input, mark) && strings.TrimSpace(rest) == ""
}

// keepsNames reports whether grep -o with a pattern stops before a line's value.
func keepsNames(pattern string) bool {
	name, closed := strings.CutSuffix(pattern, "=")
	literal := name != "" && strings.Trim(name, "^ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
	return literal || (closed || strings.HasPrefix(name, "^")) && isAnyName(name)
}

// lineSelector returns grep's test of a line. With a pattern that it cannot read, every line passes.
func (c *call) lineSelector(l commandLine, patterns []string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp {
		var choices []string
		for _, pattern := range patterns {
			if l.has("-F --fixed-strings") || c.Is("fgrep") {
				pattern = regexp.QuoteMeta(pattern)
			} else if !l.has("-E -P --extended-regexp") && c.Is("grep ggrep zgrep") {
				pattern = strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `\+`, "+", `\?`, "?", `\{`, "{", `\}`, "}",
					"|", `\|`, "(", `\(`, ")", `\)`, "+", `\+`, "?", `\?`, "{", `\{`, "}", `\}`).Replace(pattern)
			}
			choices = append(choices, pattern)
		}
		expression := "(?:" + strings.Join(choices, "|") + ")"
		if l.has("-x --line-regexp") {
			expression = "^" + expression + "$"
		} else if l.has("-w --word-regexp") {
			expression = `\b` + expression + `\b`
		}
		if l.has("-i --ignore-case") {
			expression = "(?i)" + expression
		}
		if !shell.Known(expression) || len(expression) > 1024 || l.has("-f --file") {
			return nil
		}
		re, _ := regexp.Compile(expression)
		return re
	})
	inverted := l.has("-v --invert-match")
	return func(line string) bool { return compiled() == nil || compiled().MatchString(line) != inverted }
}

// searchFiles returns the content that a search would print from. A credential file
// that the command names always counts. One that it only reaches through a folder
// or a list counts if the search selects a line with a secret.
func (c *call) searchFiles(l commandLine, files []string, recursive bool, selects func(string) bool) string {
	if len(files) > maxFiles {
		return c.input(files)
	}
	var swept, named []string
	for _, file := range files {
		switch {
		case shell.HasListing(file):
			swept = append(swept, c.Listed(file)...)
		case !c.IsFolder(file):
			named = append(named, file)
		case recursive && isCredentialFolder(c.Abs(file)):
			named = append(named, file)
		case recursive && (!c.Is("rg ag") || l.has("-u --no-ignore")):
			entries, _ := os.ReadDir(c.Abs(file))
			for _, entry := range entries {
				swept = append(swept, filepath.Join(file, entry.Name()))
			}
		}
	}
	only, except := l.values("--include"), l.values("--exclude -g --glob")
	for _, file := range swept {
		if !namesCredential(c.Abs(file)) {
			continue
		}
		fits := func(pattern string) bool {
			ok, _ := filepath.Match(strings.TrimPrefix(pattern, "!"), filepath.Base(file))
			return ok
		}
		if slices.ContainsFunc(except, fits) || len(only) > 0 && !slices.ContainsFunc(only, fits) {
			continue
		}
		if !shell.Known(file) || slices.ContainsFunc(shell.Items(textOf(c.Abs(file)), false), func(line string) bool {
			return selects(line) && len(secret.Find(line)) > 0
		}) {
			named = append(named, file)
		}
	}
	if len(named) == 0 {
		return shell.Unknown
	}
	return c.input(named)
}
