package script

import (
	"slices"
	"strings"
	"testing"
)

// FuzzTokens checks that any text splits, and that quoted text stays one string.
func FuzzTokens(f *testing.F) {
	for _, seed := range []string{"f'{a}{{'", "`${a}`", `"$a{b} #{c}"`, "s/a/b/ q(x) %x[y] /* z", "\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		quoted := "'x" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(code) + "'"
		for language := range Awk + 1 {
			Tokens(language, code)
			if got := Tokens(language, quoted); !slices.Equal(got, []Token{{String, "x" + code}}) {
				t.Errorf("%q gave %v", quoted, got)
			}
		}
	})
}
