//go:build unix

package bench_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/test/scenario"
)

// Go initialises every linked package on every start, so each import is paid
// for on every tool call. Allocations are far steadier to cap than time.
func TestStartUpAllocations(t *testing.T) {
	t.Parallel()
	const most = 2000 // about 1,200, and 1,900 with a Go that warm/lean does not know
	w := scenario.NewWorld(t)
	w.Env = append(w.Env, "GODEBUG=inittrace=1")
	trace, total := w.Run("", "hook", "claude").Stderr, 0
	for line := range strings.Lines(trace) {
		var allocs int
		if fields := strings.Fields(line); fields[0] == "init" {
			if _, err := fmt.Sscan(fields[len(fields)-2], &allocs); err != nil {
				t.Fatal(line)
			}
		}
		total += allocs
	}
	if total == 0 || total > most {
		t.Errorf("%d allocations before main, want at most %d:\n%s", total, most, trace)
	}
}

// BenchmarkPreToolUse sets the CPU of a whole hook process beside an empty Go
// program's, and beside cc-safety-net's if that is on PATH.
func BenchmarkPreToolUse(b *testing.B) {
	w := scenario.WatchedWorld(b, scenario.ShShop)
	c, empty := w.Chat("bench"), scenario.EmptyProgram(b)
	payload := c.Payload("PreToolUse", map[string]any{
		"tool_name": "Bash", "tool_input": map[string]any{"command": "git status && npm test"}, "tool_use_id": "1",
	})
	rival, _ := exec.LookPath("cc-safety-net")
	// No session begins with this copy, so Linux is not asked to keep it in huge pages.
	plain := filepath.Join(b.TempDir(), "belay")
	scenario.Measure(b, exec.Command("cp", w.Exe, plain))
	var hooks, plains, empties, rivals []scenario.Sample
	for b.Loop() {
		hooks = append(hooks, scenario.Measure(b, w.Fed(payload, w.Exe, "hook", "claude")))
		empties = append(empties, scenario.Measure(b, w.Fed(payload, empty)))
		plains = append(plains, scenario.Measure(b, w.Fed(payload, plain, "hook", "claude")))
		if rival != "" && len(hooks)%5 == 1 {
			rivals = append(rivals, scenario.Measure(b, w.Fed(payload, rival, "hook", "--claude-code")))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(scenario.MedianCPU(hooks), "cpu-ms")
	b.ReportMetric(scenario.MedianCPU(hooks)/scenario.MedianCPU(empties), "x-empty-program")
	b.ReportMetric(scenario.MedianCPU(plains)/scenario.MedianCPU(empties), "plain-x-empty-program")
	if rival != "" {
		b.ReportMetric(scenario.MedianCPU(rivals)/scenario.MedianCPU(hooks), "x-less-than-cc-safety-net")
		b.ReportMetric(scenario.MedianCPU(rivals)/scenario.MedianCPU(plains), "plain-x-less")
	}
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
