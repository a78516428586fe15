package report

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	largeTests    = 200_000
	largeVariable = "BELAY_TEST_LARGE_REPORT"
)

// TestMain doubles as the child whose memory the benchmark measures. The child
// reports its own peak, since the figure from wait includes its parent's.
func TestMain(m *testing.M) {
	name := os.Getenv(largeVariable)
	if name == "" {
		os.Exit(m.Run())
	}
	f, err := os.Open(name)
	if err != nil {
		panic(err)
	}
	rep, err := Parse(f)
	if err != nil {
		panic(err)
	}
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Println(len(rep.Tests), strings.Fields(peak)[0])
}

// BenchmarkLargeReport reads 200,000 tests in 2,000 suites. One in a hundred
// fails, and those that pass print, where the format records it.
func BenchmarkLargeReport(b *testing.B) {
	const suite, name = "example.com/project/internal/suite#S", "handles_a_request_with_case_#N"
	noise := strings.Repeat("log line ", 20)
	event := func(action, rest string) string {
		return `{"Time":"2026-01-01T00:00:00Z","Action":"` + action + `","Package":"` + suite + `"` + rest + "}\n"
	}
	test := `,"Test":"` + name + `"`
	ran := event("run", test) + event("output", test+`,"Output":"`+noise+`\n"`)
	definition := `<UnitTest id="41c1dee7-2d17-4cf3-ae64-#N"><TestMethod className="` + suite + `" name="` + name +
		`"/></UnitTest>`
	result := `<UnitTestResult testId="41c1dee7-2d17-4cf3-ae64-#N" testName="` + suite + "." + name + `" outcome=`
	example := `{"id":"./` + suite + `[1:#N]","full_description":"` + name + `","file_path":"./` + suite + `","status":`
	for _, f := range []struct{ format, head, open, pass, fail, end, between, tail string }{
		{JUnit, "<testsuites>", `<testsuite name="` + suite + `">`,
			`<testcase classname="` + suite + `" name="` + name + `"><system-out>` + noise + "</system-out></testcase>\n",
			`<testcase classname="` + suite + `" name="` + name + `"><failure>` + noise + "</failure></testcase>\n",
			"</testsuite>", "", "</testsuites>"},
		{TRX, "<TestRun>", "",
			result + `"Passed"><Output><StdOut>` + noise + "</StdOut></Output></UnitTestResult>" + definition,
			result + `"Failed"><Message>` + noise + "</Message></UnitTestResult>" + definition, "", "", "</TestRun>"},
		{Go, "", event("start", ""), ran + event("pass", test), ran + event("fail", test),
			event("output", `,"Output":"FAIL\n"`) + event("fail", ""), "", ""},
		{Jest, `{"testResults":[`, `{"assertionResults":[`,
			`{"ancestorTitles":["group"],"title":"` + name + `","status":"passed"},`,
			`{"title":"` + name + `","status":"failed","failureMessages":["` + noise + `"]}`, `],"name":"` + suite + `"}`,
			",", "]}"},
		{Mocha, `{"stats":{},"failures":[],"pending":[],"passes":[`, "",
			`{"fullTitle":"` + name + `","file":"` + suite + `"},`,
			`{"fullTitle":"` + name + `","file":"` + suite + `"}`, "", ",", "]}"},
		{RSpec, `{"examples":[`, "", example + `"passed"},`,
			example + `"failed","exception":{"message":"` + noise + `"}}`, "", ",", `],"summary":{}}`},
		{Cargo, "", "     Running tests/s#S.rs (target/debug/deps/s#S-0f)\nrunning 100 tests\n", "test " + name + " ... ok\n",
			"test " + name + " ... FAILED\nfailures:\n---- " + name + " stdout ----\n" + noise + "\nfailures:\n",
			"test result: FAILED.\n", "", ""},
	} {
		b.Run(f.format, func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "report"))
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			w := bufio.NewWriter(file)
			fmt.Fprint(w, f.head)
			for n := range largeTests {
				piece := f.pass
				switch {
				case n == 0:
					piece = f.open + f.pass
				case n%100 == 0:
					piece = f.between + f.open + f.pass
				case n%100 == 99:
					piece = f.fail + f.end
				}
				fmt.Fprint(w, strings.ReplaceAll(strings.ReplaceAll(piece, "#S", fmt.Sprint(n/100)), "#N", fmt.Sprint(n)))
			}
			fmt.Fprint(w, f.tail)
			if err := w.Flush(); err != nil {
				b.Fatal(err)
			}
			var tests, peakKB int
			for b.Loop() {
				child := exec.Command(os.Args[0])
				child.Env = []string{largeVariable + "=" + file.Name()}
				out, err := child.CombinedOutput()
				if _, _ = fmt.Sscan(string(out), &tests, &peakKB); err != nil || tests != largeTests || peakKB > 200<<10 {
					b.Fatalf("want %d tests in 200 MB, got (tests, kB) %s %v", largeTests, out, err)
				}
			}
			b.ReportMetric(float64(peakKB)/1024, "peak-MB")
		})
	}
}
