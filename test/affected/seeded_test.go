//go:build linux

package affected_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// This is the quick form of `replay faults`: one fault of each kind in each language's sample.
func TestStopMissesNoSeededFault(t *testing.T) {
	testkit.Slow(t)
	replay := filepath.Join(t.TempDir(), "replay")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", replay, "./cmd/replay")
	build.Dir = testkit.ModuleRoot()
	scenario.Measure(t, build)
	for language, bare := range map[string]string{
		"python": "pytest", "javascript": "npm test", "go": "go test -count=1 ./...",
	} {
		t.Run(language, func(t *testing.T) {
			testkit.Need(t, strings.Fields(bare)[0])
			w := scenario.NewWorld(t)
			scenario.Measure(t, w.Command(replay, "sample", language, "sample"))
			out, err := w.Command(replay, "faults", "--faults=7", "--rounds=1", "--sample=3", "--bare", bare,
				"--env=GOCACHE", "--env=GOTOOLCHAIN", w.Exe, "sample").CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			_, last, _ := strings.Cut(string(out), `{"summary":`)
			summary := scenario.Decode[struct {
				Results       map[string]int
				FixesSentBack int `json:"fixes_sent_back"`
			}](t, strings.TrimSuffix(last, "}\n"))
			if summary.Results["caught"] != 7 || summary.FixesSentBack > 0 {
				t.Errorf("want each fault caught, and no fix sent back:\n%s", out)
			}
		})
	}
}
