package runner

import (
	"maps"
	"testing"

	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/test/testkit"
)

// wantFaults compares the faults of every test that failed or has any.
func wantFaults(t *testing.T, res Result, want map[string]int) {
	t.Helper()
	got := map[string]int{}
	for _, test := range res.Tests {
		if test.Status == report.Failed || test.Faults > 0 {
			got[test.Name] = test.Faults
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("faults = %v, want %v\n%s", got, want, res.Output)
	}
}

func TestGoCountsErrorsAndNotLogs(t *testing.T) {
	t.Parallel()
	repo := repoWith(t, testkit.Files{"go.mod": "module m\n\ngo 1.22\n", "a/help_test.go": `package a

import "testing"

func must(tb testing.TB) { tb.Helper(); tb.Errorf("no") }
func note(tb testing.TB) { tb.Helper(); tb.Log("so") }

type logger struct{ write func(...any) }

func (l logger) Error(s string) { l.write(s) }
`, "a/a_test.go": `package a

import ("errors"; "fmt"; "testing")

func TestRows(t *testing.T) {
	for range 3 {
		t.Errorf(
			"row\na_test.go:7: quoted")
	}
	t.Fatal("last")
}

func TestChatty(t *testing.T) {
	t.Log(errors.New("logged").Error())
	t.Log("output:\na_test.go:7: quoted")
	fmt.Println("a_test.go:7: printed")
	note(t)
	logger{t.Log}.Error("logged")
	t.Error("once")
}

func TestHelpers(t *testing.T) {
	twice := func() { t.Helper(); must(t); must(t) }
	twice()
	library := t.Errorf
	library("\n\tError Trace:\ta_test.go:26")
}

func TestParent(t *testing.T) {
	t.Run("a", func(t *testing.T) { t.Error("a") })
	t.Run("b", func(t *testing.T) { t.Fail() })
	t.Error("own")
}

func TestPasses(t *testing.T) { t.Log("fine") }
`})
	for _, command := range []string{"go test -vet=off ./...", "cd a && go test -vet=off"} {
		wantFaults(t, runClean(t, repo, command), map[string]int{
			"TestRows": 4, "TestChatty": 1, "TestHelpers": 3, "TestParent": 2, "TestParent/a": 1, "TestParent/b": 0,
		})
	}
}

func TestJestCountsAFailingHookBesideItsTest(t *testing.T) {
	repo := nodeRepo(t, "jest", "jest", testkit.Files{"test/shop.test.js": `
it('one', () => { console.error(new Error('logged')); expect(1).toBe(2) });
describe('group', () => { afterEach(() => { throw new Error('after') }); it('two', () => expect(1).toBe(2)) });`})
	wantFaults(t, runClean(t, repo, "npm test"), map[string]int{"one": 1, "group > two": 2})
}

func TestVitestCountsSoftExpects(t *testing.T) {
	repo := nodeRepo(t, "vitest", "vitest --globals", testkit.Files{"test/shop.test.js": `
it('soft', () => { expect.soft(1).toBe(2); expect.soft(1).toBe(1); expect.soft(1).toBe(3) });
it('retried', { retry: 2 }, () => expect(1).toBe(2));`})
	wantFaults(t, runClean(t, repo, "npm test"), map[string]int{"soft": 2, "retried": 1})
}

func TestNodeTestCountsAnErrorBesideSubtests(t *testing.T) {
	repo := nodeRepo(t, "node", "", testkit.Files{"test/shop.test.js": nodeTestImport + `
const fail = () => { throw new Error('no') };
test('both', async (t) => { await t.test('a', fail); fail() });
test('inner', async (t) => { await t.test('a', fail); await t.test('b', fail) });
test('own', async (t) => { await t.test('a', () => {}); fail() });`})
	wantFaults(t, runClean(t, repo, "node --test"),
		map[string]int{"both": 2, "both > a": 1, "inner": 1, "inner > a": 1, "inner > b": 1, "own": 1})
}

func TestRSpecCountsAggregatedFailures(t *testing.T) {
	testkit.Need(t, "rspec")
	t.Parallel()
	repo := repoWith(t, testkit.Files{"spec/a_spec.rb": `RSpec.describe 'A' do
  it('one') { expect(1).to eq 2 }
  it('passes') { }
  it('pends') { pending; raise 'no' }
  context 'hook' do
    after { raise 'after' }
    it('three') { aggregate_failures { expect(1).to eq 2; expect(1).to eq 3 } }
  end
end
`})
	wantFaults(t, runClean(t, repo, "rspec"), map[string]int{"A one": 1, "A hook three": 3})
}

func TestPythonCountsAFailingTeardownBesideItsTest(t *testing.T) {
	python := needPytest(t)
	repo := repoWith(t, testkit.Files{"test_a.py": `import unittest

class A(unittest.TestCase):
    def test_one(self):
        self.fail()

    def test_two(self):
        self.addCleanup(self.fail)
        self.fail()
`})
	for _, runner := range []string{"pytest", "unittest"} {
		wantFaults(t, runClean(t, repo, python+" -m "+runner), map[string]int{"A::test_one": 1, "A::test_two": 2})
	}
}

func TestReportsCountFaults(t *testing.T) {
	t.Parallel()
	repo := repoWith(t, testkit.Files{
		"junit.xml": `<testsuite><testcase name="two"><failure/><error/><rerunFailure/></testcase>
<testcase name="all"><failure type="org.opentest4j.MultipleFailuresError" message="sum (a) (3 failures)"/></testcase>
<testcase name="quotes"><failure type="AssertionError" message="expected (9 failures)"/></testcase></testsuite>`,
		"run.trx": `<TestRun><Results><UnitTestResult testName="rows" outcome="Failed"><InnerResults>
<UnitTestResult outcome="Failed"/><UnitTestResult outcome="Passed"/><UnitTestResult outcome="Failed"/>
</InnerResults></UnitTestResult></Results></TestRun>`,
	})
	wantFaults(t, runClean(t, repo, `mkdir "$BELAY_REPORT" && cp junit.xml run.trx "$BELAY_REPORT"`),
		map[string]int{"two": 2, "all": 3, "quotes": 1, "rows": 2})
}
