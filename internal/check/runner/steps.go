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

// note records a launch. A build tool gives several reports for one launch, so
// its report counts as a new launch only if it repeats a test.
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

// expand reads what the command runs from the files on disk.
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

// markHiddenSteps marks the run as cut when failing tests kept a later step from
// running, or when a later step's failure could not show in the exit code.
func (r *run) markHiddenSteps() {
	if r.result.Exit != 0 && slices.ContainsFunc(r.started, func(in launch) bool { return in.failed }) &&
		hidesSteps(r.expand().steps, r.started) {
		r.result.Cut = append(r.result.Cut, "")
	}
}

// A trace is a command's steps, with what the runners' results show of each.
type trace struct {
	steps        []step
	seen, failed []bool
	guessed      int  // the step taken to have run the failing tests, though it is no known runner; or -1
	wrapped      bool // the failing tests are a known runner's, and not those of a script's own report
}

func hidesSteps(steps []step, started []launch) bool {
	t := trace{steps: steps, seen: make([]bool, len(steps)), failed: make([]bool, len(steps)), guessed: -1}
	t.wrapped = slices.ContainsFunc(started, func(in launch) bool { return in.failed && in.tool != "" })
	t.assign(started)
	if !slices.Contains(t.failed, true) {
		t.guess()
	}
	for at := range steps {
		if t.failed[at] && t.hidesAfter(t.lastSeenFrom(at)) {
			return true
		}
	}
	return false
}

// assign gives each launch to a step: first to one in its own folder, then to any of its runner.
func (t *trace) assign(started []launch) {
	type claim struct {
		step int
		file string // one step of node:test has a launch for each file
	}
	claimed := map[claim]bool{}
	sameFolder := func(i int, in launch) bool { return t.steps[i].ran(in) }
	sameRunner := func(i int, in launch) bool { return !t.seen[i] && in.tool != "" && t.steps[i].tool() == in.tool }
	for _, fits := range []func(int, launch) bool{sameFolder, sameRunner} {
		started = slices.DeleteFunc(slices.Clone(started), func(in launch) bool {
			file := ""
			if in.tool == "node:test" {
				file = in.file
			}
			for i := range t.steps {
				if !claimed[claim{i, file}] && fits(i, in) {
					claimed[claim{i, file}], t.seen[i], t.failed[i] = true, true, t.failed[i] || in.failed
					return true
				}
			}
			return false
		})
	}
}

// guess blames an unknown program, preferring one whose words mention tests. A report is written by the last
// of those that fit; a runner may be behind any, so the first is taken and the rest are in doubt.
func (t *trace) guess() {
	for i, s := range t.steps {
		better := t.guessed < 0 || s.aboutTests() || !t.steps[t.guessed].aboutTests()
		if t.wrapped && t.guessed >= 0 {
			better = s.wrapperRank() > t.steps[t.guessed].wrapperRank()
		}
		if better && s.tool() == "" && s.judges() {
			t.guessed = i
		}
	}
	if t.guessed >= 0 {
		t.seen[t.guessed], t.failed[t.guessed] = true, true
	}
}

// lastSeenFrom returns the last step known to have run in the same workspace member as the step
// at. One runner's launches are read in no fixed order, so the failure may really be that step's.
func (t *trace) lastSeenFrom(at int) int {
	for i := at + 1; i < len(t.steps); i++ {
		if t.seen[i] && t.steps[i].member == t.steps[at].member {
			at = i
		}
	}
	return at
}

// hidesAfter reports whether a failure of the step at leaves the outcome of another step unknown.
func (t *trace) hidesAfter(at int) bool {
	failing := t.steps[at]
	for i, s := range t.steps {
		inOtherMember := s.member != "" && failing.member != "" && s.member != failing.member
		inReportingScript := at == t.guessed && !t.wrapped && s.script != "" && s.script == failing.script
		switch {
		case t.seen[i] || s.optional || !s.judges():
		case i < at && !inOtherMember: // it ran before
		case s.excludes(failing.scope) || t.anySeen(func(other step) bool { return other.excludes(s.scope) }):
		case inOtherMember && s.tool() == "" && t.anySeen(func(other step) bool { return other.member == s.member }):
		case inReportingScript && s.tool() == "":
		default:
			return true
		}
	}
	return false
}

func (t *trace) anySeen(is func(step) bool) bool {
	for i, s := range t.steps {
		if t.seen[i] && is(s) {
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
	return !named && s.tool() == in.tool && within(s.dir, in.file) && isTestByName(in.file)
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
	if s.argv[0] == "" { // a variable names the program
		return true
	}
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

// wrapperRank orders steps by how likely they are to start a runner.
func (s step) wrapperRank() int {
	switch {
	case hasWord(s.argv, "install", "sync", "build"):
		return 0
	case containsAny(strings.ToLower(strings.Join(s.argv, " ")), "test", "spec", "e2e"):
		return 3
	case s.argv[0] == "" || s.aboutTests():
		return 2
	}
	return 1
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
			if !aboutTests(name) || !exists(filepath.Join(r.dir, name)) {
				continue
			}
			// Beside other results, only a target whose recipe was skipped matters.
			if !res.Reported || m[1] != "" && hasWord(r.expand().unphony, path.Join(r.check.Dir, name)) {
				target = name
			}
		}
	}
	// The Makefile is read too: make prints no such line for a prerequisite or with -s, and may translate it.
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
