//go:build unix

package bench_test

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// Go initialises every linked package on every start, so each import is paid
// for on every tool call. Allocations are far steadier to cap than time.
func TestStartUpAllocations(t *testing.T) {
	t.Parallel()
	const maxAllocations = 3000
	w := scenario.NewWorld(t)
	w.Env = append(w.Env, "GODEBUG=inittrace=1")
	trace, total := w.Run("", "hook", "claude").Stderr, 0
	for line := range strings.Lines(trace) {
		// A line reads "init PACKAGE @0.1 ms, 0.02 ms clock, 96 bytes, 3 allocs".
		if fields := strings.Fields(line); strings.HasPrefix(line, "init ") {
			allocations, err := strconv.Atoi(fields[len(fields)-2])
			if err != nil {
				t.Fatal(line)
			}
			total += allocations
		}
	}
	t.Logf("%d allocations before main", total)
	if total == 0 || total > maxAllocations {
		t.Errorf("want 1 to %d allocations before main:\n%s", maxAllocations, trace)
	}
}

// avoided maps the start of an import path to the reason why belay does not link it.
var avoided = map[string]string{
	"charm.land/glamour":                     "it adds 18 ms to every start",
	"github.com/charmbracelet/glamour":       "it adds 18 ms to every start",
	"github.com/alecthomas/chroma":           "its styles and lexers make 60,000 allocations at every start",
	"github.com/zricethezav/gitleaks":        "it adds 3 ms to every start, and takes 40 ms to scan a line",
	"github.com/gitleaks/gitleaks":           "it adds 3 ms to every start, and takes 40 ms to scan a line",
	"github.com/betterleaks/betterleaks":     "it adds 4 ms to every start, and takes 40 ms to scan a line",
	"github.com/anthropics/anthropic-sdk-go": "it adds 1.6 ms to every start, and 13 MB to the binary",
	"github.com/openai/openai-go":            "it adds 2.2 ms to every start, and 25 MB to the binary",
	"github.com/atotto/clipboard":            "it searches PATH at every start; huh and bubbles' text fields import it",
	"github.com/alecthomas/kong":             "it takes 2 ms to parse a command line; use cobra",
	"github.com/pressly/goose":               "it adds 0.6 ms to every start; use store's Migrate",
	"github.com/tidwall/sjson":               "it turns broken JSON into garbage with no error; use hujson",
	"github.com/google/renameio":             "it cannot write a file on Windows; use store.WriteFile",
	"github.com/tree-sitter/":                "it needs cgo",
	"github.com/smacker/go-tree-sitter":      "it needs cgo",
	"github.com/odvcencio/gotreesitter":      "part of it is not open source",
	"github.com/rogpeppe/go-internal":        "it is for tests only",
	"pgregory.net/rapid":                     "it is for tests only",
}

func TestNoAvoidedLibraryIsLinked(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-deps", "./cmd/belay")
	list.Dir = testkit.ModuleRoot()
	out, err := list.Output()
	linked := strings.Fields(string(out))
	if err != nil || !slices.Contains(linked, "github.com/spf13/cobra") {
		t.Fatalf("go list gave %d packages: %v", len(linked), err)
	}
	for _, pkg := range linked {
		for prefix, reason := range avoided {
			if strings.HasPrefix(pkg, prefix) {
				t.Errorf("belay links %s, but %s", pkg, reason)
			}
		}
	}
}
