package secret

import "strings"

// findPrivateKeys finds armoured keys. A header with no key material after it,
// as in code that parses keys, is none.
func findPrivateKeys(s string) []Match {
	const begin, dashes = "-----BEGIN ", "-----"
	var found []Match
	for at := index(s, begin, 0); at >= 0; at = index(s, begin, at+len(begin)) {
		label, _, closed := strings.Cut(s[at+len(begin):min(len(s), at+64)], dashes)
		if !closed || !strings.Contains(label, "PRIVATE KEY") {
			continue
		}
		from := at + len(begin) + len(label) + len(dashes)
		next := index(s, dashes, from)
		if next < 0 {
			next = len(s)
		}
		end := keyMaterialEnd(s[:next], from)
		if end == from {
			continue
		}
		if footer := "-----END " + label + dashes; strings.HasPrefix(s[next:], footer) && next-end < 200 {
			end = next + len(footer)
		}
		found = append(found, Match{"private key", at, end})
	}
	return found
}

// keyMaterialEnd passes over long lines of base64 and what may lie between
// them: armour headers, indentation, quotes, line numbers.
func keyMaterialEnd(s string, from int) int {
	const lineLength, gap = 32, 160
	end := from
	for at := from; at < len(s) && at-end < gap; {
		start := base64.until(s, at)
		at = base64.skip(s, start)
		if line := s[start:at]; len(line) >= lineLength && start-end < gap && upper.any(line) && lower.any(line) {
			end = at
		}
	}
	return end
}
