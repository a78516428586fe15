package runner

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/testkit"
)

// nested is not hidden, since most runners stay out of hidden folders, and has characters that patterns must escape.
const nested = "work trees/x (1)+"

// nest adds a linked worktree inside the project, with files of its own.
func nest(repo *testkit.Repo, files testkit.Files) {
	repo.Sh("git worktree add -q --detach " + shellLine(nested))
	for name, content := range files {
		repo.Write(testkit.Files{nested + "/" + name: content})
	}
}

func wantExit(t *testing.T, res Result, want int) {
	t.Helper()
	if res.Exit != want || res.Unrunnable != "" {
		t.Errorf("exit %d, want %d; %s\n%s", res.Exit, want, res.Unrunnable, res.Output)
	}
}

func TestJavaScriptRunnersStayOutOfOtherWorktrees(t *testing.T) {
	for program, command := range map[string]string{
		"node": "node --test", "jest": "jest", "vitest": "vitest --globals", "mocha": "mocha '**/*.test.js'",
	} {
		t.Run(program, func(t *testing.T) {
			header := map[string]string{"node": nodeTestImport}[program]
			repo := nodeRepo(t, program, "", testkit.Files{"test/shop.test.js": header + "it('own', () => {})"})
			nest(repo, testkit.Files{
				"test/shop.test.js": header + "require('fs').writeFileSync('ran', ''); it('other', () => { throw 1 })",
				"test/bad.test.js":  "it((",
			})
			res := runClean(t, repo, command+" && test ! -e ran")
			wantLines(t, res, "passed test/shop.test.js own")
			wantExit(t, res, 0)
		})
	}
}

func TestPytestStaysOutOfOtherWorktrees(t *testing.T) {
	pytest := needPytest(t) + " -m pytest"
	repo := repoWith(t, testkit.Files{"test_a.py": "def test_own(): pass\n"})
	nest(repo, testkit.Files{"test_b.py": "def test_other(): assert 0\n", "conftest.py": "open('ran', 'w')\n"})
	for _, command := range []string{pytest, pytest + " -n 1", "PYTHONPATH= " + pytest} {
		res := runClean(t, repo, command)
		wantLines(t, res, "passed test_a.py test_own")
		wantExit(t, res, 0)
	}
}

func TestResultsFromOtherWorktreesAreDropped(t *testing.T) {
	testkit.Need(t, "python3")
	t.Parallel()
	const passes = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
	repo := repoWith(t, testkit.Files{"test_a.py": passes})
	repo.Sh("git worktree add -q --detach other")
	repo.Write(testkit.Files{"other/test_a.py": passes + "    def test_b(self): self.fail()\n"})
	const both = "python3 -m unittest test_a other.test_a"
	for _, command := range []string{both, "python3 -m unittest; cd other && python3 -m unittest"} {
		res := runClean(t, repo, command)
		wantLines(t, res, "passed test_a.py A::test_a")
		wantExit(t, res, 0)
	}
	wantUnrunnable(t, runClean(t, repo, both+" && ./lint"), "worktree other")
	// A check in the worktree is meant to run there, and so is one whose root is the worktree.
	wantExit(t, runIn(t, repo, repo.Dir, Check{Dir: "other", Command: "python3 -m unittest"}), 1)
	wantExit(t, runIn(t, repo, filepath.Join(repo.Dir, "other"), Check{Command: "python3 -m unittest"}), 1)

	repo.Sh("rm -r .git/worktrees") // git no longer lists it
	wantLines(t, runClean(t, repo, both), "passed test_a.py A::test_a")
	repo.Edit("test_a.py", "pass", "self.fail()")
	res := runClean(t, repo, both)
	wantLines(t, res, "failed test_a.py A::test_a")
	wantExit(t, res, 1)
}

func TestSubmodulesTestsAreTheProjects(t *testing.T) {
	testkit.Need(t, "node")
	t.Parallel()
	inner := repoWith(t, testkit.Files{"a.test.js": nodeTestImport + "test('inner', () => {})"})
	repo := repoWith(t, testkit.Files{"README.md": ""})
	repo.Sh("git -c protocol.file.allow=always submodule add -q " + shellLine(inner.Dir) + " worktrees/lib")
	wantLines(t, runClean(t, repo, "node --test"), "passed worktrees/lib/a.test.js inner")
}

func TestOtherWorktreesGiveNoChecksAndNoReports(t *testing.T) {
	t.Parallel()
	repo := repoWith(t, testkit.Files{"README.md": ""})
	nest(repo, nil)
	files := treeOf{"go.mod": "", "a_test.go": "", nested + "/go.mod": "", nested + "/a_test.go": ""}
	if checks := Detect(files, repo.Dir); len(checks) != 1 || checks[0].Dir != "." {
		t.Errorf("checks = %+v", checks)
	}
	command := `echo '<testsuite><testcase classname="s" name="a"/></testsuite>' | tee a.xml >` +
		shellLine(nested+"/a.xml")
	wantLines(t, runIn(t, repo, repo.Dir, Check{Command: command, Reports: []string{"**/*.xml"}}), "passed s a")
}

func TestGoPackagesInOtherWorktreesAreDropped(t *testing.T) {
	t.Parallel()
	const header = "package a\nimport \"testing\"\n"
	repo := repoWith(t, testkit.Files{"README.md": ""})
	repo.Sh("git worktree add -q --detach other") // from before the project had a go.mod
	repo.Write(testkit.Files{
		"go.mod": "module m\n\ngo 1.22\n", "a_test.go": header + "func TestOwn(*testing.T) {}\n",
		"other/a_test.go": header + "func TestPasses(*testing.T) {}\nfunc TestFails(t *testing.T) { t.Fail() }\n",
	})
	res := runClean(t, repo, "go test -vet=off ./...")
	wantLines(t, res, "passed m TestOwn")
	wantExit(t, res, 0)
}
