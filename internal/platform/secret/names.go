package secret

import (
	"path"
	"strings"
)

// role is what a name says about its value.
type role uint8

const (
	ordinary   role = iota
	vague           // "token" alone is as often a lexer's or a page's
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

// IsSecretPath reports whether a file's name says that it holds credentials.
// Either kind of slash will do.
func IsSecretPath(file string) bool {
	file = path.Clean("/" + strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	for _, copied := range [...]string{"~", ".bak", ".backup", ".old", ".orig"} {
		file = strings.TrimSuffix(file, copied)
	}
	dir, name := path.Split(file)
	ext := path.Ext(name)
	if isTemplateOrSource(name, ext) {
		return false
	}
	switch name {
	case ".env", ".envrc", ".dev.vars", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".git-credentials", ".pypirc",
		".htpasswd",
		".vault-token", ".s3cfg", ".boto", ".dockercfg", ".secrets", "kubeconfig", "credentials.json", ".credentials.json",
		"credentials.tfrc.json", "application_default_credentials.json", "secring.gpg",
		"secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml":
		return true
	}
	switch ext {
	case ".env", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".kdbx", ".tfstate":
		return true
	case ".pem", ".key":
		stem := strings.TrimSuffix(name, ext)
		public := containsAny(stem, "cert", "chain", "bundle", "crt", "csr", "dhparam") || endsWithWord(stem, "ca")
		return !containsAny(stem, "public", "pubkey") && !endsWithWord(stem, "pub") &&
			(ext == ".key" || !public || containsAny(stem, "key", "priv"))
	case ".json":
		teamLogin := strings.HasSuffix(dir, "/.belay/team/") && strings.HasPrefix(name, "login")
		if teamLogin || containsAny(name, "service-account", "service_account", "serviceaccount", "client_secret",
			"-adminsdk-") {
			return true
		}
	}
	for _, prefix := range [...]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"} {
		if strings.HasPrefix(name, prefix) && ext == "" {
			return true
		}
	}
	if strings.HasSuffix(dir, "/.ssh/") {
		return !containsAny(name, "config", "known_hosts", "authorized_keys", "allowed_signers") && name != "rc"
	}
	for _, suffix := range [...]string{
		"/.aws/credentials", "/.kube/config", "/.docker/config.json", "/gh/hosts.yml", "/.codex/auth.json",
		"/.gem/credentials",
		"/.cargo/credentials", "/.cargo/credentials.toml", "/composer/auth.json", "/.composer/auth.json",
		"/gcloud/credentials.db",
		"/gcloud/access_tokens.db", "/.azure/msal_token_cache.json", "/rclone/rclone.conf", "/etc/shadow", "/etc/gshadow",
	} {
		if strings.HasSuffix(file, suffix) {
			return true
		}
	}
	return strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || strings.HasPrefix(name, ".env_") ||
		containsAny(dir, "/.gnupg/private-keys", "/.aws/sso/cache/") || isUserNpmrc(dir, name)
}

func isTemplateOrSource(name, ext string) bool {
	switch ext {
	case ".pub", ".md", ".go", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".rs", ".java", ".php", ".dist", ".tpl",
		".tmpl", ".j2":
		return true
	}
	return containsAny(name, ".example", "-example", "_example", "sample", "template", ".default", ".schema") ||
		name == "example.env"
}

// isUserNpmrc tells the .npmrc that `npm login` writes from a project's, which
// holds settings and is committed.
func isUserNpmrc(dir, name string) bool {
	if name != ".npmrc" {
		return false
	}
	parent := path.Base(path.Dir(path.Clean(dir)))
	return dir == "/~/" || dir == "/root/" || dir == "/$home/" || parent == "home" || parent == "users"
}
