//go:build unix

package bench_test

import (
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
)

// BenchmarkPromptHook compares the whole prompt hook, at 100,000 memories, to an
// empty Go program. Its budget is 50 times that CPU at p95, and 60 MB.
func BenchmarkPromptHook(b *testing.B) {
	w, empty := scenario.WatchedWorld(b, scenario.ShShop), scenario.EmptyProgram(b)
	zipf := rand.NewZipf(rand.New(rand.NewSource(1)), 1.1, 8, 50_000)
	prose := func(words int) string {
		var text strings.Builder
		for range words {
			n := zipf.Uint64()
			fmt.Fprintf(&text, "%c%c%c%cum ", 'a'+n%26, 'a'+n/26%26, 'a'+n/676%26, 'a'+n/17576)
		}
		return text.String()
	}
	// Rows go straight to a file, since a child's peak memory starts from its parent's.
	file, err := os.Create(filepath.Join(b.TempDir(), "rows.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	for i := range 100_000 {
		session := ""
		if i >= 20_000 {
			session = fmt.Sprint("s", i/40)
		}
		fmt.Fprintf(file, "{\"text\":%q,\"session\":%q}\n", prose(25), session)
	}
	imported := scenario.Measure(b, w.Command(w.Exe, "import", file.Name(), "--yes"))
	for _, words := range []int{12, 200, 20_000} {
		b.Run(fmt.Sprint(words, " words"), func(b *testing.B) {
			c := &scenario.Chat{World: w, ID: fmt.Sprint("bench", words)}
			var hooks, empties []scenario.Sample
			var peak float64
			for b.Loop() {
				cmd := w.Fed(c.Payload("UserPromptSubmit", map[string]any{"prompt": prose(words)}), w.Exe, "hook", "claude")
				hooks, empties = append(hooks, scenario.Measure(b, cmd)), append(empties, scenario.Measure(b, w.Command(empty)))
				peak = max(peak, scenario.PeakMB(cmd))
			}
			slices.SortFunc(hooks, func(a, b scenario.Sample) int { return int(a.CPU - b.CPU) })
			p95 := hooks[len(hooks)*95/100].CPU.Seconds() * 1000
			b.ReportMetric(p95, "p95-cpu-ms")
			b.ReportMetric(p95/scenario.MedianCPU(empties), "x-empty-program")
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(imported.CPU.Seconds(), "import-cpu-s")
		})
	}
}
