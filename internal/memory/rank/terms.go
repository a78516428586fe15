// Package rank turns text into search terms, orders memories for a query, and
// decides which fit well enough to offer unasked. It knows no database: a
// store provides an Index.
package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxTermBytes = 64   // bytes
	maxIndexed   = 1200 // terms of one memory
	// labelMark starts the term for a text's opening label, as in "auth: ...".
	// No word gives such a term, since words are in lower case.
	labelMark = "Ł"
)

// dense reports whether r is of a script that joins words, or words and their endings.
func dense(r rune) bool {
	if r < 0x0e00 {
		return false
	}
	hangulSyllable := r >= 0xac00 && r <= 0xd7a3
	return hangulSyllable || r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func wordy(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r)
}

// words calls f with each run of one script. Parts joined by '_', and numbers
// joined by '.', stay one word. An ending after an apostrophe is dropped.
func words(text string, f func(word string, isDense bool)) {
	text = norm.NFKC.String(text)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !wordy(r) {
			i += size
			continue
		}
		start, isDense, last := i, dense(r), r
		for i += size; i < len(text); i += size {
			r, size = utf8.DecodeRuneInString(text[i:])
			decimalPoint := r == '.' && unicode.IsDigit(last) && i+1 < len(text) && unicode.IsDigit(rune(text[i+1]))
			joins := !isDense && (r == '_' || decimalPoint)
			if !joins && (!wordy(r) || dense(r) != isDense) {
				break
			}
			last = r
		}
		word := text[start:i]
		if i < len(text) && (r == '\'' || r == '’') {
			rest := text[i+size:]
			ending := rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLetter))]
			switch strings.ToLower(ending) {
			case "t":
				i += size + 1
				continue
			case "s", "d", "m", "ll", "re", "ve":
				i += size + len(ending)
			}
		}
		f(word, isDense)
	}
}

// wordTerms appends a word's terms: for scripts that join words or endings, the
// first character and each pair; else the stem, and the stems of an identifier's parts.
func wordTerms(terms []string, word string, isDense, keepStops bool) []string {
	if isDense {
		_, size := utf8.DecodeRuneInString(word)
		terms = append(terms, word[:size])
		for i := 0; i+size < len(word); {
			_, next := utf8.DecodeRuneInString(word[i+size:])
			terms = append(terms, word[i:i+size+next])
			i, size = i+size, next
		}
		return terms
	}
	add := func(part string) {
		part = strings.ToLower(part)
		if part != "" && len(part) <= maxTermBytes && (keepStops || !stopWords()[part]) {
			terms = append(terms, stem(part))
		}
	}
	add(strings.ReplaceAll(strings.ReplaceAll(word, "_", ""), ".", "·"))
	start, last := 0, rune(0)
	for i, r := range word {
		switch {
		case r == '_' || r == '.':
			add(word[start:i])
			start = i + 1
		case i > start && startsPart(word, i, last, r):
			add(word[start:i])
			start = i
		}
		last = r
	}
	if start > 0 {
		add(word[start:])
	}
	return terms
}

// startsPart reports whether r, at index i of an identifier and after last, starts a new part of it.
func startsPart(word string, i int, last, r rune) bool {
	// Short names such as "v2" and long hashes are not split at their digits.
	atDigits := unicode.IsDigit(r) != unicode.IsDigit(last) && len(word) > 3 && len(word) < 24
	lowerFollows := i+2 < len(word) && unicode.IsLower(rune(word[i+1]))
	return atDigits || unicode.IsUpper(r) && (unicode.IsLower(last) || lowerFollows)
}

// Terms returns a text's search terms in order. They hold no space and no ASCII punctuation.
func Terms(text string) []string { return terms(text, false) }

func terms(text string, keepStops bool) (all []string) {
	words(text, func(word string, isDense bool) { all = wordTerms(all, word, isDense, keepStops) })
	return all
}

// Indexed returns the terms to store for a memory, joined by spaces. Past a
// limit it keeps only the terms that are new.
func Indexed(text string, keywords []string) string {
	all := Terms(strings.Join(keywords, " ") + " " + text)
	if len(all) == 0 {
		all = terms(text, true)
	}
	if len(all) > maxIndexed/3 {
		seen, kept := map[string]bool{}, all[:0]
		for i, term := range all {
			if i < maxIndexed/3 || !seen[term] {
				kept = append(kept, term)
			}
			seen[term] = true
		}
		all = kept[:min(len(kept), maxIndexed)]
	}
	if label, _, ok := strings.Cut(text[:min(len(text), 32)], ": "); ok && !strings.Contains(label, " ") {
		if named := Terms(label); len(named) > 0 {
			all = append(all, labelMark+named[0])
		}
	}
	return strings.Join(all, " ")
}

// Fold is the same for texts that differ only in case, spacing or punctuation.
// It keeps the marks that change a meaning: 1.5 is not 15, nor C++ C, nor != ==.
func Fold(text string) string {
	var b strings.Builder
	runes := []rune(" " + norm.NFKC.String(text) + " ")
	for i := 1; i < len(runes)-1; i++ {
		if r := runes[i]; wordy(r) || changesMeaning(runes[i-1], r, runes[i+1]) {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return b.String()
}

// changesMeaning reports whether the mark r matters between before and after.
func changesMeaning(before, r, after rune) bool {
	symbol := unicode.IsSymbol(r) && r != '`' || r == '#' || r == '%'
	notEqual := r == '!' && after == '='
	insideNumber := unicode.IsDigit(before) && unicode.IsDigit(after) && r != ','
	minusSign := r == '-' && !wordy(before) && unicode.IsDigit(after)
	return symbol || notEqual || insideNumber || minusSign
}
