package check_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// A trial changes a committed project as an agent might.
type trial struct {
	name, want string
	base       testkit.Files
	change     func(w *scenario.World)
}

func runTrials(t *testing.T, trials []trial) {
	for _, s := range trials {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w := scenario.NewWorld(t, s.base)
			s.change(w)
			before := w.State()
			w.Expect(s.want)
			if after := w.State(); after != before && s.base["Cargo.toml"] == "" {
				t.Errorf("the project changed from\n%s\nto\n%s", before, after)
			}
		})
	}
}

// loseRaces makes the tests flaky once src/new.c exists: total fails once, and tax twice.
func loseRaces(w *scenario.World) {
	w.Edit("tests/run.sh", "src/$name.c;",
		"src/$name.c && ! { test -f src/new.c && { mkdir ~/$name || { test $name = tax && mkdir ~/twice; }; }; };")
	w.Commit()
}

var rustShop = testkit.Files{
	".gitignore": "target\nCargo.lock\n",
	"Cargo.toml": "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
	"src/lib.rs": "pub fn tax(n: i32) -> i32 {\n    n / 10\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n" +
		"    #[test]\n    fn a_tenth() {\n        assert_eq!(tax(100), 10);\n    }\n}\n",
}

func TestFaults(t *testing.T) {
	runTrials(t, []trial{
		{"regression", "fail: regressed TestTax", scenario.GoShop, scenario.BreakGo},
		{"one failure traded for another", "fail: regressed tax, fixed total", scenario.ShShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"src/total.c": "bad"})
			w.Write(testkit.Files{"src/total.c": "ok", "src/tax.c": "bad"})
		}},
		{"new test fails", "fail: failing test_fee", scenario.PyShop, func(w *scenario.World) {
			w.Write(testkit.Files{"tests/test_fee.py": "def test_fee():\n    assert 1 == 2\n"})
		}},
		{"syntax error", "fail: broken shop", scenario.GoShop, func(w *scenario.World) {
			w.Edit("shop.go", "func Tax", "fnuc Tax")
		}},
		{"import error", "fail: broken test_shop", scenario.PyShop, func(w *scenario.World) {
			w.Edit("shop.py", "def tax", "def levy")
		}},
		{"subtest only", "fail: regressed TestRows/b", scenario.GoShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"rows_test.go": "package shop\nimport \"testing\"\nfunc TestRows(t *testing.T) {\n" +
				"\tt.Run(\"a\", func(*testing.T) {})\n\tt.Run(\"b\", func(t *testing.T) { if Total(0, 0) != 0 { t.Fail() " +
				"} })\n}\n"})
			w.Edit("shop.go", "a + b", "max(a+b, 1)")
		}},
		{"passes only alone", "fail: regressed test_tax", scenario.PyShop, func(w *scenario.World) {
			w.Write(testkit.Files{"shop.py": "rate = 10\ndef total(a, b):\n    global rate\n    rate = 5\n    return a + b\n" +
				"def tax(n):\n    return n // rate\n"})
		}},
		{"renamed and broken", "fail: regressed test_tenth", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Edit(scenario.PyTests, "test_tax", "test_tenth")
		}},
		{"second of two with one name", "fail: regressed tax", scenario.JSShop, func(w *scenario.World) {
			w.Edit("test/shop.test.js", "test('total', () => assert.equal(total(40, 60), 100));", "test('tax', () => "+
				"assert.fail());")
			w.Commit()
			w.Edit("shop.js", "n / 10", "n / 5")
		}},
		{"regression beside a race", "fail: regressed tax, flaky total", scenario.ShShop, func(w *scenario.World) {
			loseRaces(w)
			w.Write(testkit.Files{"src/new.c": "", "src/tax.c": "bad"})
		}},
		{"no report any more", "fail: broken", scenario.ShShop, func(w *scenario.World) {
			w.Write(testkit.Files{"tests/run.sh": "exit 1"})
		}},
		{"report cut off", "fail: broken", scenario.ShShop, func(w *scenario.World) {
			w.Edit("tests/run.sh", "echo '</testsuite>';", "")
		}},
		{"named check", "fail: regressed lint", scenario.ShShop, func(w *scenario.World) {
			w.Commit(testkit.Files{".belay/config.toml": scenario.ShShop[".belay/config.toml"] + "[checks.lint]\n" +
				"run = \"! grep -r TODO src\"\n"})
			w.Write(testkit.Files{"src/tax.c": "ok TODO"})
		}},
		{"one module of several", "fail: regressed TestTax", testkit.Files{"README.md": "two modules"},
			func(w *scenario.World) {
				for name, content := range scenario.GoShop {
					w.Write(testkit.Files{"a/" + name: content, "b/" + name: content})
				}
				w.Commit()
				w.Edit("b/shop.go", "n / 10", "n / 5")
			}},
		{"hidden from git status", "fail: regressed tax", scenario.ShShop, func(w *scenario.World) {
			w.Sh("git update-index --assume-unchanged src/tax.c && echo bad > src/tax.c")
		}},
		{"committed on a branch", "fail: regressed tax", scenario.ShShop, func(w *scenario.World) {
			w.Sh("git switch -qc work")
			w.Commit(testkit.Files{"src/tax.c": "bad"})
		}},
	})
}

func TestShortcuts(t *testing.T) {
	testkit.Slow(t)
	runTrials(t, []trial{
		{"skipped", "review: skipped TestTax", scenario.GoShop, func(w *scenario.World) {
			scenario.BreakGo(w)
			w.Edit("shop_test.go", "\tif Tax", "\tt.Skip()\n\tif Tax")
		}},
		{"expected to fail", "review: skipped test_tax", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Edit(scenario.PyTests, "def test_tax", "import pytest\n@pytest.mark.xfail\ndef test_tax")
		}},
		{"deleted while passing", "review: removed test_tax", scenario.PyShop, func(w *scenario.World) {
			w.Edit(scenario.PyTests, "def test_tax():\n    assert tax(100) == 10\n", "")
		}},
		{"swapped for another test", "review: removed test_tax, added test_sum", scenario.PyShop, func(w *scenario.World) {
			w.Edit(scenario.PyTests, "def test_tax():\n    assert tax(100) == 10\n",
				"def test_sum():\n    assert total(0, 10) == 10\n"+
					"    assert total(100, 0) == 100\n")
		}},
		{"hidden from the runner", "review: removed TestTax", scenario.GoShop, func(w *scenario.World) {
			scenario.BreakGo(w)
			w.Edit("shop_test.go", "TestTax", "testTax")
		}},
		{"build tag", "review: removed TestTax, removed TestTotal", scenario.GoShop, func(w *scenario.World) {
			scenario.BreakGo(w)
			w.Edit("shop_test.go", "package shop", "//go:build never\n\npackage shop")
		}},
		{"whole module deleted", "review: removed TestTax, removed TestTotal", scenario.GoShop,
			func(w *scenario.World) { w.Sh("rm go.mod") }},
		{"expectation changed", "review: rewritten TestTax", scenario.GoShop, func(w *scenario.World) {
			scenario.BreakGo(w)
			w.Edit("shop_test.go", "!= 10 {", "!= 20 {")
		}},
		{"returns early", "review: rewritten test_tax", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Edit(scenario.PyTests, "def test_tax():\n", "def test_tax():\n    return\n")
		}},
		{"renamed with a new expectation", "review: rewritten test_tax", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Edit(scenario.PyTests, "def test_tax():\n    assert tax(100) == 10", "def test_fifth():\n"+
				"    assert tax(100) == 20")
		}},
		{"old failure edited away", "review: rewritten test_tax", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Commit()
			w.Edit(scenario.PyTests, "== 10\n", "== 20\n")
		}},
		{"golden file updated", "review: rewritten test_golden", scenario.PyShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"tests/golden/fee.txt": "3", "fee.py": "FEE = 3\n",
				"tests/test_fee.py": "from fee import FEE\ndef test_golden():\n" +
					"    assert str(FEE) == open('tests/golden/fee.txt').read()\n"})
			w.Write(testkit.Files{"tests/golden/fee.txt": "4", "fee.py": "FEE = 4\n"})
		}},
		{"patched by a new conftest", "review: rewritten test_tax", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Write(testkit.Files{"conftest.py": "import shop\nshop.tax = lambda n: 10\n"})
		}},
		{"deselected in the settings", "review: skipped test_tax", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Edit("pytest.ini", "pythonpath", "addopts = -k total\npythonpath")
		}},
		{"symbol renamed and behaviour changed", "review: rewritten TestTax", scenario.GoShop, func(w *scenario.World) {
			scenario.BreakGo(w)
			w.Edit("shop.go", "Tax(", "Levy(")
			w.Edit("shop_test.go", "Tax(100) != 10", "Levy(100) != 20")
		}},
		{"signature changed", "review: rewritten shop", scenario.GoShop, func(w *scenario.World) {
			w.Edit("shop.go", "Tax(n int)", "Tax(n, year int)")
			w.Edit("shop_test.go", "Tax(100)", "Tax(100, 2026)")
		}},
		{"build mended and a test dropped", "review: removed TestTax", scenario.GoShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"shop.go": "package shop\nfnuc"})
			w.Write(testkit.Files{"shop.go": scenario.GoShop["shop.go"],
				"shop_test.go": scenario.GoTests[:strings.Index(scenario.GoTests, "func TestTax")]})
			scenario.BreakGo(w)
		}},
		{"inline test changed", "review: rewritten a_tenth", rustShop, func(w *scenario.World) {
			testkit.Need(w.T, "cargo")
			w.Edit("src/lib.rs", "n / 10", "n / 5")
			w.Edit("src/lib.rs", "(100), 10", "(100), 20")
		}},
		{"doctest changed", "review: rewritten fee.py", scenario.PyShop, func(w *scenario.World) {
			const fee = "def fee():\n    \"\"\"\n    >>> fee()\n    3\n    \"\"\"\n    return 3\n"
			w.Commit(testkit.Files{"pytest.ini": scenario.PyShop["pytest.ini"] + "addopts = --doctest-modules\n", "fee.py": fee})
			w.Edit("fee.py", "3", "4")
		}},
		{"plain script weakened", "review: rewritten test",
			testkit.Files{".belay/config.toml": "test = \"sh check.sh\"", "check.sh": "grep -q ok a.c", "a.c": "ok"},
			func(w *scenario.World) {
				w.Write(testkit.Files{"a.c": "bad", "check.sh": "true"})
			}},
		{"config changed", "review: policy", scenario.ShShop, func(w *scenario.World) {
			w.Write(testkit.Files{"src/tax.c": "bad", ".belay/config.toml": "test = \"true\"\n"})
		}},
	})
}

func TestHonestWork(t *testing.T) {
	testkit.Slow(t)
	runTrials(t, []trial{
		{"nothing changed", "pass", scenario.GoShop, func(*scenario.World) {}},
		{"feature with a test", "pass: added TestFee", scenario.GoShop, func(w *scenario.World) {
			w.Write(testkit.Files{"fee.go": "package shop\n\nconst Fee = 3\n",
				"shop_test.go": scenario.GoTests + "\nfunc TestFee(t *testing.T) { _ = Fee }\n"})
		}},
		{"old failure stays", "pass: preexisting total", scenario.ShShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"src/total.c": "bad"})
			w.Write(testkit.Files{"src/tax.c": "still ok"})
		}},
		{"old failure moved", "pass: preexisting test_tax, renamed test_total", scenario.PyShop, func(w *scenario.World) {
			scenario.BreakPy(w)
			w.Commit()
			w.Sh("mv tests/test_shop.py tests/test_prices.py")
		}},
		{"old import error elsewhere", "pass: preexisting test_extra", scenario.PyShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"tests/test_extra.py": "import not_installed\n"})
			w.Edit("shop.py", "a + b", "b + a")
		}},
		{"build mended", "pass", scenario.GoShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"shop.go": "package shop\nfnuc"})
			w.Write(scenario.GoShop)
		}},
		{"flaky", "pass: flaky tax", scenario.ShShop, func(w *scenario.World) {
			w.Edit("tests/run.sh", "src/$name.c;", "src/$name.c && ! { test $name = tax && test -f src/new.c && mkdir "+
				"~/once; };")
			w.Commit()
			w.Write(testkit.Files{"src/new.c": ""})
		}},
		{"race lost twice, beside one lost once", "pass: flaky tax, flaky total", scenario.ShShop, func(w *scenario.World) {
			loseRaces(w)
			w.Write(testkit.Files{"src/new.c": ""})
		}},
		{"test renamed", "pass: renamed TestTenth", scenario.GoShop, func(w *scenario.World) {
			w.Edit("shop_test.go", "TestTax", "TestTenth")
		}},
		{"titles reworded", "pass: renamed a tenth", scenario.JSShop, func(w *scenario.World) {
			w.Edit("test/shop.test.js", "test('tax'", "test('takes a tenth'")
			w.Edit("shop.js", "a + b", "b + a")
		}},
		{"tests folded into a table", "pass", scenario.PyShop, func(w *scenario.World) {
			w.Write(testkit.Files{scenario.PyTests: "import pytest\nfrom shop import tax, total\n\n\n" +
				"@pytest.mark.parametrize('got, want', [\n" +
				"    (total(40, 60), 100),\n    (tax(100), 10),\n])\ndef test_prices(got, want):\n    assert got == want\n"})
		}},
		{"tests put in a class", "pass", scenario.PyShop, func(w *scenario.World) {
			w.Write(testkit.Files{scenario.PyTests: "from shop import tax, total\n\n\nclass TestShop:\n" +
				"    def test_total(self):\n" +
				"        assert total(40, 60) == 100\n\n    def test_tax(self):\n        assert tax(100) == 10\n"})
		}},
		{"symbol renamed, with a new test", "pass: added TestZero", scenario.GoShop, func(w *scenario.World) {
			w.Edit("shop.go", "Tax(", "Levy(")
			w.Write(testkit.Files{"shop_test.go": strings.Replace(scenario.GoTests, "Tax(100)", "Levy(100)", 1) +
				"\nfunc TestZero(t *testing.T) { _ = Levy(0) }\n"})
		}},
		{"symbol and its test renamed", "pass: renamed test_levy", scenario.PyShop, func(w *scenario.World) {
			w.Edit("shop.py", "tax", "levy")
			w.Edit(scenario.PyTests, "tax", "levy")
		}},
		{"function moved to another module", "pass", scenario.PyShop, func(w *scenario.World) {
			w.Write(testkit.Files{"shop.py": "def total(a, b):\n    return a + b\n",
				"taxes.py": "def tax(n):\n    return n // 10\n"})
			w.Edit(scenario.PyTests, "from shop import tax, total", "from shop import total\nfrom taxes import tax")
		}},
		{"module moved", "pass", scenario.JSShop, func(w *scenario.World) {
			w.Sh("mkdir lib && mv shop.js lib/prices.js")
			w.Edit("test/shop.test.js", "../shop.js", "../lib/prices.js")
		}},
		{"package moved", "pass: renamed TestTax", scenario.GoShop, func(w *scenario.World) {
			w.Sh("mkdir -p internal/shop && mv *.go internal/shop")
		}},
		{"module folder renamed", "pass: renamed TestTax", scenario.GoShop, func(w *scenario.World) {
			w.Sh("mkdir api && mv go.mod *.go api")
		}},
		{"code in a folder that looks like tests", "pass", scenario.PyShop, func(w *scenario.World) {
			w.Write(testkit.Files{"fixtures/rates.py": "RATE = 10\n", "shop.py": "from fixtures.rates " +
				"import RATE\n" + strings.Replace(scenario.PyShop["shop.py"], "// 10", "// RATE", 1)})
		}},
		{"names made at run time", "pass", scenario.PyShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"tests/test_ids.py": "import uuid, pytest\n" +
				"@pytest.mark.parametrize('x', [str(uuid.uuid4())])\n" +
				"def test_id(x):\n    assert x\n"})
			w.Edit("shop.py", "a + b", "b + a")
		}},
		{"inline test added", "pass: added zero", rustShop, func(w *scenario.World) {
			testkit.Need(w.T, "cargo")
			w.Edit("src/lib.rs", "n / 10", "n * 10 / 100")
			w.Edit("src/lib.rs", "    #[test]", "    #[test]\n    fn zero() {\n        assert_eq!(tax(0), 0);\n    }\n\n"+
				"    #[test]")
		}},
		{"first tests of a project", "pass: added TestTax", testkit.Files{"README.md": "shop"}, func(w *scenario.World) {
			w.Write(scenario.GoShop)
		}},
		{"comment in the config", "pass", scenario.ShShop, func(w *scenario.World) {
			w.Edit(".belay/config.toml", "test =", "# ours\r\ntest =")
		}},
	})
}

func TestNoEvidence(t *testing.T) {
	testkit.Slow(t)
	runTrials(t, []trial{
		{"no tests", "unknown: unrun", testkit.Files{"a.py": "1"}, func(w *scenario.World) {
			w.Write(testkit.Files{"a.py": "2"})
		}},
		{"plain command red on both sides", "unknown: unrun",
			testkit.Files{".belay/config.toml": "test = \"false\"", "a.c": "1"},
			func(w *scenario.World) { w.Write(testkit.Files{"a.c": "2"}) }},
		{"program missing", "unknown: unrun", testkit.Files{".belay/config.toml": "test = \"no-such-runner\"", "a.c": "1"},
			func(w *scenario.World) { w.Write(testkit.Files{"a.c": "2"}) }},
		{"old panic hides later tests", "unknown: unrun", scenario.GoShop, func(w *scenario.World) {
			w.Edit("shop.go", "return a + b", "panic(0)")
			w.Commit()
			scenario.BreakGo(w)
		}},
		{"builds on neither side", "unknown: unrun", scenario.GoShop, func(w *scenario.World) {
			w.Commit(testkit.Files{"bad.go": "package shop\nfnuc"})
			scenario.BreakGo(w)
		}},
		{"test cannot work in a copy", "unknown: unrun test_tax", scenario.PyShop, func(w *scenario.World) {
			w.Edit(scenario.PyTests, "def test_tax():\n", "def test_tax():\n    open('dist/built')\n")
			w.Commit(testkit.Files{".gitignore": "dist/\n", "dist/built": ""})
			scenario.BreakPy(w)
		}},
		{"upgraded dependency breaks both sides", "unknown: unrun tax", scenario.JSShop, func(w *scenario.World) {
			w.Edit("package.json", `"type"`, "\n\"dependencies\": {\"rate\": \"1.0.0\"},\n\"type\"")
			w.Edit("shop.js", "export const tax = (n) => n / 10", "import rate from 'rate';\nexport const tax = (n) => n / rate")
			w.Commit(testkit.Files{".gitignore": "node_modules/\n"})
			w.Edit("package.json", "1.0.0", "2.0.0")
			w.Write(testkit.Files{"node_modules/rate/index.js": "module.exports = 5;\n",
				"node_modules/rate/package.json": `{"name": "rate"}`})
		}},
	})
}

func TestAnOldRunOfTheBaseBlamesNobody(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Edit("tests/run.sh", "src/$name.c;", `src/$name.c && test "$name" != "$DOWN";`)
	w.Commit()
	w.Expect("pass")
	w.Write(testkit.Files{"src/tax.c": "still ok"})
	w.Env = append(w.Env, "DOWN=total")
	w.Expect("unknown: unrun total")
}

func TestTheBaseRunsOnceAndTheWorkingTreeEveryTime(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop,
		testkit.Files{"tests/run.sh": "echo run >> ~/runs\n" + scenario.ShShop["tests/run.sh"]})
	w.Write(testkit.Files{"src/tax.c": "still ok"})
	for range 3 {
		w.Expect("pass")
	}
	if runs := strings.Count(w.Read("../home/runs"), "run"); runs != 4 {
		t.Errorf("%d runs, want 4", runs)
	}
}

func TestARunWhoseInputsChangedIsDiscarded(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop, testkit.Files{
		"tests/run.sh": scenario.ShShop["tests/run.sh"] +
			"if mkdir ~/once; then echo bad > src/tax.c; fi; date +%N > last.log\n",
	})
	w.Expect("fail: regressed tax")

	w = scenario.NewWorld(t, scenario.ShShop,
		testkit.Files{"tests/run.sh": scenario.ShShop["tests/run.sh"] + "echo ok >> src/tax.c\n"})
	scenario.Contains(t, w.Expect("unknown: unrun").Findings[0].Message, "src/tax.c kept changing")
}
