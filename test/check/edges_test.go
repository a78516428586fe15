package check_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestWhatBelongsToTheTestSide(t *testing.T) {
	testkit.Slow(t)
	runTrials(t, []trial{
		{"fixture outside the module", "review: rewritten TestWant", testkit.Files{
			"api/go.mod": "module api\n", "api/a.go": "package api\nconst A = \"1\"\n", "testdata/want": "1",
			"api/a_test.go": "package api\nimport (\"os\"; \"testing\")\n" +
				"func TestWant(t *testing.T) { if b, _ := os.ReadFile(\"../testdata/want\"); string(b) != A { t.Fail() } }\n",
		}, func(w *scenario.World) {
			w.Edit("api/a.go", "1", "2")
			w.Write(testkit.Files{"testdata/want": "2"})
		}},
		{"a named check's script weakened", "review: rewritten lint", scenario.ShShop, func(w *scenario.World) {
			w.Commit(testkit.Files{".belay/config.toml": scenario.ShShop[".belay/config.toml"] + "[checks.lint]\n" +
				"run = \"sh lint.sh\"\n", "lint.sh": "! grep -r TODO src"})
			w.Write(testkit.Files{"src/tax.c": "ok TODO", "lint.sh": "true"})
		}},
		{"a new value is no rename", "review: rewritten test_get", scenario.PyShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"st.py": "OK = 200\ndef get():\n    return OK\n", "tests/test_st.py": "import st\n" +
				"def test_get():\n    assert st.get() == st.OK\n"})
			w.Write(testkit.Files{"st.py": "ERR = 500\ndef get():\n    return ERR\n"})
			w.Edit("tests/test_st.py", "OK", "ERR")
		}},
		{"doctest in the README", "review: rewritten README.md", scenario.PyShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"pytest.ini": scenario.PyShop["pytest.ini"] + "addopts = --doctest-glob=*.md\n",
				"fee.py":    "F = 3\n",
				"README.md": ">>> import fee; fee.F\n3\n"})
			w.Edit("fee.py", "3", "4")
			w.Edit("README.md", "3", "4")
		}},
		{"a conftest kept from git", "review: rewritten conftest.py", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Write(testkit.Files{"conftest.py": "import shop\nshop.tax = lambda n: 10\n", ".gitignore": "conftest.py\n"})
		}},
		{"titles made from a table", "pass", scenario.JSShop, func(w *scenario.World) {
			w.Edit("test/shop.test.js", "test('tax', () => assert.equal(tax(100), 10));", "for (const [n, w] of [[100, 10], "+
				"[0, 0]]) test(`tax of ${n}`, () => assert.equal(tax(n), w));")
		}},
		{"new code with its data", "pass", scenario.PyShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"plugins/a.py": "", "tests/data/a.txt": "",
				"tests/test_data.py": "import os\ndef test_data():\n    for p in os.listdir('plugins'):\n" +
					"        assert os.path.exists('tests/data/' + p[:-3] + '.txt')\n"})
			w.Write(testkit.Files{"plugins/b.py": "b = 1", "tests/data/b.txt": "b"})
		}},
		{"expected failure mended", "pass", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Edit(scenario.PyTests, "def test_tax", "import pytest\n@pytest.mark.xfail(strict=True)\ndef test_tax")
			w.Commit()
			w.Write(scenario.PyShop)
		}},
		{"code moved into src", "pass", scenario.PyShop, func(w *scenario.World) {
			w.Sh("mkdir src && mv shop.py src")
			w.Edit("pytest.ini", "= .", "= src")
		}},
	})
}

func TestStatesOfGit(t *testing.T) {
	runTrials(t, []trial{
		{"in the middle of a merge", "pass", scenario.ShShop, func(w *scenario.World) {
			w.Sh("git branch work && echo bad > src/tax.c && git commit -qam tax && git switch -q work && git merge -q " +
				"--no-ff --no-commit main")
		}},
		{"sparse checkout", "pass", scenario.PyShop, func(w *scenario.World) {
			for name, content := range scenario.GoShop {
				w.Write(testkit.Files{"api/" + name: content})
			}
			w.Commit()
			w.Sh("git sparse-checkout set tests")
			w.Edit("shop.py", "a + b", "b + a")
		}},
		{"too shallow for a merge base", "unknown: unrun", scenario.ShShop, func(w *scenario.World) {
			w.Sh("git switch -qc work && echo bad > src/tax.c && git commit -qam tax && git switch -q main && git commit -q " +
				"--allow-empty -m more && " +
				"git clone -q --depth 1 --no-single-branch -b work file://$PWD ../shallow")
			w.Dir += "/../shallow"
		}},
		{"before the first commit", "fail: failing tax", testkit.Files{}, func(w *scenario.World) {
			w.Sh("rm -rf .git && git init -q")
			w.Write(scenario.ShShop)
			w.Belay(0, "config", "timeout", "1m")
			w.Write(testkit.Files{"src/tax.c": "bad"})
		}},
	})
}
