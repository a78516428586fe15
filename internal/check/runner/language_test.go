package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/check/language"
	"github.com/belay/belay/internal/check/runner/report"
	"github.com/belay/belay/test/testkit"
)

func TestLanguagesAndRunnersAgree(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testkit.ModuleRoot(), "docs", "runners.md"))
	if err != nil {
		t.Fatal(err)
	}
	named := map[runner]bool{}
	for _, l := range language.All {
		for _, name := range l.Runners {
			test, served := report.Test{Runner: name, Suite: "s", Name: "n", File: "f" + l.Source[0]}, false
			for _, tool := range runners() {
				if tool.rerun(Check{Command: "x"}, test) != "" {
					named[tool], served = true, true
				}
			}
			if !served {
				t.Errorf("%s lacks a runner for %s in runners.go", l.Name, name)
			}
			if !strings.Contains(strings.ToLower(string(manual)), name) {
				t.Errorf("%s lacks a word on %s in docs/runners.md", l.Name, name)
			}
		}
	}
	for _, tool := range runners() {
		if !named[tool] {
			t.Errorf("no language names %T among its Runners", tool)
		}
	}
}
