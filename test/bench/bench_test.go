//go:build unix

package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func medianWall(samples []scenario.Sample) float64 {
	slices.SortFunc(samples, func(a, b scenario.Sample) int { return int(a.Wall - b.Wall) })
	return samples[len(samples)/2].Wall.Seconds() * 1000
}

// BenchmarkCheck compares `belay check`, with a cached base, to the bare test
// command. Its budget is 1.1 times the bare command plus 100 ms.
func BenchmarkCheck(b *testing.B) {
	w := scenario.NewWorld(b, scenario.GoShop)
	w.Edit("shop.go", "a + b", "b + a")
	w.Expect("pass")
	var bare, check []scenario.Sample
	for b.Loop() {
		bare = append(bare, scenario.Measure(b, w.Command("go", "test", "-count=1", "./...")))
		check = append(check, scenario.Measure(b, w.Command(w.Exe, "check")))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianWall(bare), "bare-ms")
	b.ReportMetric(medianWall(check), "check-ms")
	b.ReportMetric(medianWall(check)/(1.1*medianWall(bare)+100), "of-budget")
}

// BenchmarkIdleStop counts the programs that a Stop starts after tool calls
// that only read, and compares its time to that of a Stop that has work to check.
func BenchmarkIdleStop(b *testing.B) {
	w := scenario.WatchedWorld(b, scenario.ShShop,
		testkit.Files{"tests/run.sh": "echo test >> ~/started\n" + scenario.ShShop["tests/run.sh"]})
	w.Write(testkit.Files{"../bin/git": fmt.Sprintf("#!/bin/sh\necho git >> ~/started\nexec %s \"$@\"\n",
		strings.TrimSpace(w.Sh("command -v git")))})
	w.Env = append(w.Env, "PATH="+strings.TrimSpace(w.Sh("chmod +x ../bin/git; echo $PWD/../bin:$PATH")))
	c := w.Chat("bench")
	stop := func() (scenario.Sample, float64) {
		w.Write(testkit.Files{"../home/started": ""})
		cmd := w.Command(w.Exe, "hook", "claude")
		cmd.Stdin = strings.NewReader(c.Payload("Stop", map[string]any{}))
		return scenario.Measure(b, cmd), float64(strings.Count(w.Read("../home/started"), "\n"))
	}
	var idle, busy []scenario.Sample
	var idleStarts, busyStarts float64
	for b.Loop() {
		c.Tool("Bash", map[string]any{"command": "git status && ls"}, func() {})
		s, n := stop()
		idle, idleStarts = append(idle, s), idleStarts+n
		c.Writes("src/tax.c", fmt.Sprint("ok ", c.Calls))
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
	w := scenario.NewWorld(b, scenario.ShShop, testkit.Files{"tests/run.sh": `awk 'BEGIN { print "<testsuite>"
		for (i = 0; i < 200000; i++)
			printf "<testcase classname=\"pkg.Suite%d\" name=\"test_case_number_%d\" time=\"0.001\"/>\n", i / 100, i
		print "</testsuite>" }' > "$BELAY_REPORT"`})
	w.Write(testkit.Files{"src/tax.c": "still ok"})
	var peak float64
	for b.Loop() {
		cmd := w.Command(w.Exe, "check")
		scenario.Measure(b, cmd)
		peak = max(peak, scenario.PeakMB(cmd))
	}
	b.ReportMetric(peak, "peak-MB")
}
