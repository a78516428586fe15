package secret

import "strings"

// assignment is `name = value` in any of its spellings: code, JSON, YAML, a
// header, a flag, a query.
type assignment struct {
	name, value string
	role        role
	quoted      bool
	tight       bool // name=value, as in shells, flags and queries
	spaced      bool // name = value, where a bare word is mostly a variable
	next        byte // what follows the value
}

func findAssignments(s string) []Match {
	var found []Match
	for _, operator := range [...]string{"=", ":"} {
		for at := index(s, operator, 0); at >= 0; at = index(s, operator, at) {
			name := nameBefore(s, at)
			r := ordinary
			if name != "" && !hasShortValue(s, at, name) {
				r = roleOf(name)
			}
			if r == ordinary {
				for at < len(s) && s[at] == operator[0] {
					at++
				}
				continue
			}
			a := assignment{name: name, role: r}
			start := a.readValue(s, at)
			at = start + len(a.value)
			if a.isSecret() {
				found = append(found, Match{r.kind(), start, at})
			}
		}
	}
	return found
}

// shortestValue is the least that can be told from an ordinary word.
const shortestValue = 6

// hasShortValue spares the work of judging a name whose value is a word too
// short to matter. A header's first word is only its scheme.
func hasShortValue(s string, at int, name string) bool {
	start := blank.skip(s, at+1)
	end := alnum.skip(s[:min(len(s), start+shortestValue)], start)
	return end > start && end-start < shortestValue && blank.has(byteAt(s, end)) && !endsWith(name, "authorization")
}

// nameBefore returns the name that the operator at s[at] assigns to, or "" if
// it cannot be a secret's.
func nameBefore(s string, at int) string {
	end := blank.back(s, at)
	for n := 0; n < 3 && end > 0 && (isQuote(s[end-1]) || s[end-1] == ']' || s[end-1] == '\\'); n++ {
		end--
	}
	if end < 3 {
		return ""
	}
	// Most operators in a large text stop at these three letters.
	switch string([]byte{s[end-3] | 0x20, s[end-2] | 0x20, s[end-1] | 0x20}) {
	case "ord", "swd", "ass", "pwd", "ase", "ret", "ken", "key", "uth", "ion", "ial", "als", "pat":
		return s[urlSafe.back(s, end):end]
	case "str", "ing": // password: str = "...", or Go's token string = "..."
		start := letter.back(s, end)
		if kind := s[start:end]; s[at] == '=' && (kind == "str" || kind == "string" || kind == "String") {
			end = len(strings.TrimRight(s[:start], " :&"))
			return s[urlSafe.back(s, end):end]
		}
	}
	return ""
}

// readValue reads what follows the operator at s[at], and returns its start.
func (a *assignment) readValue(s string, at int) int {
	from := at + 1
	switch operator := s[at:min(len(s), at+2)]; operator {
	case "==", "::":
		return from
	case ":=", "=>":
		from++
	}
	start := blank.skip(s, from)
	a.tight = s[at] == '=' && start == at+1 && !blank.has(s[at-1])
	a.spaced = !a.tight && (s[at] == '=' || from > at+1)
	if byteAt(s, start) == '\\' || byteAt(s, start) == 'b' { // JSON inside JSON, or Python's bytes
		if isQuote(byteAt(s, start+1)) {
			start++
		}
	}
	quote := byteAt(s, start)
	if a.quoted = isQuote(quote); a.quoted {
		start++
	}
	if a.role == header {
		scheme := letter.skip(s, start)
		if after := blank.skip(s, scheme); after > scheme {
			start, a.quoted = after, true
		}
	}
	end := (blank | delimiter).until(s, start)
	if a.quoted && a.role != header {
		for end < len(s) && s[end] > ' ' && s[end] != quote && s[end] != '\\' {
			end++
		}
	}
	a.value, a.next = s[start:end], byteAt(s, end)
	return start
}

func (a *assignment) isSecret() bool {
	v := a.value
	if len(v) < shortestValue || len(v) > 8192 || a.isCode() {
		return false
	}
	// Only a shell or an env file writes NAME=word, and there a word is a literal.
	shell := a.tight && (!lower.any(a.name) || strings.HasPrefix(a.name, "--")) && a.next != ',' && a.next != ')'
	generated := len(v) >= 16 && (dotted | base64).all(v) && looksRandom(v)
	var literal bool
	switch a.role {
	case password:
		literal = shell || generated || a.isChosenPassword()
	case header:
		literal = generated ||
			a.quoted && len(v) >= 12 && (dotted|base64).all(v) && (digit.any(v) || looksRandom(v) || strings.HasSuffix(v, "="))
	case credential:
		literal = generated || len(v) >= 16 && a.quoted && digit.any(v) && looksRandom(v) ||
			shell && len(v) >= 8 && digit.any(v) && letter.any(v)
	case vague:
		literal = generated && !isUUID(v) && !isHex(v)
	}
	return literal && !isPlaceholder(v)
}

// isCode reports whether the value is an expression, or the start of a sentence.
func (a *assignment) isCode() bool {
	v := a.value
	if a.quoted {
		return a.role != header && blank.has(a.next)
	}
	if strings.IndexByte("([{<", a.next) >= 0 || strings.IndexByte("@!#:=+-^~?", v[0]) >= 0 && !looksRandom(v) ||
		strings.Contains(v, "::") {
		return true
	}
	isSelector := strings.Contains(v, ".") && (word | dot).all(strings.Map(dropOperators, v))
	return (isSelector || strings.HasSuffix(v, "-") && a.next == '>') && (len(v) < 32 || !looksRandom(v))
}

func dropOperators(r rune) rune {
	if r == '?' || r == '!' || r == ':' {
		return -1
	}
	return r
}

// isChosenPassword reports whether the value is one a person would make up,
// and not a label, a message's key or a variable.
func (a *assignment) isChosenPassword() bool {
	v := a.value
	if !letter.any(v) || strings.ContainsFunc(v, func(r rune) bool { return r > '~' }) {
		return false
	}
	if !digit.any(v) {
		return strings.ContainsAny(strings.TrimRight(v, "!@"), "!@#$%^&") && !strings.ContainsAny(v, "[(") && v[0] != '#'
	}
	if a.quoted || !word.all(v) {
		return true
	}
	if a.next == ',' || a.next == ')' || a.next == '}' ||
		containsAny(strings.ToLower(v), "password", "passwd", "pwd", "hash") {
		return false
	}
	return a.tight || digitGroups(v) > 1 && a.next != ';' || !a.spaced && a.next != ';' && digit.has(v[len(v)-1])
}
