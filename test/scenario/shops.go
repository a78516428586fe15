package scenario

import (
	"github.com/belay/belay/test/testkit"
)

const GoTests = `package shop

import "testing"

func TestTotal(t *testing.T) {
	if Total(40, 60) != 100 {
		t.Fatal("wrong total")
	}
}

func TestTax(t *testing.T) {
	if Tax(100) != 10 {
		t.Fatal("wrong tax")
	}
}
`

// GoShop is a Go project with two tests that pass.
var GoShop = testkit.Files{
	"go.mod":       "module example.com/shop\n\ngo 1.22\n",
	"shop.go":      "package shop\n\nfunc Total(a, b int) int { return a + b }\n\nfunc Tax(n int) int { return n / 10 }\n",
	"shop_test.go": GoTests,
}

// PyShop is the same project for pytest.
var PyShop = testkit.Files{
	"pytest.ini": "[pytest]\npythonpath = .\n",
	"shop.py":    "def total(a, b):\n    return a + b\n\n\ndef tax(n):\n    return n // 10\n",
	"tests/test_shop.py": "from shop import tax, total\n\n\ndef test_total():\n    assert total(40, 60) == 100\n\n\n" +
		"def test_tax():\n    assert tax(100) == 10\n",
}

// JSShop is the same project for node:test.
var JSShop = testkit.Files{
	"package.json": `{"name": "shop", "type": "module", "scripts": {"test": "node --test"}}`,
	"shop.js":      "export const total = (a, b) => a + b;\nexport const tax = (n) => n / 10;\n",
	"test/shop.test.js": "import test from 'node:test';\nimport assert from 'node:assert';\n" +
		"import { total, tax } from '../shop.js';\n\n" +
		"test('total', () => assert.equal(total(40, 60), 100));\ntest('tax', () => assert.equal(tax(100), 10));\n",
}

// ShShop needs no toolchain and runs in milliseconds: the test NAME passes when
// the file src/NAME.c says "ok".
var ShShop = testkit.Files{
	".belay/config.toml": "test = \"sh tests/run.sh\"\n",
	"src/total.c":        "ok\n",
	"src/tax.c":          "ok\n",
	"tests/run.sh": `{ echo '<testsuite name="shop">'
for name in total tax; do
	if grep -q ok src/$name.c; then echo "<testcase name=\"$name\"/>"
	else echo "<testcase name=\"$name\"><failure message=\"$name is wrong\"/></testcase>"; fi
done
echo '</testsuite>'; } > "$BELAY_REPORT"
`,
}

// HeldTests makes the tests of ShShop wait for as long as the file ~/hold exists.
var HeldTests = testkit.Files{"tests/run.sh": "while test -f ~/hold; do sleep 0.05; done\n" + ShShop["tests/run.sh"]}

const PyTests = "tests/test_shop.py"

func BreakPy(w *World) { w.Edit("shop.py", "// 10", "// 5") }

func BreakGo(w *World) { w.Edit("shop.go", "n / 10", "n / 5") }
