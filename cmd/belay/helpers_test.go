package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/test/testkit"
)

type files = testkit.Files

const goTests = `package shop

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

var goShop = files{
	"go.mod":       "module example.com/shop\n\ngo 1.22\n",
	"shop.go":      "package shop\n\nfunc Total(a, b int) int { return a + b }\n\nfunc Tax(n int) int { return n / 10 }\n",
	"shop_test.go": goTests,
}

var pyShop = files{
	"pytest.ini": "[pytest]\npythonpath = .\n",
	"shop.py":    "def total(a, b):\n    return a + b\n\n\ndef tax(n):\n    return n // 10\n",
	"tests/test_shop.py": "from shop import tax, total\n\n\ndef test_total():\n    assert total(40, 60) == 100\n\n\n" +
		"def test_tax():\n    assert tax(100) == 10\n",
}

var jsShop = files{
	"package.json": `{"name": "shop", "type": "module", "scripts": {"test": "node --test"}}`,
	"shop.js":      "export const total = (a, b) => a + b;\nexport const tax = (n) => n / 10;\n",
	"test/shop.test.js": "import test from 'node:test';\nimport assert from 'node:assert';\n" +
		"import { total, tax } from '../shop.js';\n\n" +
		"test('total', () => assert.equal(total(40, 60), 100));\ntest('tax', () => assert.equal(tax(100), 10));\n",
}

// shShop needs no toolchain and runs in milliseconds: the test NAME passes when
// the file src/NAME.c says "ok".
var shShop = files{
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

// A world is a repository with a home of its own and the belay binary.
type world struct {
	*testkit.Repo
	t   testing.TB
	exe string
}

func newWorld(t testing.TB, base ...files) *world {
	t.Helper()
	return inRepo(t, testkit.NewRepo(t), base...)
}

func inRepo(t testing.TB, repo *testkit.Repo, base ...files) *world {
	t.Helper()
	w := &world{repo, t, testkit.Binary(t)}
	for _, set := range base {
		if set["pytest.ini"] != "" {
			testkit.Need(t, "pytest")
		}
		if set["package.json"] != "" {
			testkit.Need(t, "node", "npm")
		}
	}
	if len(base) > 0 {
		w.Commit(base...)
	}
	return w
}

type output struct {
	stdout, stderr string
	exit           int
}

func (w *world) run(stdin string, args ...string) output {
	w.t.Helper()
	cmd := w.Command(w.exe, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		w.t.Fatal(err)
	}
	return output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// belay runs a command that must exit with the given code, and returns all that it printed.
func (w *world) belay(exit int, args ...string) string {
	w.t.Helper()
	out := w.run("", args...)
	if out.exit != exit {
		w.t.Fatalf("belay %s: exit %d, want %d\n%s%s", strings.Join(args, " "), out.exit, exit, out.stdout, out.stderr)
	}
	return out.stdout + out.stderr
}

func decode[T any](t testing.TB, data string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return value
}

// expect runs `belay check` and compares its verdict, exit code and findings.
// Each wanted finding is a kind, or a kind and part of a name. Every finding
// that is not a pass must be wanted.
func (w *world) expect(want string, args ...string) check.Result {
	w.t.Helper()
	wantVerdict, list, _ := strings.Cut(want, ": ")
	out := w.run("", append([]string{"check", "--json"}, args...)...)
	result := decode[check.Result](w.t, out.stdout+out.stderr)
	ok := string(result.Verdict) == wantVerdict &&
		out.exit == map[string]int{"pass": 0, "fail": 1, "review": 3, "unknown": 4}[wantVerdict]
	rest := slices.Clone(result.Findings)
	for wanted := range strings.SplitSeq(list, ", ") {
		kind, name, _ := strings.Cut(wanted, " ")
		if i := slices.IndexFunc(rest, func(f check.Finding) bool {
			return string(f.Kind) == kind && strings.Contains(f.Name(), name)
		}); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		} else if wanted != "" {
			ok = false
		}
	}
	if !ok || slices.ContainsFunc(rest, check.Finding.Open) {
		w.t.Fatalf("want %q, got exit %d and %s\n%s", want, out.exit, result.Verdict, check.Describe(result.Findings))
	}
	return result
}

func contains(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in:\n%s", want, got)
		}
	}
}

func lacks(t testing.TB, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("unexpected %q in:\n%s", text, got)
		}
	}
}
