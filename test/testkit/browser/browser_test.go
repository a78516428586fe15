package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Other tests assert that a page has no problems, which means something only if problems are seen.
func TestProblemsAreSeen(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "style-src 'none'")
		fmt.Fprint(w, `<!doctype html><style>p{}</style><script>throw new Error("thrown on purpose")</script>`)
	}))
	t.Cleanup(site.Close)
	p := New(t)
	p.Open(site.URL)
	problems := strings.Join(p.Problems(), "\n")
	for _, want := range []string{"thrown on purpose", "Content Security Policy"} {
		if !strings.Contains(problems, want) {
			t.Errorf("%q is not among the problems:\n%s", want, problems)
		}
	}
}
