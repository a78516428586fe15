// Package secret finds and masks credentials in text, and knows which
// variables and files hold them.
//
// A finding can stop an agent, so code, placeholders and hashes must not
// match. Tool output can be very large, so each scan takes linear time, and
// looks closely only around rare cues such as "=", "://" or a long word.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Masked stands in for a secret.
const Masked = "[masked]"

// Match is a secret at s[Start:End].
type Match struct {
	Kind       string // for people: "GitHub token", "password"
	Start, End int
}

// Find returns the secrets in s, in order and without overlaps. Unlike Mask it does
// not look for secrets in sentences. That keeps it fast enough for tool output, and
// precise enough to stop an agent on.
func Find(s string) []Match {
	// Where two scans find the same text, the earlier one names it.
	return merge(slices.Concat(findTokens(s), findPrivateKeys(s), findWebhooks(s), findURLPasswords(s),
		findAssignments(s), findLabelled(s), findLogins(s), findByPosition(s)))
}

// Mask replaces with Masked each secret that Find finds, and those that a
// sentence gives away, such as "the password is ...".
func Mask(s string) string { return MaskValues(s, nil) }

// MaskValues is Mask that also hides the values of env's secret-named
// variables, whatever they look like. It spares values such as "true" or
// "postgres", which would garble ordinary text and protect nothing.
func MaskValues(s string, env []string) string {
	found := append(Find(s), findSpoken(s)...)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		if len(value) < minValueLength || !IsSecretName(name) || isStockWord(value) || isPath(value) {
			continue
		}
		for at := index(s, value, 0); at >= 0; at = index(s, value, at+len(value)) {
			found = append(found, Match{name, at, at + len(value)})
		}
	}
	return replace(s, merge(found))
}

func merge(found []Match) []Match {
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, m := range found {
		if last := len(merged) - 1; last >= 0 && m.Start < merged[last].End {
			merged[last].End = max(merged[last].End, m.End)
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}

func replace(s string, found []Match) string {
	if len(found) == 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s) + 2*len(Masked))
	at := 0
	for _, m := range found {
		out.WriteString(s[at:m.Start])
		out.WriteString(Masked)
		at = m.End
	}
	out.WriteString(s[at:])
	return out.String()
}
