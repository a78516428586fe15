package secret

import "strings"

// siblingName returns the name in the entry whose value field is s[from:to], on either side of it, or "".
func siblingName(s string, from, to int) string {
	start, end := from, to
	for start > max(0, from-maxGap) && !dividesEntries(s, start-1) {
		start--
	}
	if name := nameField(s[start:from]); name != "" {
		return name
	}
	for end < min(len(s), to+maxGap) && !dividesEntries(s, end) {
		end++
	}
	return nameField(s[to:end])
}

// dividesEntries reports whether the fields on the two sides of s[at] may belong to different entries.
func dividesEntries(s string, at int) bool {
	switch s[at] {
	case '{', '}', '[', ']', '(', ')', '<', '>', ';':
		return true
	case '-':
		return blank.has(byteAt(s, at+1))
	case ':', '\n': // a nested mapping, or an empty line
		return strings.HasPrefix(s[at+1:], "\n") || strings.HasPrefix(s[at+1:], "\r\n")
	case 'v', 'V':
		return strings.HasPrefix(s[at+1:], "alue")
	}
	return false
}

// nameField returns the last part of what the name or key field among some fields holds, or "".
func nameField(fields string) string {
	for at := word.until(fields, 0); at < len(fields); {
		end := word.skip(fields, at)
		isName := endsWith(fields[at:end], "name", "key")
		at = word.until(fields, end)
		if !isName {
			continue
		}
		rest := strings.TrimLeft(fields[end:], "\\\"' \t")
		if rest == "" || rest[0] != ':' && rest[0] != '=' {
			continue
		}
		if name := lastPart(readLiteral(rest, blank.skip(rest, 1)).text); name != "" {
			return name
		}
	}
	return ""
}

// lastPart returns the "password" of db.password and of /prod/db/password.
func lastPart(name string) string { return name[strings.LastIndexAny(name, "./:")+1:] }

// nextElementName returns the name in the element that follows the value element at s[from:to],
// or "". If a name comes just before the value, the one after it is another entry's.
func nextElementName(s string, from, to int) string {
	before := strings.TrimRight(s[max(0, from-maxGap):from], "< \t\r\n")
	if endsWith(strings.TrimSuffix(before, ">"), "name", "key") {
		return ""
	}
	_, rest, _ := strings.Cut(s[to:min(len(s), to+maxGap)], ">")
	tag, content, _ := strings.Cut(rest, ">")
	if strings.Contains(tag, "/") || !endsWith(tag, "name", "key") {
		return ""
	}
	return lastPart(readLiteral(content, 0).text)
}

// findNamedElements finds <entry key="name">value</entry>, and a property list's key and string.
func findNamedElements(s string) (found []Match) {
	for at := index(s, "</", 0); at >= 0; at = index(s, "</", at+1) {
		switch s[at+2 : letter.skip(s, at+2)] {
		case "entry", "property", "prop", "string", "parameter", "param", "setting", "variable", "env":
		default:
			continue
		}
		value, tag := readContent(s, at)
		name := nameField(tag)
		if tag == "string" {
			before := strings.TrimSuffix(s[max(0, value.start-maxGap):value.start], "<string>")
			if key, ok := strings.CutSuffix(strings.TrimSpace(before), "</key>"); ok {
				name = key[urlSafe.back(key, len(key)):]
			}
		}
		if value.isSecretOf(name) {
			found = append(found, value.match(roleOf(name)))
		}
	}
	return found
}

// findSettings finds a name and a value with only a space between them, after a word that sets one.
func findSettings(s string) (found []Match) {
	for _, cue := range [...]string{"ENV ", "#define ", "setx ", "config set ", "configure set "} {
		for at := seek(s, cue, 0); at >= 0; at = seek(s, cue, at+len(cue)) {
			name := readLiteral(s, blank.skip(s, at+len(cue)))
			if !blank.has(byteAt(s, name.end())) {
				continue
			}
			// A macro that names a setting or a method is far more common than one with a password of plain words.
			value, label := readLiteral(s, blank.skip(s, name.end())), lastPart(name.text)
			if cue[0] == '#' {
				label = strings.ToLower(label)
			}
			if (value.quoted || cue[0] != '#') && value.isSecretOf(label) {
				found = append(found, value.match(roleOf(label)))
			}
		}
	}
	return found
}

// findDefaults finds ${NAME:-value} and ${NAME:=value} in a shell, and Spring's ${name:value}.
func findDefaults(s string) (found []Match) {
	for at := index(s, "${", 0); at >= 0; at = index(s, "${", at+2) {
		end := dotted.skip(s, at+2)
		name, sign := lastPart(s[at+2:end]), byteAt(s, end+1)
		if byteAt(s, end) != ':' || sign == '?' || sign == '+' {
			continue
		}
		if sign == '-' || sign == '=' {
			end++
		}
		value := readLiteral(s, end+1)
		if (value.quoted || byteAt(s, value.end()) == '}') && value.isSecretOf(name) {
			found = append(found, value.match(roleOf(name)))
		}
	}
	return found
}
