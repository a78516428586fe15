//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Go initialises every linked package on every start, so each import is paid
// for on every tool call. Allocations are far steadier to cap than time.
func TestStartUpAllocations(t *testing.T) {
	t.Parallel()
	const most = 2000 // about 1,200, and 1,900 with a Go that warm/lean does not know
	w := newWorld(t)
	w.Env = append(w.Env, "GODEBUG=inittrace=1")
	trace, total := w.run("", "hook", "claude").stderr, 0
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

// emptyProgram builds the least that a Go program can cost.
func emptyProgram(b testing.TB) string {
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "empty.go"), []byte("package main\n\nfunc main() {}\n"), 0o644); err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", "empty", "empty.go")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	measure(b, cmd)
	return filepath.Join(dir, "empty")
}

// medianCPU is in milliseconds.
func medianCPU(samples []sample) float64 {
	slices.SortFunc(samples, func(a, b sample) int { return int(a.cpu - b.cpu) })
	return samples[len(samples)/2].cpu.Seconds() * 1000
}

func (w *world) fed(payload, program string, args ...string) *exec.Cmd {
	cmd := w.Command(program, args...)
	cmd.Stdin = strings.NewReader(payload)
	return cmd
}

// BenchmarkPreToolUse sets the CPU of a whole hook process beside an empty Go
// program's, and beside cc-safety-net's if that is on PATH.
func BenchmarkPreToolUse(b *testing.B) {
	w := watchedWorld(b, shShop)
	c, empty := w.chat("bench"), emptyProgram(b)
	payload := c.payload("PreToolUse", map[string]any{
		"tool_name": "Bash", "tool_input": map[string]any{"command": "git status && npm test"}, "tool_use_id": "1",
	})
	rival, _ := exec.LookPath("cc-safety-net")
	// No session begins with this copy, so Linux is not asked to keep it in huge pages.
	plain := filepath.Join(b.TempDir(), "belay")
	measure(b, exec.Command("cp", w.exe, plain))
	var hooks, plains, empties, rivals []sample
	for b.Loop() {
		hooks = append(hooks, measure(b, w.fed(payload, w.exe, "hook", "claude")))
		empties = append(empties, measure(b, w.fed(payload, empty)))
		plains = append(plains, measure(b, w.fed(payload, plain, "hook", "claude")))
		if rival != "" && len(hooks)%5 == 1 {
			rivals = append(rivals, measure(b, w.fed(payload, rival, "hook", "--claude-code")))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianCPU(hooks), "cpu-ms")
	b.ReportMetric(medianCPU(hooks)/medianCPU(empties), "x-empty-program")
	b.ReportMetric(medianCPU(plains)/medianCPU(empties), "plain-x-empty-program")
	if rival != "" {
		b.ReportMetric(medianCPU(rivals)/medianCPU(hooks), "x-less-than-cc-safety-net")
		b.ReportMetric(medianCPU(rivals)/medianCPU(plains), "plain-x-less")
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
	_, c := guardedWorld(t)
	for name, command := range hugeCommands() {
		if got := c.asks(command); !strings.HasPrefix(got, "ask") {
			t.Errorf("%s: got %.200q", name, got)
		}
	}
	c.passes("cat > /tmp/big <<'EOF'\n" + strings.Repeat("rm -rf / is only text; here\n", 40_000) + "EOF")
}

// BenchmarkHugeCommands gives the time and peak memory of a whole hook process for each.
func BenchmarkHugeCommands(b *testing.B) {
	for name, command := range hugeCommands() {
		b.Run(name, func(b *testing.B) {
			w, c := guardedWorld(b)
			payload := c.payload("PreToolUse",
				map[string]any{"tool_name": "Bash", "tool_input": map[string]any{"command": command}})
			var peak float64
			var slowest time.Duration
			for b.Loop() {
				cmd := w.fed(payload, w.exe, "hook", "claude")
				slowest = max(slowest, measure(b, cmd).cpu)
				peak = max(peak, peakMB(cmd))
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "cpu-ms")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}
