package config

import (
	"strings"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
)

// UserLanguage returns the user's language setting, or "". It reads past wrong
// keys and values, so that they are reported in that language.
//
// Choosing the language waits for this function. So this package makes every
// error with i18n.Later: i18n.Errorf would wait for the language in turn.
func UserLanguage() string {
	home, err := store.FindHome()
	if err != nil {
		return "" // whatever needs the home folder or the file reports their faults
	}
	data, _ := ReadFile(UserFile(home))
	if len(data) > maxSize || !Mentions(data, "language") {
		return ""
	}
	entries, _ := scan(strings.ReplaceAll(text.Decode(data), "\r", "\n"), "")
	for _, e := range entries {
		if chosen, ok := e.value.(string); ok && e.name() == "language" {
			return strings.ToLower(strings.TrimSpace(chosen))
		}
	}
	return ""
}
