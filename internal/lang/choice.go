package lang

import (
	"cmp"
	"os"
	"strings"
	"sync"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/store"
)

var follows bool

// FollowUser makes the user's setting and locale count. Until main calls it the
// language is English, so a package's tests do not depend on who runs them.
func FollowUser() { follows = true }

// Korean reports whether belay speaks Korean.
func Korean() bool { return follows && wantsKorean() }

// Code is the language's BCP 47 tag.
func Code() string {
	if Korean() {
		return "ko"
	}
	return "en"
}

var wantsKorean = sync.OnceValue(func() bool {
	// Whatever needs the home folder or the config reports their faults.
	if home, err := store.FindHome(); err == nil {
		if cfg, err := config.Load(home, nil); err == nil && cfg.Language != "auto" {
			return cfg.Language == "ko"
		}
	}
	return isKorean(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"), systemLocale()))
})

func isKorean(locale string) bool {
	if end := strings.IndexAny(locale, "_-.@"); end >= 0 {
		locale = locale[:end]
	}
	return strings.EqualFold(locale, "ko")
}
