//go:build unix

package main

import (
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// BenchmarkPromptHook sets the whole prompt hook, at 100,000 memories, beside an
// empty Go program. Its budget is 50 times that CPU at p95, and 60 MB.
func BenchmarkPromptHook(b *testing.B) {
	w, empty := watchedWorld(b, shShop), emptyProgram(b)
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
	imported := measure(b, w.Command(w.exe, "import", file.Name(), "--yes"))
	for _, words := range []int{12, 200, 20_000} {
		b.Run(fmt.Sprint(words, " words"), func(b *testing.B) {
			c := &chat{world: w, id: fmt.Sprint("bench", words)}
			var hooks, empties []sample
			var peak float64
			for b.Loop() {
				cmd := w.fed(c.payload("UserPromptSubmit", map[string]any{"prompt": prose(words)}), w.exe, "hook", "claude")
				hooks, empties = append(hooks, measure(b, cmd)), append(empties, measure(b, w.Command(empty)))
				peak = max(peak, peakMB(cmd))
			}
			slices.SortFunc(hooks, func(a, b sample) int { return int(a.cpu - b.cpu) })
			p95 := hooks[len(hooks)*95/100].cpu.Seconds() * 1000
			b.ReportMetric(p95, "p95-cpu-ms")
			b.ReportMetric(p95/medianCPU(empties), "x-empty-program")
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(imported.cpu.Seconds(), "import-cpu-s")
		})
	}
}
