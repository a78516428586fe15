//go:build unix

package scenario

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Sample is the cost of one process, its children included.
type Sample struct{ Wall, CPU time.Duration }

// Measure runs a command that must succeed.
func Measure(b testing.TB, cmd *exec.Cmd) Sample {
	b.Helper()
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return Sample{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// PeakMB is the most memory that a finished command held.
func PeakMB(cmd *exec.Cmd) float64 {
	rss := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return rss / 1e6
	}
	return rss * 1024 / 1e6
}

// EmptyProgram builds the least that a Go program can cost.
func EmptyProgram(b testing.TB) string {
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "empty.go"), []byte("package main\n\nfunc main() {}\n"), 0o644); err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", "empty", "empty.go")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	Measure(b, cmd)
	return filepath.Join(dir, "empty")
}

// MedianCPU is in milliseconds.
func MedianCPU(samples []Sample) float64 {
	slices.SortFunc(samples, func(a, b Sample) int { return int(a.CPU - b.CPU) })
	return samples[len(samples)/2].CPU.Seconds() * 1000
}

// Fed prepares a program with the payload as its input.
func (w *World) Fed(payload, program string, args ...string) *exec.Cmd {
	cmd := w.Command(program, args...)
	cmd.Stdin = strings.NewReader(payload)
	return cmd
}
