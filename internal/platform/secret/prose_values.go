package secret

import "strings"

// A spokenValue is the word that follows a label in a sentence.
type spokenValue struct {
	text       string
	start, end int  // end is past a closing quote
	quoted     bool // in quotes other than backticks, which set off code
	ends       bool // the value is the end of its sentence
}

// readSpoken reads a value up to a space or a Korean ending, without the
// sentence's own punctuation.
func readSpoken(s string, at int) (v spokenValue) {
	const maxLength = 4096
	opening := wordAt(s[at:], []string{`"`, "'", "`", "“", "‘", "「"})
	v.start = at + opening
	end := v.start
	for end < min(len(s), v.start+maxLength) && inSpokenValue(s[end]) {
		end++
	}
	v.text = s[v.start:end]
	if closing := wordAt(s[end:], []string{`"`, "'", "`", "”", "’", "」"}); opening > 0 && closing > 0 {
		v.end, v.quoted = end+closing, s[at] != '`'
		return v
	}
	v.text = strings.TrimSuffix(strings.TrimRight(v.text, ".,;:?)]}|"), "**")
	v.end = v.start + len(v.text)
	return v
}

// inSpokenValue reports whether b can be part of a value: printable ASCII, but no quote or backslash.
func inSpokenValue(b byte) bool { return b > ' ' && b <= '~' && b != '\\' && !isQuote(b) }

// isSecret reports whether the value is a secret. The vaguer its label and the looser
// its link, the more it has to look like one.
func (v spokenValue) isSecret(r role, how link) bool {
	text := v.text
	if len(text) < 4 || isPlaceholder(text) || strings.ContainsAny(text, "[<{") {
		return false
	}
	if isGeneratedKey(text) {
		return r != vague || !isUUID(text)
	}
	if digit.all(text) {
		return r == password && how != adjacent && v.ends
	}
	if r == vague || len(text) < minValueLength || !letter.any(text) || isTerm(text) {
		return false
	}
	marked := strings.ContainsAny(strings.TrimRight(text, "!"), "!@#$%^&*")
	switch {
	case how == adjacent:
		numbered := len(text)-digit.back(text, len(text)) >= 3 && alnum.all(text)
		unlikeWord := marked || numbered || looksRandom(text) || strings.HasSuffix(text, "!")
		return len(text) >= 8 && digit.any(text) && unlikeWord
	case r == credential:
		return len(text) >= 8 && digit.any(text)
	}
	return digit.any(text) || marked || v.quoted && how == stated
}

// isGeneratedKey reports whether text is a long, random mix of letters and digits.
func isGeneratedKey(text string) bool {
	keyShaped := len(text) >= 16 && (dotted | base64).all(text) && digit.any(text) && letter.any(text)
	return keyShaped && looksRandom(text) && (len(text) >= 32 || !isTerm(text))
}

// isTerm reports whether a word with digits or marks in it is one that people use
// about secrets: an algorithm, a size, a ticket, a file or a piece of code.
func isTerm(text string) bool {
	const terms = " sha hmac aes rsa des gcm ecdsa argon pbkdf bcrypt scrypt blake chacha base utf ascii latin uuid " +
		"uuidv ulid oauth jwt tls pkcs fips nist rfc iso hash hashed salted encoded encrypted signed expired missing " +
		"wrong invalid incorrect empty uint int varchar nvarchar array char chars character characters digit digits " +
		"letter letters bit bits byte bytes sec secs seconds min mins minutes hour hours day days " +
		"password passwd pwd token secret key "
	if strings.Contains(text, "(") && letter.has(text[0]) && dotted.skip(text, 0) == strings.IndexByte(text, '(') {
		return true // a call
	}
	if dot := strings.LastIndexByte(text, '.'); dot > 0 && lower.has(byteAt(text, dot+1)) &&
		word.all(strings.Map(dropNameMarks, text)) {
		return true // a file, a host, an address or a field
	}
	if strings.ContainsAny(text, "!@#$%^&*") {
		return false
	}
	name, number, _ := strings.Cut(text, "-")
	isTicket := upper.all(name) && number != "" && digit.all(number)
	isVersionOrDate := strings.Trim(text, "v0123456789.-:TZ") == ""
	if isTicket || isVersionOrDate || strings.EqualFold(text, "ed25519") {
		return true
	}
	for at := letter.until(text, 0); at < len(text); {
		end := lower.skip(text, upper.skip(text, at))
		if strings.Contains(terms, " "+strings.ToLower(text[at:end])+" ") {
			return true
		}
		at = letter.until(text, end)
	}
	return false
}

func dropNameMarks(r rune) rune {
	if strings.ContainsRune("./-:@?", r) {
		return -1
	}
	return r
}
