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
		c.Out = c.somewhereIn(files, l.values("--include -g --glob"))
	case l.has("-o --only-matching") && len(patterns) == 1 && keepsNames(patterns[0]):
		c.Out = namesOf(c.input(files), "=")
	case len(files) > 0:
		c.Out = shell.Derived(c.searchFiles(l, files, recursive, selects))
	case strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(c.Stdin, shell.Secret(wholeEnvironment), ""),
		shell.Unknown, "")) == "" && strings.Contains(c.Stdin, shell.Secret(wholeEnvironment)):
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

// searchFiles is what a search would print from. A credential file that is named
// counts outright; one that is only swept up counts if a line with a secret matches.
func (c *call) searchFiles(l commandLine, files []string, recursive bool, selects func(string) bool) string {
	if len(files) > mostFiles {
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

// somewhereIn lists files that a search finds by what belay does not look at.
func (c *call) somewhereIn(roots, names []string) string {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "!") })
	var out strings.Builder
	for _, root := range roots {
		switch {
		case !c.IsFolder(root):
			out.WriteString(root + "\n")
		case len(names) == 0 || len(names) > 16:
			out.WriteString(root + "/" + shell.Unknown + "\n")
		default:
			for _, name := range names {
				out.WriteString(root + "/" + shell.Unknown + "/" + filepath.Base(name) + "\n")
			}
		}
	}
	return out.String()
}

func printFolder(c *call) {
	l := c.getopt("-I -w --ignore")
	paths := l.operands
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if c.Remote != "" || l.has("-l -g -o -s -i -R -I --ignore") {
		return
	}
	if l.has("-d --directory") || !slices.ContainsFunc(paths, c.IsFolder) && shell.Known(paths[0]) {
		c.Out = strings.Join(paths, "\n") + "\n"
		return
	}
	folders := make([]string, len(paths)) // the list is made later, maybe after a cd
	for i, path := range paths {
		folders[i] = c.Abs(path)
	}
	c.List(func() (names []string) {
		for i, folder := range folders {
			entries, err := os.ReadDir(folder)
			if !shell.Known(folder) {
				names = append(names, shell.Unknown)
			} else if err != nil {
				names = append(names, paths[i])
			}
			for _, entry := range entries {
				if entry.Name()[0] != '.' || l.has("-a -A --all --almost-all") {
					names = append(names, entry.Name())
				}
			}
		}
		return names
	})
}

func printFound(c *call) {
	args, command := c.Args, []string(nil)
	if i := slices.IndexFunc(args, func(arg string) bool {
		return shell.Among(arg, "-x -X --exec --exec-batch")
	}); i >= 0 {
		args, command = args[:i], args[i+1:]
	}
	l := (&call{c.With(args),
		c.judge}).getopt("-e -t -d -E -S --extension --type --max-depth --exclude --changed-before --changed-within")
	patterns, roots := l.program("")
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var names []string
	for _, extension := range l.values("-e --extension") {
		names = append(names, "*."+strings.TrimPrefix(extension, "."))
	}
	if len(names) == 0 && len(patterns) == 1 {
		if name := strings.ReplaceAll(strings.Trim(patterns[0], "^$"), `\.`, "."); l.has("-g --glob") ||
			isDerived(name) && name[0] != '.' {
			names = []string{name}
		} else if len(name) > 1 && !strings.ContainsAny(name, `*+?[(|\`) {
			names = []string{"*" + name + map[bool]string{false: "*"}[strings.HasSuffix(patterns[0], "$")]}
		}
	}
	if c.Out = c.somewhereIn(roots, names); len(command) > 0 {
		c.Out = c.Exec(slices.Concat(command, shell.Items(c.Out, false)), shell.Unknown)
	}
}
