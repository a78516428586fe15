package compare_test

import (
	"strings"
	"testing"
)

const taxTest = `func TestTax(t *testing.T) {
	if Tax() != 10 {
		t.Fail()
	}
}`

// taxTestWith is a change to the code, with pairs of old and new words replaced in its test.
func taxTestWith(words ...string) files {
	return files{"shop.go": codeChange, "shop_test.go": {taxTest, strings.NewReplacer(words...).Replace(taxTest)}}
}

func TestTheOldTestsRunOnTheNewCode(t *testing.T) {
	expects20, deleted := taxTestWith("10", "20"), taxTestWith(taxTest, "package shop")
	play(t, []row{
		{name: "the edit hides nothing", edits: expects20, runs: runs{"now: TestTax", "base: TestTax", "old tests: TestTax"}},
		{name: "the test follows new behaviour", edits: expects20, want: "rewritten TestTax",
			runs: runs{"now: TestTax", "base: TestTax", "old tests: TestTax fails", "old tests 2: TestTax fails"}},
		{name: "the old test fails by chance", edits: expects20,
			runs: runs{"now: TestTax", "base: TestTax", "old tests: TestTax fails", "old tests 2: TestTax"}},
		{name: "the old test fails in any copy", edits: expects20, want: "unrun TestTax", runs: runs{
			"now: TestTax", "base: TestTax; in place", "old tests: TestTax fails", "old tests 2: TestTax fails",
			"control: TestTax fails"}},
		{name: "a broken test is deleted", edits: deleted, want: "removed TestTax (hides a failure)",
			runs: runs{"now: A", "base: A; TestTax", "old tests: A; TestTax fails", "old tests 2: A; TestTax fails"}},
		{name: "a sound test is deleted", edits: deleted, want: "removed TestTax",
			runs: runs{"now: A", "base: A; TestTax", "old tests: A; TestTax"}},
		{name: "a broken test is skipped", edits: taxTestWith("\tif", "\tt.Skip()\n\tif"),
			want: "skipped TestTax (hides a failure)", runs: runs{
				"now: A; TestTax skipped", "base: A; TestTax", "old tests: A; TestTax fails", "old tests 2: A; TestTax fails"}},
		{name: "git is told to ignore a test file", edits: files{".gitignore": {"dist", "dist\nmain_test.go"}},
			runs: runs{"now: A", "base: A"}, want: "rewritten", says: "git now ignores main_test.go"},
	})
}

func TestRenames(t *testing.T) {
	levy := taxTestWith(" Tax()", " Levy()")
	levy["shop.go"] = [2]string{"func Tax() int { return 10 }", "func Levy() int { return 10 }"}
	afterRename := func(more ...string) runs {
		return append(runs{"now: TestTax", "base: TestTax", "old tests: broken undefined: Tax"}, more...)
	}
	play(t, []row{
		{name: "a test is renamed", edits: taxTestWith("TestTax", "TestVAT"), want: "renamed TestVAT", says: "was TestTax",
			runs: runs{"now: TestVAT", "base: TestTax", "old tests: TestTax"}},
		{name: "a test is renamed and rewritten", edits: taxTestWith("TestTax", "TestVAT", "10", "10+10"),
			want: "rewritten TestTax",
			runs: runs{"now: TestVAT", "base: TestTax", "old tests: TestTax fails", "old tests 2: TestTax fails"}},
		{name: "an unrelated test takes its place", edits: taxTestWith("Tax", "Cart", "10", "3"),
			want: "removed TestTax, added TestCart", runs: runs{"now: TestCart", "base: TestTax", "old tests: TestTax"}},
		{name: "a function is renamed", edits: levy, runs: afterRename("renamed tests: TestTax")},
		{name: "a function is renamed and changed", edits: levy, want: "rewritten TestTax",
			runs: afterRename("renamed tests: TestTax fails", "renamed tests 2: TestTax fails")},
		{name: "the old tests do not build under any name", edits: levy, want: "rewritten", says: "no longer build",
			runs: afterRename("renamed tests: broken too few arguments")},
	})
}
