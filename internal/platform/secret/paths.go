package secret

import (
	"path"
	"strings"
)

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
		".htpasswd", ".vault-token", ".s3cfg", ".boto", ".dockercfg", ".secrets", "kubeconfig", "credentials.json",
		".credentials.json", "credentials.tfrc.json", "application_default_credentials.json", "secring.gpg",
		"secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml":
		return true
	}
	switch ext {
	case ".env", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".kdbx", ".tfstate":
		return true
	case ".pem", ".key":
		return isPrivateKeyName(strings.TrimSuffix(name, ext), ext)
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
		"/.gem/credentials", "/.cargo/credentials", "/.cargo/credentials.toml", "/composer/auth.json",
		"/.composer/auth.json", "/gcloud/credentials.db", "/gcloud/access_tokens.db", "/.azure/msal_token_cache.json",
		"/rclone/rclone.conf", "/etc/shadow", "/etc/gshadow",
	} {
		if strings.HasSuffix(file, suffix) {
			return true
		}
	}
	isEnvFile := strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || strings.HasPrefix(name, ".env_")
	return isEnvFile || containsAny(dir, "/.gnupg/private-keys", "/.aws/sso/cache/") || isUserNpmrc(dir, name)
}

// isPrivateKeyName tells a .pem or .key file with a private key from a public key or a certificate.
func isPrivateKeyName(stem, ext string) bool {
	if containsAny(stem, "public", "pubkey") || endsWithWord(stem, "pub") {
		return false
	}
	certificate := containsAny(stem, "cert", "chain", "bundle", "crt", "csr", "dhparam") || endsWithWord(stem, "ca")
	return ext == ".key" || !certificate || containsAny(stem, "key", "priv")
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
	isHome := dir == "/~/" || dir == "/root/" || dir == "/$home/"
	return isHome || parent == "home" || parent == "users"
}
