package report

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit"
)

func TestGoStreamOnRealRuns(t *testing.T) {
	testkit.Slow(t)
	repo := testkit.NewRepo(t)
	source := func(body string) string {
		return "package p\nimport (\"os\"; \"syscall\"; \"testing\")\nvar _, _ = os.Exit, syscall.Exit\n" + body
	}
	const hidden = "\nfunc TestHidden(t *testing.T) {}\n"
	repo.Write(testkit.Files{
		"go.mod": "module m\ngo 1.24\n",
		"plain/a_test.go": source("func TestA(t *testing.T) { t.Run(\"x y\", func(t *testing.T) { t.Error(\"wrong\") }) " +
			"}\nfunc TestB(t *testing.T) { t.Log(\"quiet\"); print(\"panic: not really\\n\") }\n" +
			"func TestC(t *testing.T) { t.Skip(\"later\") }\nfunc BenchmarkD(b *testing.B) {}\n"),
		"panics/a_test.go": source("func TestA(t *testing.T) { t.Run(\"sub\", func(t *testing.T) { " +
			"panic(\"boom\") }) }" + hidden),
		"exits/a_test.go": source("func TestP(t *testing.T) { t.Parallel() }\n" +
			"func TestA(t *testing.T) { syscall.Exit(0) }" + hidden),
		"osexit/a_test.go": source("func TestA(t *testing.T) { os.Exit(0) }" + hidden),
		"nomain/a_test.go": source("func TestMain(m *testing.M) { os.Exit(0) }" + hidden),
		"leaks/a_test.go": source("func TestMain(m *testing.M) { m.Run(); println(\"leak\"); os.Exit(1) }\n" +
			"func TestA(t *testing.T) {}\n"),
		"bench/a_test.go":   source("func BenchmarkD(b *testing.B) {}\n"),
		"nobuild/a_test.go": source("func TestA(t *testing.T) { nope() }"),
		"none/a.go":         "package p\nfunc F() {}\n",
	})
	out, _ := repo.Command("go", "test", "-json", "-vet=off", "./...").CombinedOutput()
	benchmarks, _ := repo.Command("go", "test", "-json", "-vet=off", "-bench=.", "-benchtime=1x",
		"./bench").CombinedOutput()
	var s GoStream
	var shown []byte
	for line := range bytes.Lines(slices.Concat([]byte("make: entering\n"), out, benchmarks)) {
		shown = append(append(shown, s.Line(line)...), '\n')
	}
	got := strings.Split(strings.TrimSpace(strings.ReplaceAll(describe(s.Report()), repo.Dir+"/", "")), "\n")
	for i := range got {
		got[i], _, _ = strings.Cut(got[i], " [recovered")
	}
	want := []string{
		"failed m/plain | TestA/x_y @a_test.go:4 = a_test.go:4: wrong", "failed m/plain | TestA", "passed m/plain | TestB",
		"skipped m/plain | TestC @a_test.go:6 = a_test.go:6: later",
		"failed m/panics | TestA/sub @panics/a_test.go:4 = panic: boom",
		"failed m/panics | TestA @panics/a_test.go:4 = panic: boom", `cut "m/panics"`,
		"unfinished m/exits | TestA = the test binary ended while this test ran", `cut "m/exits"`,
		"failed m/osexit | TestA @osexit/a_test.go:4 = panic: unexpected call to os.Exit(0) during test", `cut "m/osexit"`,
		`cut "m/nomain"`, "passed m/leaks | TestA", "broken m/leaks = leak",
		"broken m/nobuild @nobuild/a_test.go:4 = nobuild/a_test.go:4:28: undefined: nope",
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	for part, visible := range map[string]bool{"make: entering": true, "a_test.go:4: wrong": true,
		"FAIL\tm/plain": true, "quiet": false, "=== RUN": false, `"Action"`: false} {
		if bytes.Contains(shown, []byte(part)) != visible {
			t.Errorf("%q shown: want %v in\n%s", part, visible, shown)
		}
	}
}

func TestVeryLongLines(t *testing.T) {
	long := strings.Repeat("x", 3*maxLine)
	rep, err := Parse(strings.NewReader(`{"Action":"run","Package":"p","Test":"T"}` + "\n" + long + "\n" +
		`{"Action":"output","Package":"p","Test":"T","Output":"` + long[:maxLine/2] + `"}` + "\n" +
		`{"Action":"fail","Package":"p","Test":"T"}`))
	if err != nil || len(rep.Tests) != 1 || !strings.HasPrefix(rep.Tests[0].Message, "xxx") {
		t.Fatalf("got %+v, %v", rep, err)
	}
	checkBounds(t, rep)
}
