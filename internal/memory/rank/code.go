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

// The punctuation that prose puts before and after a word.
const opening, closing = `("'“‘`, `.,;:!?)"'”’。`

// spelling returns a text's words without the punctuation around them, and those of them that are code.
func spelling(text string) (words, code []string) {
	parts := strings.Split(norm.NFKC.String(text), "`")
	for i, part := range parts {
		inBackticks := i%2 == 1
		if !inBackticks {
			part = trimAtBackticks(part, i > 0, i < len(parts)-1)
		}
		for word := range strings.FieldsSeq(part) {
			if bare := strings.TrimRight(strings.TrimLeft(word, opening), closing); bare != "" {
				word = bare
			}
			if inBackticks || looksLikeCode(word) || isUnit(word, words) {
				code = append(code, word)
			}
			words = append(words, word)
		}
	}
	return words, code
}

// trimAtBackticks drops the punctuation of prose that touches code in backticks, as it would around any word.
func trimAtBackticks(prose string, afterCode, beforeCode bool) string {
	if afterCode {
		prose = strings.TrimLeft(prose, closing)
	}
	if beforeCode {
		prose = strings.TrimRight(prose, opening)
	}
	return prose
}

// isUnit reports whether a word may be the unit of the number before it, as Mb and MB are.
func isUnit(word string, before []string) bool {
	const digits = "0123456789.,"
	unit := strings.TrimLeft(word, digits)
	followsNumber := unit != word || len(before) > 0 && strings.Trim(before[len(before)-1], digits) == ""
	return followsNumber && len(unit) <= len("Mbps") && strings.ContainsFunc(unit, unicode.IsUpper)
}

func looksLikeCode(word string) bool {
	if !strings.ContainsFunc(word, unicode.IsLetter) {
		return strings.Trim(word, `./*"'`) == "" // git add .
	}
	if word[0] == '-' || word[0] == '!' || strings.ContainsAny(word, `/\_.=$%@*(`) {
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
