package runner

import (
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit"
)

func goShop() testkit.Files {
	return testkit.Files{
		"api/go.mod": "module example.com/shop\n\ngo 1.22\n",
		"api/tax/tax_test.go": `package tax

import "testing"

func TestTax(t *testing.T) {
	t.Fatal("a < \"b\"")
}

func TestTotal(t *testing.T) {}
`,
		"Makefile": "test:\n\tcd api && go vet ./... && go test -failfast ./...\n",
	}
}

func TestGoBehindAnyCommand(t *testing.T) {
	testkit.Need(t, "go", "make")
	repo := repoWith(t, goShop())
	for _, c := range []Check{
		{Dir: "api", Command: "go test -failfast ./..."},
		{Command: "make test"},
		{Command: "go -C api test -json ./... >/dev/null"},
		{Command: "cd api/tax; go test -run Tax; go test -run Total; exit 1"},
	} {
		res := runIn(t, repo, repo.Dir, c)
		wantLines(t, res, "failed example.com/shop/tax TestTax", "passed example.com/shop/tax TestTotal")
		wantFailure(t, repo, c, res, "api/tax/tax_test.go", 6, `a < "b"`)
		if res.Exit == 0 ||
			!strings.Contains(c.Command, "-json") && !strings.Contains(res.Output, `tax_test.go:6: a < "b"`+"\n") {
			t.Errorf("%s: exit %d\n%s", c.Command, res.Exit, res.Output)
		}
	}
}

func TestGoBuildErrorAndNestedRun(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "go")
	repo := repoWith(t, goShop(), testkit.Files{
		"go.mod":          "module outer\n\ngo 1.22\n",
		"bad/bad_test.go": "package bad\n\nvar _ = missing\n",
		"a_test.go": `package outer

import ("os/exec"; "strings"; "testing")

func TestNested(t *testing.T) {
	if out, _ := exec.Command("go", "-C", "api", "test", "./...").Output(); !strings.HasPrefix(string(out), "--- FAIL") {
		t.Fatal(string(out))
	}
}
`})
	for _, command := range []string{"go test ./...", "true && go test ./..."} {
		wantLines(t, runClean(t, repo, command), "passed outer TestNested", "broken bad/bad_test.go")
	}
	repo.Write(testkit.Files{"go.mod": "nonsense\n"})
	if res := runClean(t, repo, "go test ./..."); !res.Expected || res.Reported || res.Unreadable != "" || res.Exit == 0 {
		t.Errorf("with a damaged go.mod: %+v", res)
	}
}
