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

// findWebhooks finds chat addresses whose path is the credential.
func findWebhooks(s string) []Match {
	var found []Match
	for _, hook := range [...]struct{ kind, mark string }{
		{"Slack webhook", "ks.slack.com/services/"},
		{"Discord webhook", ".com/api/webhooks/"},
		{"Telegram bot token", ".telegram.org/bot"},
	} {
		for at := index(s, hook.mark, 0); at >= 0; at = index(s, hook.mark, at) {
			start := at + len(hook.mark)
			at = start
			for urlSafe.has(byteAt(s, at)) || byteAt(s, at) == '/' || byteAt(s, at) == ':' {
				at++
			}
			path := s[start:at]
			if len(path) >= 40 && upper.any(path) && lower.any(path) && digit.any(path) && !isSample(path) {
				found = append(found, Match{hook.kind, start, at})
			}
		}
	}
	return found
}

// findURLPasswords finds the password of scheme://user:password@host.
func findURLPasswords(s string) []Match {
	var found []Match
	for at := index(s, "://", 0); at >= 0; at = index(s, "://", at) {
		at += len("://")
		colon, sign := -1, -1
		for i := at; i < len(s) && s[i] > ' ' && !isQuote(s[i]) && s[i] != '/' && s[i] != ',' && s[i] != '\\'; i++ {
			if s[i] == '?' && sign < 0 && colon >= 0 && digit.all(s[colon+1:i]) || s[i] == '?' && (sign >= 0 || colon < 0) {
				break // a query, after a host or a port
			}
			if s[i] == ':' && colon < 0 {
				colon = i
			} else if s[i] == '@' {
				sign = i
			}
		}
		if colon < 0 || sign < colon {
			continue
		}
		if user, password := s[at:colon], s[colon+1:sign]; len(password) >= 4 && password != user &&
			!isPlaceholder(password) {
			found = append(found, Match{"password in a URL", colon + 1, sign})
		}
	}
	return found
}
