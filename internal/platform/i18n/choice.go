package i18n

import (
	"cmp"
	"os"
	"strings"
	"sync"
)

var wantsKorean func() bool

// FollowUser makes the user's choice count: setting gives "en" or "ko", or anything
// else to follow the locale. It is called once, for the first translation, and so
// must not translate anything itself; see Later.
// Until main calls FollowUser the language is
// English, so a package's tests do not depend on who runs them.
func FollowUser(setting func() string) {
	wantsKorean = sync.OnceValue(func() bool {
		if chosen := setting(); chosen == "en" || chosen == "ko" {
			return chosen == "ko"
		}
		return isKorean(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"), systemLocale()))
	})
}

// Korean reports whether belay speaks Korean.
func Korean() bool { return wantsKorean != nil && wantsKorean() }

// Code is the language's BCP 47 tag.
func Code() string {
	if Korean() {
		return "ko"
	}
	return "en"
}

func isKorean(locale string) bool {
	if end := strings.IndexAny(locale, "_-.@"); end >= 0 {
		locale = locale[:end]
	}
	return strings.EqualFold(locale, "ko")
}
