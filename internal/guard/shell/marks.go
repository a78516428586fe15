package shell

import "strings"

// Marks are private-use characters that stand in a value for what is not plain text.
// Walk replaces any that the command itself holds, so that none can be forged.
const (
	// Unknown stands for any text that cannot be known without running something.
	Unknown = "\uE000"
	// Download stands for text that comes from the network.
	Download = "\uE001"
	// NoInput is the standard input of a program that nothing is piped into.
	NoInput = "\uE002"

	secretStart, secretEnd = "\uE003", "\uE004"
	secretSpace            = "\uE005" // keeps a secret's name one word
	listingStart           = "\uE006" // around the number of a list of files; see listing.go
)

func isMark(r rune) bool { return r >= '\uE000' && r <= '\uE006' }

func withoutMarks(r rune) rune {
	if isMark(r) {
		return '?'
	}
	return r
}

// Secret stands for the content of a credential, known by its file or variable.
func Secret(name string) string {
	return secretStart + strings.Map(func(r rune) rune {
		if isMark(r) || strings.ContainsRune(" \t\n'\"`$()|&;<>*?[]{}\\#", r) {
			return []rune(secretSpace)[0]
		}
		return r
	}, name) + secretEnd
}

// SecretIn returns the name of the first credential in s.
func SecretIn(s string) (name string, ok bool) {
	_, rest, started := strings.Cut(s, secretStart)
	name, _, ended := strings.Cut(rest, secretEnd)
	return strings.ReplaceAll(name, secretSpace, " "), started && ended
}

// Known reports whether s holds no mark.
func Known(s string) bool { return !strings.ContainsFunc(s, isMark) }

// Before returns the known start of s.
func Before(s string) string {
	if i := strings.IndexFunc(s, isMark); i >= 0 {
		return s[:i]
	}
	return s
}

// Bare returns s without its marks.
func Bare(s string) string { return replaceMarks(s, "") }

// Show returns s as a person should see it.
func Show(s string) string { return replaceMarks(s, "…") }

func replaceMarks(s, with string) string {
	if Known(s) {
		return s
	}
	var out strings.Builder
	hidden := false
	for _, r := range s {
		switch {
		case string(r) == listingStart:
			hidden = !hidden
		case string(r) == secretStart:
			hidden = true
		case string(r) == secretEnd || isMark(r) && !hidden:
			hidden = false
			out.WriteString(with)
		case !hidden:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Derived returns the marks of what a program makes from the inputs: unknown
// text that is still secret, or still downloaded.
func Derived(inputs ...string) string {
	out := Unknown
	for _, input := range inputs {
		if name, ok := SecretIn(input); ok && !strings.Contains(out, secretStart) {
			out += Secret(name)
		}
		if strings.Contains(input, Download) && !strings.Contains(out, Download) {
			out += Download
		}
	}
	return out
}

// bounded keeps only the marks of a value that has grown too long to follow.
func (w *walk) bounded(value string) string {
	if !w.spend(len(value)/2048) || len(value) > maxValueLength {
		return Derived(value)
	}
	return value
}
