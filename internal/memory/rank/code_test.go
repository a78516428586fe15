package rank

import "testing"

func TestCaseMattersOnlyInCode(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Use pnpm.", "use `pnpm`"}:                   true,
		{"NEVER push - ever", "Never push, ever!"}:    true,
		{"Run git branch -D.", "run `git branch -D`"}: true,
		{"Run ls -R", "run `ls -R`."}:                 true,
		{"Run ls -R", "run \"`ls -R`\"..."}:           true,
		{"Run `git add .`.", "Run `git add`."}:        false,
		{"git branch -D", "git branch -d"}:            false,
		{"-d, not -D", "-D, not -d"}:                  false,
		{"Set `DEBUG`", "Set debug"}:                  false,
		{"Call userId", "Call userID"}:                false,
		{"Delete ./build", "Delete /build"}:           false,
		{"Format with %m", "Format with %M"}:          false,
		{"-D로 지운다", "-d로 지운다"}:                        false,
	} {
		if SameCode(pair[0], pair[1]) != want || SameCode(pair[1], pair[0]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func FuzzSameCode(f *testing.F) {
	f.Add("Run `git add .` and -D, (a/B")
	f.Fuzz(func(t *testing.T, text string) {
		if !SameCode(text, text) {
			t.Error("a text differs from itself")
		}
	})
}
