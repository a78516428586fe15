package secret

import "strings"

// role is what a name says about its value.
type role uint8

const (
	ordinary   role = iota
	vague           // a bare "token", which may as well be a lexer's token or a page's cursor
	credential      // api_key, client_secret, access_token
	password
	header // Authorization
)

func (r role) kind() string {
	switch r {
	case password:
		return "password"
	case header:
		return "Authorization header"
	}
	return "key or token"
}

// roleOf goes by a name's last words: DB_PASSWORD holds a password, and
// PASSWORD_FILE does not.
func roleOf(name string) role {
	if name == "" {
		return ordinary
	}
	switch {
	case endsWith(name, "password", "passwd", "passphrase"):
		return password
	case endsWithWord(name, "pass", "pwd"):
		// Alone, these are a test's result and the working directory.
		if name == "Pwd" || len(name) > 4 && !strings.HasPrefix(name, "--") {
			return password
		}
	case endsWith(name, "authorization"):
		return header
	case endsWith(name, "secret", "keybase", "key_base"):
		return credential
	case endsWith(name, "token"):
		rest := strings.TrimRight(name[:len(name)-len("token")], "_-")
		if endsWith(rest, "page", "next", "continuation", "sync", "cancel", "cancellation", "idempotency", "csrf", "xsrf",
			"public", "publickey", "client") {
			return ordinary
		}
		if !lower.any(name) || strings.HasPrefix(name, "--") ||
			endsWith(rest, "api", "auth", "access", "refresh", "bearer", "secret", "private", "session", "bot") {
			return credential
		}
		return vague
	case endsWith(name, "key"):
		rest := strings.TrimRight(name[:len(name)-len("key")], "_-")
		if endsWith(rest, "api", "secret", "private", "access", "auth", "account", "signing", "encryption", "master",
			"app", "license", "service", "role", "admin", "subscription") {
			return credential
		}
	case endsWith(name, "credential", "credentials"), endsWithWord(name, "auth", "pat"):
		return vague
	}
	return ordinary
}

func endsWith(name string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if _, ok := cutSuffixFold(name, suffix); ok {
			return true
		}
	}
	return false
}

// endsWithWord takes db_pass and dbPass, but not bypass.
func endsWithWord(name string, words ...string) bool {
	for _, w := range words {
		if rest, ok := cutSuffixFold(name, w); ok {
			before := byteAt(rest, len(rest)-1)
			return !letter.has(before) || lower.has(before) && upper.has(name[len(rest)])
		}
	}
	return false
}

// IsSecretName reports whether an environment variable's name says that its
// value is a secret, as opposed to where one is kept.
func IsSecretName(name string) bool {
	name = strings.TrimRight(strings.ToUpper(name), "0123456789_")
	if containsAny(name, "PUBLIC", "PUBLISHABLE") {
		return false
	}
	if rest, ok := strings.CutSuffix(name, "_KEY"); ok {
		// GIT_CONFIG_KEY_0 names a setting, and GPG_KEY a fingerprint.
		return !endsWith(rest, "config", "gpg", "cache", "sort", "partition", "primary", "foreign", "idempotency",
			"routing", "project", "site", "host")
	}
	for _, suffix := range [...]string{"_VALUE", "_BASE64", "_B64", "_JSON", "_PROD", "_PRODUCTION", "_STAGING", "_DEV"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return roleOf(name) != ordinary || endsWith(name, "secrets", "api_keys", "connection_string", "webhook_url")
}
