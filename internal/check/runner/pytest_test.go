package runner

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit"
)

func needPytest(t *testing.T) (python string) {
	t.Helper()
	testkit.Slow(t)
	python, ok := strings.CutSuffix(systemPytest(), " -m pytest")
	if !ok {
		testkit.Missing(t, "pytest")
	}
	t.Parallel()
	return python
}

func pythonShop() testkit.Files {
	return testkit.Files{
		"pytest.ini": "[pytest]\npythonpath = .\naddopts = -x\n",
		"shop.py":    "def tax(n):\n    return n // 20\n",
		"tests/test_shop.py": `import pytest
from shop import tax

class TestTax:
    @pytest.mark.parametrize("n", [100])
    def test_tenth(self, n):
        assert tax(n) == 10

def test_zero():
    assert tax(0) == 0

@pytest.mark.skip
def test_later():
    pass
`}
}

func pythonShopLines(more ...string) []string {
	return append(more, "failed tests/test_shop.py TestTax::test_tenth[100]", "passed tests/test_shop.py test_zero",
		"skipped tests/test_shop.py test_later")
}

func TestPytestBehindAnyCommand(t *testing.T) {
	pytest := needPytest(t) + " -m pytest"
	repo := repoWith(t, pythonShop())
	res := runClean(t, repo, pytest)
	wantLines(t, res, pythonShopLines()...)
	wantFailure(t, repo, Check{Command: pytest}, res, "tests/test_shop.py", 7, "assert 5 == 10")
	for _, command := range []string{
		"cd tests && " + pytest,
		pytest + " -k 'not later'",
		pytest + " --junitxml=\"$BELAY_REPORT\"",
		pytest + " tests/test_shop.py::TestTax; " + pytest + " tests/test_shop.py::test_zero tests/test_shop.py::test_later",
		"PYTHONPATH=. " + pytest,
	} {
		wantLines(t, runClean(t, repo, command), pythonShopLines()...)
	}
}

func TestPytestKeepsTheProjectsReport(t *testing.T) {
	pytest := needPytest(t) + " -m pytest"
	repo := repoWith(t, pythonShop())
	repo.Edit("pytest.ini", "-x", "--junitxml=out.xml")
	wantLines(t, runIn(t, repo, repo.Dir, Check{Command: pytest, Reports: []string{"*.xml"}}), pythonShopLines()...)
	repo.Read("out.xml")
}

func TestPytestWithXdist(t *testing.T) {
	python := needPytest(t)
	if exec.Command("sh", "-c", python+" -c 'import xdist'").Run() != nil {
		testkit.Missing(t, "pytest-xdist")
	}
	repo := repoWith(t, pythonShop(), testkit.Files{"tests/test_bad.py": "import nothing\n"})
	wantLines(t, runClean(t, repo, python+" -m pytest -n 2"), pythonShopLines("broken tests/test_bad.py")...)
}

func TestPytestEndsEarly(t *testing.T) {
	pytest := needPytest(t) + " -m pytest"
	repo := repoWith(t, pythonShop(), testkit.Files{"tests/test_bad.py": "import nothing\n"})
	res := runClean(t, repo, pytest)
	wantLines(t, res, pythonShopLines("broken tests/test_bad.py")...)
	if res.Unrunnable != "" {
		t.Errorf("an undeclared module is the code's fault: %s", res.Unrunnable)
	}
	repo.Write(testkit.Files{"requirements.txt": "nothing>=1\n"})
	wantUnrunnable(t, runClean(t, repo, pytest), "nothing is not installed")
	for _, exit := range []string{"import os; os._exit(0)", "import pytest; pytest.exit('bye', 0)"} {
		repo.Write(testkit.Files{"tests/test_bad.py": "def test_exit():\n    " + exit + "\n"})
		wantLines(t, runClean(t, repo, pytest), "unfinished tests/test_bad.py test_exit", "cut", "cut tests/test_bad.py")
	}
	repo.Write(testkit.Files{"conftest.py": "def (\n"})
	wantLines(t, runClean(t, repo, pytest), "broken conftest.py", "cut")
}

func TestPytestLeavesNestedRunsAlone(t *testing.T) {
	pytest := needPytest(t) + " -m pytest"
	repo := repoWith(t, testkit.Files{"test_a.py": `import subprocess, sys
pytest_plugins = "pytester"

def test_nested(pytester):
    pytester.makepyfile("def test_a(): assert 0\ndef test_b(): assert 0")
    pytester.runpytest("-x").assert_outcomes(failed=1)
    assert b"1 failed" in subprocess.run([sys.executable, "-m", "pytest", "-x"], capture_output=True).stdout
`})
	wantLines(t, runClean(t, repo, pytest), "passed test_a.py test_nested")
}

func TestPythonIgnoresStaleBytecode(t *testing.T) {
	pytest := needPytest(t) + " -m pytest"
	repo := repoWith(t,
		testkit.Files{"shop.py": "n = 1\n", "test_a.py": "from shop import n\ndef test_n(): assert n == 1\n"})
	repo.Sh("touch -t 202001010000 *.py && " + pytest)
	repo.Edit("shop.py", "1", "2")
	repo.Edit("test_a.py", "test_n", "test_m")
	repo.Sh("touch -t 202001010000 *.py")
	wantLines(t, runClean(t, repo, pytest), "failed test_a.py test_m")
	wantLines(t, runClean(t, repo, "PYTHONPATH= "+pytest), "failed test_a.py test_m")
}

const unittestShop = `import unittest

class Shop(unittest.TestCase):
    def test_tax(self):
        tax = 5
        self.assertEqual(tax, 10)

    def test_total(self):
        pass

    @unittest.skip("later")
    def test_zero(self):
        pass
`

func TestUnittestWithoutPytest(t *testing.T) {
	testkit.Need(t, "python3")
	t.Parallel()
	files := testkit.Files{"tests/test_shop.py": unittestShop, "tests/test_bad.py": "import nothing\n" + unittestShop}
	repo := repoWith(t, files)
	repo.Sh("python3 -m venv --without-pip .venv")
	c := Detect(treeOf(files), repo.Dir)[0]
	res := runClean(t, repo, c.Command+" -f")
	wantLines(t, res, "broken tests/test_bad.py", "failed tests/test_shop.py Shop::test_tax",
		"passed tests/test_shop.py Shop::test_total", "skipped tests/test_shop.py Shop::test_zero")
	wantFailure(t, repo, c, res, "tests/test_shop.py", 6, "5 != 10")
	wantUnrunnable(t, runClean(t, repo, ".venv/bin/python -m pytest"), "pip install pytest")
}

func TestUvAndPoetryEnvironments(t *testing.T) {
	testkit.Need(t, "uv", "poetry", "python3")
	t.Parallel()
	files := testkit.Files{
		"pyproject.toml": "[project]\nname = \"shop\"\nversion = \"1\"\ndependencies = [\"nothing>=1\"]\n",
		"src/shop.py":    "n = 1\n",
		"test_shop.py": "import unittest, installed, shop\nclass Shop(unittest.TestCase):\n" +
			"    def test_n(self): assert shop.n == 1\n",
	}
	const install = ` -c "import sysconfig, os; d = sysconfig.get_path('purelib'); ` +
		`open(d + '/installed.py', 'w'); open(d + '/shop.pth', 'w').write(os.getcwd() + '/src')"`
	t.Run("uv", func(t *testing.T) {
		repo := repoWith(t, files, testkit.Files{"uv.lock": "version = 1\n"})
		c := Detect(treeOf(files), repo.Dir)[0]
		wantUnrunnable(t, runClean(t, repo, c.Command), "uv sync")
		repo.Sh("uv venv -q --offline && .venv/bin/python" + install)
		for _, command := range []string{c.Command, "uv run python -m unittest"} {
			wantLines(t, runClean(t, repo, command), "passed test_shop.py Shop::test_n")
		}
	})
	t.Run("poetry", func(t *testing.T) {
		repo := repoWith(t, files, testkit.Files{"poetry.lock": ""})
		repo.Sh("poetry run python" + install + " && cp -R . ../copy && echo n = 2 > ../copy/src/shop.py")
		c := Detect(treeOf(files), repo.Dir)[0]
		wantLines(t, runClean(t, repo, c.Command), "passed test_shop.py Shop::test_n")
		wantLines(t, runIn(t, repo, filepath.Join(repo.Dir, "../copy"), c), "failed test_shop.py Shop::test_n")
	})
}
