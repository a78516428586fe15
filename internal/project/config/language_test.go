package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/platform/i18n"
)

func TestTheLanguageIsReadPastFaults(t *testing.T) {
	home := t.TempDir()
	t.Setenv("BELAY_HOME", home)
	t.Cleanup(func() { i18n.FollowUser(func() string { return "en" }) })
	for file, want := range map[string]string{
		"":                                 "",
		`language = "ko"`:                  "ko",
		"\ufeffLanguage = ' KO '\r\n":      "ko",
		"timeout = 3\rlanguage = \"ko\"":   "ko",
		"nope = 1\nlanguage = \"en\"":      "en",
		"# language = \"ko\"":              "",
		"[judge]\nlanguage = \"ko\"":       "",
		"language = 1":                     "",
		"language = “ko”":                  "",
		"language = \"ko\"\n[":             "",
		strings.Repeat("#language\n", 2e5): "",
	} {
		if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		i18n.FollowUser(func() string {
			t.Errorf("%.40q: reading the language asked for the language, which would hang", file)
			return "en"
		})
		if got := UserLanguage(); got != want {
			t.Errorf("%.40q: got %q, want %q", file, got, want)
		}
	}
}

func TestErrorsAreWordedWhenRead(t *testing.T) {
	_, err := Alone([]byte("\ntimeout = \"abc\""))
	i18n.FollowUser(func() string { return "ko" })
	t.Cleanup(func() { i18n.FollowUser(func() string { return "en" }) })
	if want := ProjectFile + ":2: timeout 값은 0보다 큰"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s…", err, want)
	}
}
