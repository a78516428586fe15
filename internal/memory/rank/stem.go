package rank

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// stem reduces a lower-case English word by Snowball's rules, after mapping an
// irregular form to its base. Other words pass unchanged.
//
// Stems are stored. A change here needs a migration that has the local and the
// team's index rebuilt.
func stem(word string) string {
	if len(word) < 3 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	if base, ok := irregular()[word]; ok {
		word = base
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
