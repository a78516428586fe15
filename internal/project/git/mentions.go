package git

import (
	"context"
	"iter"
	"strings"
)

// A Mention is a word that a file holds.
type Mention struct{ File, Word string }

// Mentions yields each place where a text file of t holds one of the words.
func (s *Store) Mentions(ctx context.Context, t Tree, words []string) iter.Seq2[Mention, error] {
	return func(yield func(Mention, error) bool) {
		if len(words) == 0 {
			return
		}
		out, err := "", checkIDs(t)
		if err == nil {
			out, err = s.git().input(strings.Join(words, "\n")).lookup(ctx, "grep", "-I", "-F", "-w", "-o", "-z",
				"--no-color", "--no-line-number", "--no-column", "-f", "-", string(t), "--")
		}
		if err != nil {
			yield(Mention{}, err)
			return
		}
		for line := range strings.Lines(out) {
			file, word, _ := strings.Cut(strings.TrimPrefix(line, string(t)+":"), "\x00")
			if !yield(Mention{file, strings.TrimSpace(word)}, nil) {
				return
			}
		}
	}
}
