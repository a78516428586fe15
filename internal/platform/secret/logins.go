package secret

import (
	"slices"
	"strings"
)

// A client is a program that takes a password on its command line.
type client struct {
	name string
	// The password is attached to a flag of joined, or is the word after one of apart.
	joined, apart []string
	withUser      bool // it is written user:password
	once          bool // the words after it are another program's
}

// findLogins finds the passwords in command lines and in SQL.
func findLogins(s string) (found []Match) {
	p, either := []string{"-p"}, []string{"-p", "--password"}
	for _, c := range [...]client{
		{name: "mysql", joined: p},
		{name: "mariadb", joined: p},
		{name: "mongo", apart: either},
		{name: "docker login", apart: either},
		{name: "podman login", apart: either},
		{name: "registry login", apart: either},
		{name: "az login", apart: either},
		{name: "sqlcmd", apart: []string{"-P"}},
		{name: "ldap", apart: []string{"-w"}},
		{name: "sshpass", joined: p, apart: p, once: true},
		{name: "redis-cli", apart: []string{"-a", "--pass"}},
		{name: "curl", joined: []string{"-u", "--user="}, withUser: true,
			apart: []string{"-u", "-U", "--user", "--proxy-user"}},
	} {
		for at := seek(s, c.name, 0); at >= 0; at = seek(s, c.name, at) {
			start := at
			at = lower.skip(s, at+len(c.name)) // mysqldump, mongosh
			if s[at-1] == 'b' && byteAt(s, at) == '-' {
				at = lower.skip(s, at+1) // mariadb-dump
			}
			if strings.HasPrefix(s[at:], ".exe") {
				at += len(".exe")
			}
			if !urlSafe.has(byteAt(s, start-1)) && blank.has(byteAt(s, at)) {
				found, at = c.read(s, at, found)
			}
		}
	}
	return slices.Concat(found, findSQLPasswords(s), findSetPasswords(s), findPasswordOptions(s))
}

// findPasswordOptions finds the word after an option that takes a password in any program.
// Manuals write such options too, so the word must not be a plain one.
func findPasswordOptions(s string) (found []Match) {
	for _, cue := range [...]string{"--password ", "-storepass ", "-keypass ", "requirepass ", "masterauth "} {
		for at := seek(s, cue, 0); at >= 0; at = seek(s, cue, at+len(cue)) {
			if value := readLiteral(s, at+len(cue)); value.isPassword() && value.isOptionsPassword() {
				found = append(found, value.match(password))
			}
		}
	}
	return found
}

func (l literal) isOptionsPassword() bool {
	return l.isSecretOf("password") || blank.any(l.text) && isPassphrase(l.text, true)
}

// takesPassword reports whether a password follows a word, which may join short options, as -fsSLu does.
func (c client) takesPassword(option string) bool {
	if len(option) > 2 && c.withUser && option[0] == '-' && letter.all(option[1:]) {
		option = "-" + option[len(option)-1:]
	}
	return slices.Contains(c.apart, option)
}

// read adds the passwords among the arguments that start at s[at], and returns where the command ends.
func (c client) read(s string, at int, found []Match) ([]Match, int) {
	for previous := ""; ; {
		at = skipSpacing(s, at)
		if at == len(s) || strings.IndexByte("\r\n;|&", s[at]) >= 0 {
			return found, at
		}
		start, isPassword := at, c.takesPassword(previous)
		for _, flag := range c.joined {
			if !isPassword && strings.HasPrefix(s[at:], flag) {
				start, isPassword = at+len(flag), true
			}
		}
		value := readLiteral(s, start)
		previous = s[at:value.end()]
		at = max(value.end(), at+1)
		if value.quoted {
			at++
		}
		if isPassword && c.withUser {
			value = value.afterUser()
		}
		if isPassword && value.isPassword() {
			if found = append(found, value.match(password)); c.once {
				return found, at
			}
		}
	}
}

// skipSpacing passes over blanks, and line ends that a backslash continues.
func skipSpacing(s string, at int) int {
	for {
		at = blank.skip(s, at)
		n := wordAt(s[at:], []string{"\\\n", "\\\r\n"})
		if n == 0 {
			return at
		}
		at += n
	}
}

// afterUser returns the password of user:password.
func (l literal) afterUser() literal {
	user, rest, _ := strings.Cut(l.text, ":")
	if rest == user {
		rest = ""
	}
	return literal{rest, l.start + len(user) + 1, l.quoted}
}

// isPassword judges a value that can only be a password, or stand in for one.
func (l literal) isPassword() bool {
	if len(l.text) < minValueLength || isPlaceholder(l.text) || l.text[0] == '-' {
		return false
	}
	isPorts := strings.Contains(l.text, ":") && !letter.any(l.text) // docker run --name mysql -p3306:3306
	isJoined := l.quoted && containsAny(l.text, `" +`, `"+`, `' +`, `'+`, `" .`, `".$`)
	return !isPorts && !isJoined
}

// findSQLPasswords finds IDENTIFIED BY 'value', and PASSWORD 'value' in a statement about a user.
func findSQLPasswords(s string) (found []Match) {
	for _, cue := range [...]string{" BY ", " by ", "PASSWORD ", "password "} {
		for at := seek(s, cue, 0); at >= 0; at = seek(s, cue, at+len(cue)) {
			start := blank.skip(s, at+len(cue))
			value := readLiteral(s, start+wordAt(s[start:], []string{"= "}))
			if strings.HasPrefix(s[start:], "= N'") {
				value = readLiteral(s, start+len("= N"))
			}
			before, by := s[max(0, at-maxGap):at], cue[0] == ' '
			isValue := value.quoted || by && isBareSQLPassword(before, value.text)
			if isValue && value.isPassword() && setsPassword(before, by) {
				found = append(found, value.match(password))
			}
		}
	}
	return found
}

// isBareSQLPassword reports whether a word without quotes, after a statement and BY, is a password as Oracle takes it.
func isBareSQLPassword(statement, value string) bool {
	if !endsWith(statement, "identified") || !letter.has(byteAt(value, 0)) {
		return false
	}
	if value := strings.ToLower(value); value == "values" || value == "random" || strings.Contains(value, "password") {
		return false
	}
	words := wordsBefore(statement, len(statement), 4)
	namesUser := endsWith(words[0], "create", "alter") && endsWith(words[1], "user", "role")
	return namesUser || words[1] == "TO" && words[3] == "IDENTIFIED"
}

// findSetPasswords finds SET PASSWORD FOR user = 'value', with or without PASSWORD() around the value.
func findSetPasswords(s string) (found []Match) {
	for _, cue := range [...]string{"SET PASSWORD ", "set password "} {
		for at := seek(s, cue, 0); at >= 0; at = seek(s, cue, at+len(cue)) {
			start := at + len(cue)
			target, _, assigns := strings.Cut(s[start:min(len(s), start+maxGap)], "=")
			words := strings.Fields(target)
			namesUser := len(words) == 2 && strings.EqualFold(words[0], "for")
			if !assigns || len(words) > 0 && !namesUser {
				continue
			}
			start = blank.skip(s, start+len(target)+1)
			value := readLiteral(s, start+wordAt(s[start:], []string{"PASSWORD(", "password("}))
			if value.quoted && value.isPassword() {
				found = append(found, value.match(password))
			}
		}
	}
	return found
}

// setsPassword reports whether a password follows a statement and then BY, or else PASSWORD.
func setsPassword(statement string, by bool) bool {
	statement = strings.ToLower(statement[strings.LastIndexByte(statement, ';')+1:])
	if !by {
		return containsAny(statement, "create user ", "alter user ", "create role ", "alter role ",
			"create login ", "alter login ")
	}
	// In lower case, "identified by" is also plain English.
	return strings.Contains(statement, "identified") && containsAny(statement, "user ", "grant ", "role ", "@")
}
