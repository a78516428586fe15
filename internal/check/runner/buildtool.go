package runner

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/internal/platform/text"
)

// An invocation is one start of a tool, as a shim or a hook noted it.
type invocation struct {
	folder string // its own, in the run's private folder
	dir    string // where it started
	args   []string
}

// noteCall is shim code that notes an invocation and names its folder in $call.
func noteCall(tool string) string {
	return `call=$(mktemp -d "$out/` + tool + `-call.XXXXXX") || exit
printf '%s\0' "$(pwd -P)" "$@" >"$call/args"
`
}

// invocations returns the noted starts of a tool.
func (r *run) invocations(tool string) []invocation {
	entries, _ := os.ReadDir(r.opts.Temp)
	var all []invocation
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), tool+"-call.") {
			continue
		}
		if data, err := os.ReadFile(r.temp(entry.Name(), "args")); err == nil {
			words := strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
			all = append(all, invocation{r.temp(entry.Name()), words[0], words[1:]})
		}
	}
	return all
}

// option returns the value of "--name value" or "--name=value", or "".
func (in invocation) option(name string) string {
	for i, arg := range in.args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		} else if arg == name && i+1 < len(in.args) {
			return in.args[i+1]
		}
	}
	return ""
}

func (in invocation) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(in.dir, name)
}

// callsProgram reports whether argv starts one of the programs, by any path.
func callsProgram(argv []string, programs ...string) bool {
	if len(argv) == 0 {
		return false
	}
	name := filepath.Base(argv[0])
	return slices.Contains(programs, strings.TrimSuffix(name, filepath.Ext(name)))
}

// outermost drops the folders that lie in an earlier one.
func outermost(dirs []string) []string {
	var kept []string
	for _, dir := range dirs {
		if nearest(kept, dir) == "" {
			kept = append(kept, dir)
		}
	}
	return kept
}

// anyUnder reports whether a file below dir matches.
func (p *project) anyUnder(dir string, match func(file string) bool) bool {
	return slices.ContainsFunc(p.under(dir), match)
}

// freshIn returns the reports written during the run into folders with one of
// the names, anywhere below dir. It stays out of classes and dependencies.
func (r *run) freshIn(dir, glob string, names ...string) []string {
	var files []string
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch base := entry.Name(); {
		case err != nil || !entry.IsDir() || name == dir:
			return nil
		case slices.Contains(names, base):
			files = append(files, r.fresh(name, glob)...)
		case base[0] != '.' && base != "node_modules" && base != "classes" && base != "test-classes":
			return nil
		}
		return fs.SkipDir
	})
	return files
}

// A buildLog keeps the first lines of a build tool's output that tell of errors.
type buildLog []string

func (l *buildLog) add(line string) {
	if line = text.Cut(strings.TrimSpace(line), 1000); line != "" && len(*l) < 200 && !slices.Contains(*l, line) {
		*l = append(*l, line)
	}
}

// with returns the first line that holds one of the parts, or "".
func (l buildLog) with(parts ...string) string {
	for _, line := range l {
		if containsAny(line, parts...) {
			return line
		}
	}
	return ""
}

// failure is the log as a build error, from the first line that names a place
// in a source file. What was not built ran no tests, so the run is cut.
func (l buildLog) failure() *report.Report {
	place := regexp.MustCompile(`^(?:e: )?(?:file://)?(.+?\.(?:java|kts?|scala|groovy|cs|fs|vb))(?::\[|: ?\(|\(|: ?)(\d+)`)
	var b report.Break
	for i, line := range l {
		if m := place.FindStringSubmatch(line); m != nil {
			b.File, l = m[1], l[i:]
			b.Line, _ = strconv.Atoi(m[2])
			break
		}
	}
	b.Message = text.Cut(text.Head(strings.Join(l, "\n"), 20), report.MaxMessage)
	return &report.Report{Broken: []report.Break{b}, Cut: []string{""}}
}

func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.ShellQuote(word)
	}
	return strings.Join(quoted, " ")
}
