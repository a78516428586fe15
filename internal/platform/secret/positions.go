package secret

import (
	"slices"
	"strings"
)

// findByPosition finds the passwords that are known by their place among other words.
func findByPosition(s string) (found []Match) {
	const cue = "assw"
	for at := seek(s, cue, 0); at >= 0; at = seek(s, cue, at+len(cue)) {
		end := lower.skip(s[:min(len(s), at+len("assword"))], at)
		switch before, next := s[:end], byteAt(s, end); {
		case blank.has(next) && strings.HasSuffix(before, "password"):
			found = appendNetrc(found, s, end)
		case blank.has(next) && strings.HasSuffix(before, "htpasswd"):
			found = appendHtpasswd(found, s, end)
		case next == '(' && endsWith(before, "setpassword", "set_password", "withpassword", "with_password"):
			found = appendLastArgument(found, s, end+1)
		}
	}
	return slices.Concat(found, findPassSources(s), findLoginPairs(s))
}

// wordsBefore returns the n words that end at s[at], with "" for those that are missing.
// It passes over lines' numbers.
func wordsBefore(s string, at, n int) []string {
	text := s[max(0, at-maxGap):at]
	for _, escape := range [...]string{`\n`, `\r`, `\t`} {
		text = strings.ReplaceAll(text, escape, " ")
	}
	words := append(make([]string, n), slices.DeleteFunc(strings.Fields(text), digit.all)...)
	return words[len(words)-n:]
}

// appendNetrc adds the value after s[at] in `machine host login user password value`, on one line or several.
func appendNetrc(found []Match, s string, at int) []Match {
	if !containsAny(s[max(0, at-maxGap):at], "machine", "login") {
		return found
	}
	start := blank.skip(s, at)
	value := readLiteral(s, start)
	if rest := s[start:min(len(s), start+maxLiteral)]; !value.quoted {
		value.text = rest[:strings.IndexAny(rest+" ", " \t\r\n\"'`\\")]
	}
	if value.isPassword() && isNetrcEntry(wordsBefore(s, at-len("password"), 4), s[value.end():]) {
		return append(found, value.match(password))
	}
	return found
}

// isNetrcEntry judges the four words before "password", and the text after its value.
func isNetrcEntry(words []string, after string) bool {
	if words[2] != "login" {
		return strings.HasSuffix(words[2], "machine") && strings.Contains(strings.Trim(words[3], "."), ".")
	}
	// These are English too: "the default login and password are ...".
	isProse := words[3] == "and" || words[3] == "or"
	endsLine := byteAt(after, blank.skip(after, 0)) < ' '
	return !isProse && (strings.HasSuffix(words[0], "machine") || words[1] == "default" && endsLine)
}

// appendHtpasswd adds the last argument after s[at] in `htpasswd -b file user value`. With -n there is no file.
func appendHtpasswd(found []Match, s string, at int) []Match {
	options, operands := readCommand(s[:min(len(s), at+maxLiteral)], blank.skip(s, at))
	place := 2
	if strings.Contains(options, "n") {
		place = 1
	}
	if strings.Contains(options, "b") && len(operands) > place && operands[place].isPassword() {
		return append(found, operands[place].match(password))
	}
	return found
}

// readCommand returns a command's options, joined, and its other arguments but for an option's number.
func readCommand(s string, at int) (options string, operands []literal) {
	for at < len(s) {
		argument := readLiteral(s, at)
		switch {
		case argument.text == "", argument.text == "#":
			return options, operands
		case argument.text[0] == '-' && len(operands) == 0:
			options += argument.text
		case len(operands) > 0 || !digit.all(argument.text):
			operands = append(operands, argument)
		}
		if at = argument.end(); argument.quoted {
			at++
		}
		at = skipSpacing(s, at)
	}
	return options, operands
}

// findPassSources finds OpenSSL's `-passin pass:value`.
func findPassSources(s string) (found []Match) {
	const cue = "pass:"
	for at := index(s, cue, 0); at >= 0; at = index(s, cue, at+len(cue)) {
		option := strings.TrimRight(s[max(0, at-maxGap):at], " \t\r\n\\\"',=")
		if !endsWith(option, "-pass", "-passin", "-passout", "-password", "-passcerts") {
			continue
		}
		value := readLiteral(s, at+len(cue))
		if isQuote(s[at-1]) {
			value = readLiteral(s, at-1).afterUser()
		}
		if value.isPassword() {
			found = append(found, value.match(password))
		}
	}
	return found
}

// findLoginPairs finds auth=("user", "value") and BasicAuth("user", "value").
func findLoginPairs(s string) (found []Match) {
	const cue = "uth"
	for at := index(s, cue, 0); at >= 0; at = index(s, cue, at+len(cue)) {
		end := at + len(cue)
		opener := wordAt(s[end:], []string{"=(", " = ("})
		if byteAt(s, end) == '(' && endsWith(s[:end], "basicauth", "digestauth", "proxyauth") {
			opener = 1
		}
		if opener == 0 || !endsWith(s[:end], "auth") {
			continue
		}
		user := readLiteral(s, end+opener)
		if rest := strings.TrimLeft(s[user.end():], "\\\"'"); strings.HasPrefix(rest, ",") {
			found = appendLastArgument(found, s, len(s)-len(rest)+1)
		}
	}
	return found
}

// appendLastArgument adds the password at s[at], if it is a string that ends a call.
func appendLastArgument(found []Match, s string, at int) []Match {
	value := readLiteral(s, blank.skip(s, at))
	isLast := strings.HasPrefix(strings.TrimLeft(s[value.end():], "\\\"'` "), ")")
	if value.quoted && isLast && value.isSecretOf("PASSWORD") {
		return append(found, value.match(password))
	}
	return found
}
