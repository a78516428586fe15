//go:build unix

package affected_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestBytecodeIsKeptOutsideTheProjectAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.PyShop, testkit.Files{".gitignore": "local.py\n",
		"tests/test_local.py": "import local\n\n\ndef test_kept_in_bytecode():\n    assert local.TOKEN\n"})
	w.Write(testkit.Files{"local.py": "TOKEN = 'private-words'\n"})
	w.Expect("pass")
	holding := func(words string) string {
		return strings.TrimSpace(w.Sh("grep -rl " + words + " " + scenario.BelayHome + "/worktrees/*/compiled || true"))
	}
	if holding("test_kept_in_bytecode") == "" || holding("private-words") != "" {
		t.Errorf("the test is in %q, and the secret in %q", holding("test_kept_in_bytecode"), holding("private-words"))
	}
	if found := w.Sh("find . -name '*.pyc'"); found != "" {
		t.Errorf("the project has got %s", found)
	}
	w.Edit("shop.py", "// 10", "// 20") // of the same size
	w.Expect("fail: regressed tax")
}
