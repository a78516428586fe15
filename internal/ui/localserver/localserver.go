// Package localserver serves pages to one person on this machine and to nobody else.
//
//	g, err := localserver.Listen(0)
//	fmt.Println(g.URL())
//	err = g.Serve(ctx, pages)
//
// The key in the address is swapped for a cookie. Browsers send a cookie to
// every port of a host, and so to any development server the person visits, so
// the cookie only reads. A POST needs the key itself, which the script at
// [Script] keeps in the storage of this one origin. Therefore:
//
//   - Every page loads <script src="/gate.js"></script> first. It adds the key
//     to each form with method="post", also in new FormData(form).
//   - Other clients put ?key= in the address of any request.
//   - A handler never writes the key, or a request's query, into a page.
//   - Scripts and styles are files: the policy allows none inline.
package localserver

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
)

// Script is the path of the script that every page loads.
const Script = "/gate.js"

// MaxBody is the size of the largest request body, in bytes.
const MaxBody = 1 << 20

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

//go:embed gate.js
var script string

// A Gate is a loopback port and the secrets that open it. They live in memory only.
type Gate struct {
	listener          net.Listener
	port, key, cookie string
}

// Listen opens a port on 127.0.0.1. Port 0 picks a free one.
func Listen(port int) (*Gate, error) {
	l, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, i18n.Errorf("cannot serve the page: %w", err)
	}
	_, chosen, err := net.SplitHostPort(l.Addr().String())
	return &Gate{listener: l, port: chosen, key: rand.Text(), cookie: rand.Text()}, err
}

// Origin is the address without path or key, such as http://127.0.0.1:4711.
func (g *Gate) Origin() string { return "http://127.0.0.1:" + g.port }

// URL is the address of the first page, with the key.
func (g *Gate) URL() string { return g.Link("/") }

// Link is the address of a path that has no query, with the key.
func (g *Gate) Link(path string) string { return g.Origin() + path + "?key=" + g.key }

// Close frees the port of a gate that will not be served.
func (g *Gate) Close() error { return g.listener.Close() }

// Serve answers requests until ctx ends, which also ends those under way.
func (g *Gate) Serve(ctx context.Context, pages http.Handler) error {
	server := &http.Server{
		Handler:           g.Wrap(pages),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(g.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Wrap lets only the person's requests through to pages. It answers 403 to
// another site, 401 without the key, and 413 to a body past [MaxBody].
func (g *Gate) Wrap(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, MaxBody)
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		keyed := same(r.URL.Query().Get("key"), g.key)
		switch {
		case g.foreign(r, reads):
			http.Error(w, i18n.F("belay answers only its own pages, at %s.", g.Origin()), http.StatusForbidden)
		case r.ContentLength > MaxBody:
			http.Error(w, i18n.T("That is more than 1 MiB. Go back and shorten it."), http.StatusRequestEntityTooLarge)
		case !keyed && !g.admitsByCookie(r, reads):
			http.Error(w, i18n.T("This needs the key. Open the whole address that belay printed, with JavaScript on."),
				http.StatusUnauthorized)
		case r.URL.Path == Script:
			h.Set("Content-Type", "text/javascript; charset=utf-8")
			fmt.Fprint(w, script)
		default:
			if keyed {
				http.SetCookie(w, &http.Cookie{
					Name: g.cookieName(), Value: g.cookie, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
				})
			}
			pages.ServeHTTP(w, r)
		}
	})
}

// admitsByCookie decides on a request whose address lacks the right key. A wrong key is always refused.
// The cookie is enough to read; any other request must also have the key in its form.
func (g *Gate) admitsByCookie(r *http.Request, reads bool) bool {
	if r.URL.Query().Has("key") || !g.hasCookie(r) {
		return false
	}
	return reads || same(r.PostFormValue("gate-key"), g.key)
}

// foreign reports whether a request is addressed to another name, as after DNS
// rebinding, or comes from a page of another origin, another port included.
func (g *Gate) foreign(r *http.Request, reads bool) bool {
	if r.Host != "127.0.0.1:"+g.port && r.Host != "localhost:"+g.port {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	switch r.Header.Get("Origin") {
	case "", "http://" + r.Host:
	case "null":
		// Under no-referrer a page's own forms say null too. No page can set Sec-Fetch-Site.
		return site != "same-origin"
	default:
		return true
	}
	followsLink := reads && r.Header.Get("Sec-Fetch-Dest") == "document"
	return site != "" && site != "none" && site != "same-origin" && !followsLink
}

// cookieName holds the port, so that two gates do not replace each other's cookie.
func (g *Gate) cookieName() string { return "belay-" + g.port }

func (g *Gate) hasCookie(r *http.Request) bool {
	c, err := r.Cookie(g.cookieName())
	return err == nil && same(c.Value, g.cookie)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
