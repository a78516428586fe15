package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/testkit"
)

const unittestRows = `import os, tempfile, unittest, uuid
from unittest import mock

class Shop(unittest.TestCase):
    def test_rows(self):
        for n in (1, 2, 3):
            with self.subTest("tax", n=n):
                self.assertEqual(n, 2)

    def test_nested(self):
        for a in (1, 2):
            with self.subTest(a=a):
                with self.subTest(b="x"):
                    self.assertEqual(a, 1)

    def test_labels(self):
        for value in (object(), object(), mock.Mock(), uuid.uuid4(), os.path.abspath("a"), tempfile.mktemp(dir="/t")):
            with self.subTest(v=repr(value)):
                pass
        with self.subTest():
            pass
        self.fail("own")
`

func unittestRowLines() (lines []string) {
	for status, names := range map[string][]string{
		"passed": {
			"test_rows", "test_rows[tax, n=2]", "test_nested", "test_nested[a=1, b='x']", "test_labels[#00]",
			"test_labels[v='<object object at …>']", "test_labels[v='<object object at …>'#01]",
			`test_labels[v="<Mock id=…>"]`, `test_labels[v="UUID('…')"]`, `test_labels[v="'a'"]`,
			`test_labels[v="'/t/tmp…'"]`,
		},
		"failed": {"test_rows[tax, n=1]", "test_rows[tax, n=3]", "test_nested[a=2, b='x']", "test_labels"},
	} {
		for _, name := range names {
			lines = append(lines, status+" test_shop.py Shop::"+name)
		}
	}
	return lines
}

// pythonWith returns the first Python on PATH in which a statement succeeds.
func pythonWith(t *testing.T, statement string) string {
	t.Helper()
	testkit.Slow(t)
	what := "a Python for `" + statement + "`"
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		python := lookPath("python3", []string{"PATH=" + dir})
		if python != "" && filepath.Base(dir) != "shims" && exec.Command(python, "-B", "-c", statement).Run() == nil {
			return shellLine(python)
		}
	}
	testkit.Missing(t, what)
	return ""
}

const (
	hasPytest9   = "import xdist, _pytest.subtests"
	hasOldPytest = "import xdist, pytest, pytest_subtests; assert pytest.version_tuple < (9,)"
)

func TestEachSubTestIsAResult(t *testing.T) {
	for name, c := range map[string]struct{ needs, command string }{
		"unittest":             {"import unittest", "unittest"},
		"pytest 9":             {hasPytest9, `pytest --junitxml="$BELAY_REPORT"`},
		"pytest 9, xdist":      {hasPytest9, "pytest -n 1"},
		"plugin":               {hasOldPytest, "pytest"},
		"plugin, xdist":        {hasOldPytest, "pytest -n 1"},
		"no subtests":          {hasOldPytest, "pytest -p no:subtests"},
		"no subtests in xdist": {hasOldPytest, "pytest -p no:subtests -n 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := pythonWith(t, c.needs) + " -m " + c.command
			res := runClean(t, repoWith(t, testkit.Files{"test_shop.py": unittestRows}), command)
			wantLines(t, res, unittestRowLines()...)
			for _, test := range res.Tests {
				if test.Name == "Shop::test_rows[tax, n=3]" && (test.Line != 8 || test.ID != "Shop::test_rows") {
					t.Errorf("the row is %+v", test)
				}
			}
		})
	}
}

func TestSubtestsFixture(t *testing.T) {
	for name, needs := range map[string]string{"pytest 9": hasPytest9, "plugin": hasOldPytest} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := Check{Command: pythonWith(t, needs) + " -m pytest"}
			repo := repoWith(t, testkit.Files{"test_a.py": `import pytest

def test_rows(subtests):
    for n in ("a", "b", "c"):
        with subtests.test(n=n):
            if n == "c":
                pytest.skip("later")
            assert n == "a"
`})
			want := []string{"passed test_a.py test_rows", "passed test_a.py test_rows[n='a']",
				"failed test_a.py test_rows[n='b']", "skipped test_a.py test_rows[n='c']"}
			res := runClean(t, repo, c.Command+" -n 1")
			wantLines(t, res, want...)
			wantLines(t, runClean(t, repo, Rerun(c, res.Tests[1])), want...)
		})
	}
}
