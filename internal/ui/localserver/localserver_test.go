package localserver

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit/browser"
)

func listen(t *testing.T) *Gate {
	t.Helper()
	g, err := Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

func TestWhoGetsThrough(t *testing.T) {
	g, other := listen(t), listen(t)
	keyed, cookie := "/?key="+g.key, "Cookie: "+g.cookieName()+"="+g.cookie
	for _, c := range []struct {
		name, method, path, headers, body string
		want                              int
	}{
		{"key", "GET", keyed, "", "", 200},
		{"key on a post", "POST", keyed, "", "", 200},
		{"cookie", "GET", "/", cookie, "", 200},
		{"own form", "POST", "/", cookie + "\nOrigin: null\nSec-Fetch-Site: same-origin", "gate-key=" + g.key, 200},
		{"own fetch", "POST", "/", cookie + "\nOrigin: " + g.Origin(), "gate-key=" + g.key, 200},
		{"localhost", "GET", keyed, "Host: localhost:" + g.port, "", 200},
		{"link in a web terminal", "GET", keyed, "Sec-Fetch-Site: cross-site\nSec-Fetch-Dest: document", "", 200},
		{"nothing", "GET", "/", "", "", 401},
		{"script without a key", "GET", Script, "", "", 401},
		{"empty key", "GET", "/?key=", "", "", 401},
		{"another gate's key", "GET", "/?key=" + other.key, cookie, "", 401},
		{"cookie alone on a post", "POST", "/", cookie, "", 401},
		{"cookie as the key", "POST", "/", cookie, "gate-key=" + g.cookie, 401},
		{"foreign host", "GET", keyed, "Host: example.test:" + g.port, "", 403},
		{"foreign origin", "GET", keyed, "Origin: http://example.test", "", 403},
		{"another port", "POST", keyed, "Origin: " + other.Origin(), "", 403},
		{"null origin", "POST", keyed, "Origin: null", "", 403},
		{"sandboxed frame", "POST", keyed, "Origin: null\nSec-Fetch-Site: cross-site", "", 403},
		{"cross-site post", "POST", keyed, "Sec-Fetch-Site: cross-site\nSec-Fetch-Dest: document", "", 403},
		{"image on another port", "GET", "/", cookie + "\nSec-Fetch-Site: same-site\nSec-Fetch-Dest: image", "", 403},
		{"large body", "POST", keyed, "", strings.Repeat("x", MaxBody+1), 413},
	} {
		r := httptest.NewRequest(c.method, g.Origin()+c.path, strings.NewReader(c.body))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for line := range strings.SplitSeq(c.headers, "\n") {
			if name, value, ok := strings.Cut(line, ": "); name == "Host" {
				r.Host = value
			} else if ok {
				r.Header.Set(name, value)
			}
		}
		w, reached := httptest.NewRecorder(), false
		g.Wrap(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })).ServeHTTP(w, r)
		if w.Code != c.want || reached != (c.want == 200) || w.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%s: status %d, reached %v, %v", c.name, w.Code, reached, w.Header())
		}
		if set := w.Header().Get("Set-Cookie"); strings.Contains(set, g.key) ||
			set != "" && (!reached || !strings.Contains(set, "HttpOnly; SameSite=Strict")) {
			t.Errorf("%s: set the cookie %s", c.name, set)
		}
	}
}

func TestABrowserPostsButItsCookieDoesNot(t *testing.T) {
	g, p := listen(t), browser.New(t)
	form := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `<!doctype html><script src="/gate.js"></script>`+
			`<form method="post"><button name="action" value="yes">Go</button></form>got `+r.PostFormValue("action"))
	})
	go g.Serve(t.Context(), form) //nolint:errcheck // ends with the test
	p.Open(g.URL())
	if at := p.Eval("location.href"); at != g.Origin()+"/" {
		t.Errorf("the address is still %s", at)
	}

	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Cookie"))
	}))
	defer neighbour.Close()
	p.Open(neighbour.URL)
	r, w := httptest.NewRequest("POST", g.Origin(), nil), httptest.NewRecorder()
	r.Header.Set("Cookie", p.Text("body"))
	if g.Wrap(http.NotFoundHandler()).ServeHTTP(w, r); !g.hasCookie(r) || w.Code != http.StatusUnauthorized {
		t.Errorf("another port got %q, and with it status %d", p.Text("body"), w.Code)
	}

	p.Open(g.Origin())
	p.Click("button")
	p.WaitText("got yes")
}
