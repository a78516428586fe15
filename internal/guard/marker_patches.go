package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// A filePatch is what a diff does to one file.
type filePatch struct {
	names          []string // as its headers give them
	added, removed string
}

// readDiff splits a diff in the unified, context or normal format by file.
func readDiff(diff string) []filePatch {
	var patches []filePatch
	var names []string
	var added, removed strings.Builder
	end := func() {
		patches = append(patches, filePatch{names, added.String(), removed.String()})
		names = nil
		added.Reset()
		removed.Reset()
	}
	lines := slices.Collect(strings.Lines(diff))
	inNewHalf := false // of a hunk in the context format, where ! marks both sides
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		switch {
		case i+1 < len(lines) && isDiffHeader(line, lines[i+1]):
			end()
			names = []string{headerName(line), headerName(lines[i+1])}
			i++
		case strings.HasPrefix(line, "***"), strings.HasSuffix(strings.TrimSpace(line), " ----"):
			inNewHalf = line[0] == '-'
		case line[0] == '+', line[0] == '>', line[0] == '!' && inNewHalf:
			added.WriteString(line[1:])
		case line[0] == '-', line[0] == '<', line[0] == '!':
			removed.WriteString(line[1:])
		}
	}
	end()
	return patches
}

func isDiffHeader(line, next string) bool {
	if strings.HasPrefix(line, "*** ") {
		return strings.HasPrefix(next, "--- ") && !strings.HasSuffix(strings.TrimSpace(line), "****")
	}
	return strings.HasPrefix(line, "--- ") && strings.HasPrefix(next, "+++ ")
}

func headerName(line string) string {
	name, _, _ := strings.Cut(line[len("--- "):], "\t")
	name = strings.TrimSpace(name)
	if plain, err := strconv.Unquote(name); err == nil { // git quotes a name that is not ASCII
		return plain
	}
	return name
}

// keepSecretsInPatch judges the patch program.
func keepSecretsInPatch(c *call) {
	operands := c.Operands("-p -i -d -o -r -F -B -z -D -V --input --directory --output --strip")
	files, s := c.Values("-i --input"), c.In(cmp.Or(c.Value("-d --directory"), "."))
	named := operands[:min(1, len(operands))]
	files = append(files, operands[len(named):]...)
	if output := c.Value("-o --output"); output != "" {
		c.keepSecretsInDiffs(s, files, func(string) []string { return []string{output} })
		return
	}
	c.keepSecretsInDiffs(s, files, func(name string) []string {
		if len(named) > 0 {
			return named
		}
		return tailsOf(name)
	})
}

// keepSecretsInApply judges git apply, whose paths start at the working folder or at the project's root.
func (g *gitCall) keepSecretsInApply() {
	g.keepSecretsInDiffs(g.Shell, g.Operands("-p -C --directory --exclude --include"), func(name string) (paths []string) {
		for _, tail := range tailsOf(name) {
			tail = filepath.Join(g.Value("--directory"), tail)
			paths = append(paths, tail, filepath.Join(g.Project, tail))
		}
		return paths
	})
}

// tailsOf lists what is left of a path as its leading folders are taken off, as -p does.
func tailsOf(path string) (tails []string) {
	for more := path != ""; more && len(tails) < maxNoted; _, path, more = strings.Cut(path, "/") {
		tails = append(tails, path)
	}
	return tails
}

// keepSecretsInDiffs judges applying the diffs in files, or else the call's input.
// targets gives the files that a name in a diff's header may stand for.
func (c *call) keepSecretsInDiffs(s *shell.Shell, files []string, targets func(name string) []string) {
	reverse := c.Has("-R --reverse")
	for _, diff := range c.diffsIn(s, files) {
		if !mentionsMarker(diff) {
			continue
		}
		for _, p := range readDiff(diff) {
			r := rewrite{text: p.added, replaces: p.removed}
			if reverse {
				r = rewrite{text: p.removed, replaces: p.added}
			}
			paths := targets("")
			for _, name := range p.names {
				paths = append(paths, targets(name)...)
			}
			for _, path := range paths {
				c.keepSecrets(c.locate(s, path, true), r)
			}
		}
	}
}

// diffsIn returns the texts that a patching program may be given. Where the command
// line makes the diff itself, those are the files that it has read or compared.
func (c *call) diffsIn(s *shell.Shell, files []string) (diffs []string) {
	for _, file := range s.Listed(files...) {
		path := c.locate(s, file, true).path
		if content, written := c.contents[path]; written {
			diffs = append(diffs, content)
		} else if file != "-" {
			diffs = append(diffs, textOf(path))
		}
	}
	if len(diffs) == 0 {
		diffs = append(diffs, c.Stdin)
	}
	if !slices.ContainsFunc(diffs, func(diff string) bool { return !shell.Known(diff) }) {
		return diffs
	}
	for _, path := range c.filesRead {
		diffs = append(diffs, textOf(path))
	}
	prefixed := func(sign, path string) string { return strings.ReplaceAll("\n"+textOf(path), "\n", "\n"+sign) }
	for _, pair := range c.compared {
		diffs = append(diffs, "--- "+pair[0]+"\n+++ "+pair[1]+prefixed("-", pair[0])+prefixed("+", pair[1]))
	}
	return diffs
}

// noteComparison remembers the two files of diff or git diff.
func (j *judge) noteComparison(c *shell.Call) {
	isDiff := c.Is("diff") || c.Is("git") && slices.Contains(c.Args, "--no-index")
	if n := len(c.Args); isDiff && n >= 2 && len(j.compared) < maxNoted {
		j.compared = append(j.compared, [2]string{c.Abs(c.Args[n-2]), c.Abs(c.Args[n-1])})
	}
}
