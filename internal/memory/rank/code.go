package rank

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// SameCode reports whether two texts that read alike also spell their code alike:
// each has the other's flags, paths, identifiers and words in backticks, exactly and in order.
func SameCode(a, b string) bool {
	wordsA, codeA := spelling(a)
	wordsB, codeB := spelling(b)
	return inOrder(codeA, wordsB) && inOrder(codeB, wordsA)
}

// spelling returns a text's words without the punctuation around them, and those of them that are code.
func spelling(text string) (words, code []string) {
	for i, part := range strings.Split(norm.NFKC.String(text), "`") {
		inBackticks := i%2 == 1
		for word := range strings.FieldsSeq(part) {
			if bare := strings.TrimRight(strings.TrimLeft(word, `("'“‘`), `.,;:!?)"'”’。`); bare != "" {
				word = bare
			}
			words = append(words, word)
			if inBackticks || looksLikeCode(word) {
				code = append(code, word)
			}
		}
	}
	return words, code
}

func looksLikeCode(word string) bool {
	if !strings.ContainsFunc(word, unicode.IsLetter) {
		return false
	}
	if strings.HasPrefix(word, "-") || strings.ContainsAny(word, `/\_.=$%@*(`) {
		return true
	}
	lower := strings.IndexFunc(word, unicode.IsLower)
	return lower >= 0 && strings.ContainsFunc(word[lower:], unicode.IsUpper) // camelCase
}

func inOrder(wanted, words []string) bool {
	for _, word := range wanted {
		i := slices.Index(words, word)
		if i < 0 {
			return false
		}
		words = words[i+1:]
	}
	return true
}
