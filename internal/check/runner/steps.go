package runner

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner/report"
)

// A launch is one start of a runner; for node:test, one file of it.
type launch struct {
	tool, dir, file string
	failed          bool
}

// note records an invocation. Build tools report theirs in pieces, so there
// only a test that comes again shows a new one.
func (r *run) note(tool, dir string, rep *report.Report) {
	in := launch{tool: tool, dir: dir, failed: hasFailure(rep.Tests, rep.Broken)}
	if len(rep.Tests) > 0 {
		in.file = rep.Tests[0].File
	} else if len(rep.Broken) > 0 {
		in.file = rep.Broken[0].File
	}
	if hasWord([]string{"cargo", "maven", "gradle", "dotnet"}, tool) {
		if len(rep.Tests) > 0 {
			in.file = rep.Tests[0].Suite + " " + rep.Tests[0].Name
		}
		same := func(old launch) bool { return old.tool == tool && old.dir == dir }
		again := func(old launch) bool { return same(old) && old.file == in.file }
		if i := slices.IndexFunc(r.started, same); i >= 0 && !slices.ContainsFunc(r.started, again) {
			r.started[i].failed = r.started[i].failed || in.failed
			return
		}
	}
	r.started = append(r.started, in)
}

// expand expands the command from the files where it ran.
func (r *run) expand() *expansion {
	x := &expansion{read: func(file string) string { return readText(filepath.Join(r.opts.Root, file)) }}
	x.packages = func() (dirs []string) {
		_ = filepath.WalkDir(r.opts.Root, func(file string, entry fs.DirEntry, err error) error {
			rel := r.relative(r.opts.Root, file)
			if err == nil && entry.IsDir() && (foreign(rel+"/x") || r.worktreeOf(rel) != "") {
				return fs.SkipDir
			}
			if path.Base(rel) == "package.json" {
				dirs = append(dirs, path.Dir(rel))
			}
			return nil
		})
		return dirs
	}
	x.shell(r.check.Command, scope{dir: path.Clean(r.check.Dir)})
	return x
}

// markHiddenSteps cuts the run when failing tests stopped further steps, or
// took the exit code by which those would have spoken.
func (r *run) markHiddenSteps() {
	if r.result.Exit != 0 && slices.ContainsFunc(r.started, func(in launch) bool { return in.failed }) &&
		hidesSteps(r.expand().steps, r.started) {
		r.result.Cut = append(r.result.Cut, "")
	}
}

func hidesSteps(steps []step, started []launch) bool {
	seen, failed := make([]bool, len(steps)), make([]bool, len(steps))
	type claim struct {
		step int
		file string
	}
	claimed := map[claim]bool{}
	// Invocations go first to a step in their own folder, then to any of their runner.
	for _, exact := range []bool{true, false} {
		started = slices.DeleteFunc(slices.Clone(started), func(in launch) bool {
			file := ""
			if in.tool == "node:test" {
				file = in.file
			}
			for i, s := range steps {
				if !claimed[claim{i, file}] && (exact && s.ran(in) || !exact && !seen[i] && s.tool() == in.tool && in.tool != "") {
					claimed[claim{i, file}], seen[i], failed[i] = true, true, failed[i] || in.failed
					return true
				}
			}
			return false
		})
	}
	guessed := -1 // a program that belay cannot see into, and that ran the failing tests
	if !slices.Contains(failed, true) {
		for i, s := range steps {
			if s.tool() == "" && s.judges() && (guessed < 0 || s.aboutTests() || !steps[guessed].aboutTests()) {
				guessed = i
			}
		}
		if guessed < 0 {
			return false
		}
		seen[guessed], failed[guessed] = true, true
	}
	// The order in which one runner's invocations are read is not known, so any of them may be the last.
	for at, red := range steps {
		if !failed[at] {
			continue
		}
		for i := at + 1; i < len(steps); i++ {
			if seen[i] && steps[i].member == red.member {
				at, red = i, steps[i]
			}
		}
		for i, s := range steps {
			beside := s.member != "" && red.member != "" && s.member != red.member
			switch {
			case seen[i] || s.optional || !s.judges() || s.excludes(red.scope) || i < at && !beside:
			case beside && s.tool() == "" && anySeen(steps, seen, func(other step) bool { return other.member == s.member }):
			case anySeen(steps, seen, func(other step) bool { return other.excludes(s.scope) }):
			case at == guessed && s.script != "" && s.script == red.script && s.tool() == "":
			default:
				return true
			}
		}
	}
	return false
}

func anySeen(steps []step, seen []bool, is func(step) bool) bool {
	for i, s := range steps {
		if seen[i] && is(s) {
			return true
		}
	}
	return false
}

// ran reports whether an invocation fits the step's runner, folder and files.
func (s step) ran(in launch) bool {
	if in.tool != "node:test" {
		return in.tool != "" && s.tool() == in.tool && s.dir == in.dir
	}
	if s.tool() != in.tool && !hasWord([]string{"node", "tsx"}, programOf(s.argv)) {
		return false
	}
	named := false
	for _, word := range operands(s.argv[1:]) {
		glob := path.Join(s.dir, word)
		if within(glob, in.file) || matchGlob(glob, in.file) {
			return true
		}
		named = named || isScript(word)
	}
	return !named && s.tool() == in.tool && within(s.dir, in.file) && (inTestFolder(in.file) || isTestFile(in.file))
}

// tool names the known runner that a step starts, or is "".
func (s step) tool() string {
	if !s.judges() {
		return ""
	}
	for i, word := range s.argv {
		switch name, rest := path.Base(word), s.argv[i+1:]; {
		case hasWord([]string{"pytest", "unittest", "jest", "vitest", "mocha", "rspec", "phpunit", "nextest"}, name):
			return name
		case name == "jest.js" || name == "react-scripts" && hasWord(rest, "test"):
			return "jest"
		case name == "manage.py" && hasWord(rest, "test"):
			return "unittest"
		case name == "--test" && hasWord([]string{"node", "tsx"}, programOf(s.argv)):
			return "node:test"
		case hasWord([]string{"go", "cargo", "dotnet"}, name) && hasWord(rest, "test"):
			return name
		case name == "gotestsum":
			return "go"
		case (name == "mvn" || name == "mvnw") && hasWord(rest, "test", "verify", "package", "install"):
			return "maven"
		case (name == "gradle" || name == "gradlew") && hasWord(rest, "test", "check", "build"):
			return "gradle"
		}
	}
	return ""
}

// judges reports whether a step could find fault with the code, unlike one that prints, tidies or publishes.
func (s step) judges() bool {
	switch words := s.argv; programOf(words) {
	case "", ":", "[", "test", "true", "false", "echo", "printf", "exit", "return", "set", "unset", "export", "shift",
		"trap", "wait", "sleep", "read",
		"cat", "tee", "head", "tail", "sed", "ls", "pwd", "date", "rm", "rmdir", "rimraf", "mkdir", "cp", "mv", "ln",
		"touch", "chmod", "kill",
		"find", "pushd", "popd", "break", "continue", "command", "which", "source", "deactivate", "open", "xdg-open",
		"codecov", "coveralls", "genhtml":
		return false
	case "docker", "docker-compose":
		return !hasWord(words, "down", "stop", "rm", "kill", "logs")
	case "coverage", "report":
		return hasWord(words, "run") || strings.Contains(strings.Join(words, " "), "--fail-under")
	default:
		return after(words, "tool") != "cover" && (after(words, "-m") != "coverage" || hasWord(words, "run"))
	}
}

func (s step) aboutTests() bool { return aboutTests(strings.Join(s.argv, " ")) }

func aboutTests(name string) bool {
	return containsAny(strings.ToLower(name), "test", "spec", "check", "verify", "e2e")
}

// explainIdleMake refuses a run in which make took a test target for a file that is up to date.
func (r *run) explainIdleMake() {
	res := &r.result
	target := ""
	if containsAny(res.Output, "is up to date", "Nothing to be done") {
		said := regexp.MustCompile(
			"(?m)^g?make(?:\\[\\d+\\])?: (?:[`'‘](\\S+)['’] is up to date|Nothing to be done for [`'‘](\\S+)['’])")
		for _, m := range said.FindAllStringSubmatch(res.Output, -1) {
			name := m[1] + m[2]
			if aboutTests(name) && exists(filepath.Join(r.dir, name)) &&
				(!res.Reported || m[1] != "" && hasWord(r.expand().unphony, path.Join(r.check.Dir, name))) {
				target = name
			}
		}
	}
	// make says nothing of a prerequisite, or with -s, and speaks the user's language.
	if target == "" && !r.direct && !res.Reported {
		for _, file := range r.expand().unphony {
			if name := path.Base(file); hasWord([]string{"test", "tests", "spec", "check", "e2e"}, name) &&
				exists(filepath.Join(r.opts.Root, file)) {
				target = name
			}
		}
	}
	if target != "" {
		r.unrunnable("make takes the target %s for the file or folder of that name, and does not run it: add `.PHONY: "+
			"%s` to the Makefile", target, target)
	}
}
