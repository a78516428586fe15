//go:build unix

package bench_test

import (
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// BenchmarkPreToolUse sets the CPU of a whole hook process beside an empty Go
// program's. Its budget is 6 times that.
func BenchmarkPreToolUse(b *testing.B) {
	w := scenario.WatchedWorld(b, scenario.ShShop)
	c, empty := w.Chat("bench"), scenario.EmptyProgram(b)
	payload := c.Payload("PreToolUse", map[string]any{
		"tool_name": "Bash", "tool_input": map[string]any{"command": "git status && npm test"}, "tool_use_id": "1",
	})
	var hooks, empties []scenario.Sample
	for b.Loop() {
		hooks = append(hooks, scenario.Measure(b, w.Fed(payload, w.Exe, "hook", "claude")))
		empties = append(empties, scenario.Measure(b, w.Fed(payload, empty)))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(scenario.MedianCPU(hooks), "cpu-ms")
	b.ReportMetric(scenario.MedianCPU(hooks)/scenario.MedianCPU(empties), "x-empty-program")
}

// hugeCommands are about a megabyte long, or nested 10,000 deep, and each ends in something to stop.
func hugeCommands() map[string]string {
	const mb = 1 << 20
	return map[string]string{
		"here-document": "cat > /tmp/big <<'EOF'\n" + strings.Repeat("rm -rf / is only text; here\n", mb/28) +
			"EOF\nrm notes.txt",
		"one word":      "echo " + strings.Repeat("a", mb) + "; rm notes.txt",
		"many words":    "echo " + strings.Repeat("a ", mb/2) + "; rm notes.txt",
		"many commands": strings.Repeat("ls -l && ", mb/9) + "rm notes.txt",
		"many lines":    strings.Repeat("x\n", mb/2) + "rm notes.txt",
		"many deletes":  "rm -rf " + strings.Repeat("a/b ", mb/4) + "notes.txt",
		"substitutions": "echo " + strings.Repeat("$(echo ", 10_000) + "$(rm notes.txt)" + strings.Repeat(")", 10_000),
		"parentheses":   strings.Repeat("( ", mb/2) + "rm notes.txt",
		"doubling": "a=x; " + strings.Repeat("a=$a$a; ", 100) +
			"echo {1..99999999}{a,b}{a,b} /*/*/*/*/*/*; rm notes.txt",
		"sql":    "psql -c '" + strings.Repeat("SELECT 1; ", mb/10) + "DROP TABLE a'",
		"python": "python3 -c '" + strings.Repeat("f((1));", mb/7) + "import os; os.remove(\"notes.txt\")'",
	}
}

func TestHugeCommandsAreNotWavedThrough(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	_, c := scenario.GuardedWorld(t)
	for name, command := range hugeCommands() {
		if got := c.Asks(command); !strings.HasPrefix(got, "ask") {
			t.Errorf("%s: got %.200q", name, got)
		}
	}
	c.Passes("cat > /tmp/big <<'EOF'\n" + strings.Repeat("rm -rf / is only text; here\n", 40_000) + "EOF")
}

// BenchmarkHugeCommands gives the time and peak memory of a whole hook process for each.
func BenchmarkHugeCommands(b *testing.B) {
	for name, command := range hugeCommands() {
		b.Run(name, func(b *testing.B) {
			w, c := scenario.GuardedWorld(b)
			payload := c.Payload("PreToolUse",
				map[string]any{"tool_name": "Bash", "tool_input": map[string]any{"command": command}})
			var peak float64
			var slowest time.Duration
			for b.Loop() {
				cmd := w.Fed(payload, w.Exe, "hook", "claude")
				slowest = max(slowest, scenario.Measure(b, cmd).CPU)
				peak = max(peak, scenario.PeakMB(cmd))
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "cpu-ms")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}
