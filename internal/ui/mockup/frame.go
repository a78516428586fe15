package mockup

import (
	"regexp"
	"strings"
	"sync"
)

// framePolicy gives the agent's HTML an origin of its own, no scripts, no forms
// and no loads. Scripts stay off because no policy can stop a script from using WebRTC.
const framePolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; " +
	"form-action 'none'; base-uri 'none'; frame-ancestors 'self'"

const frameHead = `<!doctype html><meta charset="utf-8">` +
	`<style>html{background:#fff;color:#111;font-family:system-ui,sans-serif}svg,img{max-width:100%}</style>`

// A browser connects ahead of time for some elements, whatever the policy says.
// HTML has no way to encode a tag's name, so they can be found without parsing,
// and no difference between two parsers can hide one.
var (
	connecting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<(?:link|meta|base|iframe|frame|fencedframe|object|embed|area|set|animate)([\s/>])`)
	})
	anchor      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<a([\s/])`) })
	usesNetwork = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<(?:script|link|iframe)\b|(?:\bsrc\s*=|url\(|@import)\s*["']?(?:https?:)?//`)
	})
)

// framed returns the document for a frame. Elements that connect become <param>,
// which is empty and does nothing, and links lead to the frame itself, since the
// first of two attributes wins.
func framed(html string) string {
	html = connecting().ReplaceAllString(strings.TrimPrefix(html, "\ufeff"), "<param$1")
	return frameHead + anchor().ReplaceAllString(html, "<a href=# target=_self $1")
}

// Incomplete reports whether the HTML seems to count on scripts or the network,
// and so will not look as its author expects.
func (q Question) Incomplete() bool { return usesNetwork().MatchString(strings.Join(q.frames(), "\n")) }
