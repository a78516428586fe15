//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A sample is the cost of one process, its children included.
type sample struct{ wall, cpu time.Duration }

func measure(b testing.TB, cmd *exec.Cmd) sample {
	b.Helper()
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return sample{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

func medianWall(samples []sample) float64 {
	slices.SortFunc(samples, func(a, b sample) int { return int(a.wall - b.wall) })
	return samples[len(samples)/2].wall.Seconds() * 1000
}

// BenchmarkCheck sets `belay check` with a cached base beside the bare test
// command. Its budget is 1.1 times the bare command plus 100 ms.
func BenchmarkCheck(b *testing.B) {
	w := newWorld(b, goShop)
	w.Edit("shop.go", "a + b", "b + a")
	w.expect("pass")
	var bare, check []sample
	for b.Loop() {
		bare = append(bare, measure(b, w.Command("go", "test", "-count=1", "./...")))
		check = append(check, measure(b, w.Command(w.exe, "check")))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianWall(bare), "bare-ms")
	b.ReportMetric(medianWall(check), "check-ms")
	b.ReportMetric(medianWall(check)/(1.1*medianWall(bare)+100), "of-budget")
}

// BenchmarkIdleStop counts the programs that a Stop starts after tool calls
// that only read, and sets its time beside a Stop that has work to check.
func BenchmarkIdleStop(b *testing.B) {
	w := watchedWorld(b, shShop, files{"tests/run.sh": "echo test >> ~/started\n" + shShop["tests/run.sh"]})
	w.Write(files{"../bin/git": fmt.Sprintf("#!/bin/sh\necho git >> ~/started\nexec %s \"$@\"\n",
		strings.TrimSpace(w.Sh("command -v git")))})
	w.Env = append(w.Env, "PATH="+strings.TrimSpace(w.Sh("chmod +x ../bin/git; echo $PWD/../bin:$PATH")))
	c := w.chat("bench")
	stop := func() (sample, float64) {
		w.Write(files{"../home/started": ""})
		cmd := w.Command(w.exe, "hook", "claude")
		cmd.Stdin = strings.NewReader(c.payload("Stop", map[string]any{}))
		return measure(b, cmd), float64(strings.Count(w.Read("../home/started"), "\n"))
	}
	var idle, busy []sample
	var idleStarts, busyStarts float64
	for b.Loop() {
		c.tool("Bash", map[string]any{"command": "git status && ls"}, func() {})
		s, n := stop()
		idle, idleStarts = append(idle, s), idleStarts+n
		c.write("src/tax.c", fmt.Sprint("ok ", c.calls))
		s, n = stop()
		busy, busyStarts = append(busy, s), busyStarts+n
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianWall(idle), "idle-ms")
	b.ReportMetric(idleStarts/float64(len(idle)), "idle-programs")
	b.ReportMetric(medianWall(busy), "after-write-ms")
	b.ReportMetric(busyStarts/float64(len(busy)), "after-write-programs")
}

// BenchmarkLargeSuite gives the peak memory of a whole check of 200,000 tests, with its base.
func BenchmarkLargeSuite(b *testing.B) {
	w := newWorld(b, shShop, files{"tests/run.sh": `awk 'BEGIN { print "<testsuite>"
		for (i = 0; i < 200000; i++) printf "<testcase classname=\"pkg.Suite%d\" name=\"test_case_number_%d\" time=\"0.001\"/>\n", i / 100, i
		print "</testsuite>" }' > "$BELAY_REPORT"`})
	w.Write(files{"src/tax.c": "still ok"})
	var peak float64
	for b.Loop() {
		cmd := w.Command(w.exe, "check")
		measure(b, cmd)
		peak = max(peak, peakMB(cmd))
	}
	b.ReportMetric(peak, "peak-MB")
}

func peakMB(cmd *exec.Cmd) float64 {
	rss := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return rss / 1e6
	}
	return rss * 1024 / 1e6
}
