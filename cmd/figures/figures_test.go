package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestFill(t *testing.T) {
	results := parse(`goos: linux
BenchmarkHook/12_words-2   	 100	   7.507 cpu-ms	 28.31 peak-MB
BenchmarkHook/200_words-2  	 100	   131.2 cpu-ms	 28.29 peak-MB
BenchmarkHooks-2           	 100	   1 cpu-ms
=== ATTR  TestHook/klue recall 97.96
`)
	got, err := fill("<!--Hook cpu-ms max 200-->1 to 2 (missed) ms. <!--Hook peak-MB-->0. "+
		"<!--Hook/klue recall min 98-->99.1 | <!--Hook/none x-->5, <!--Hooks cpu-ms-->9", "Hook", results)
	const want = "<!--Hook cpu-ms max 200-->7.5 to 131 ms. <!--Hook peak-MB-->28.3. <!--Hook/klue recall min 98-->98.0 " +
		"(missed) | <!--Hook/none x-->5, <!--Hooks cpu-ms-->9"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if err == nil || strings.Count(err.Error(), "\n") != 1 || !strings.Contains(err.Error(), "misses the min of 98") ||
		!strings.Contains(err.Error(), "Hook/none gave no x") {
		t.Errorf("got %v", err)
	}
}

func TestEveryBenchmarkIsRun(t *testing.T) {
	declared, found := regexp.MustCompile(`(?m)^func Benchmark(\w+)`), 0
	err := fs.WalkDir(os.DirFS("../.."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(filepath.Join("../..", path))
		for _, match := range declared.FindAllStringSubmatch(string(source), -1) {
			if found++; !slices.ContainsFunc(runs, func(r run) bool {
				return r.name == match[1] && strings.HasPrefix("./"+path, r.pkg+"/")
			}) {
				t.Errorf("add %s of %s to runs", match[1], path)
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d benchmarks: %v", found, err)
	}
}

func TestEverySlotHasARun(t *testing.T) {
	page, err := os.ReadFile("../../" + pageFile)
	if err != nil {
		t.Fatal(err)
	}
	slots := slot.FindAllStringSubmatch(string(page), -1)
	if comments := strings.Count(string(page), "<!--"); comments == 0 || comments != len(slots) {
		t.Errorf("%d of %d comments are slots", len(slots), comments)
	}
	for _, match := range slots {
		if !slices.ContainsFunc(runs, func(r run) bool { return within(match[2], r.name) }) {
			t.Errorf("no run fills %s", match[1])
		}
	}
}
