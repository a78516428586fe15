package server

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/internal/team/wire"
	"github.com/belay/belay/test/testkit"
)

type fixture struct {
	*Server
	t    *testing.T
	log  bytes.Buffer
	seen map[*schema]bool // the described fields that answers held
}

func start(t *testing.T, url string, o Options) *fixture {
	f := &fixture{t: t, seen: map[*schema]bool{}}
	d, _ := teamtest.Open(t, url)
	o.Log = slog.New(slog.NewJSONHandler(&f.log, nil))
	var err error
	f.Server, err = New(t.Context(), d, o)
	testkit.NoError(t, err)
	return f
}

func (f *fixture) token(name string) string {
	_, token := teamtest.Account(f.t, f.accounts, name)
	return token
}

// do sends "METHOD path". A path with no leading slash is under /api/v1/.
func (f *fixture) do(token, line string, body io.Reader) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	r, w := httptest.NewRequest(method, path, body), httptest.NewRecorder()
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	if f.ServeHTTP(w, r); strings.HasPrefix(path, "/api/") {
		f.conforms(method, r.URL.Path, w.Code, w.Body.Bytes())
	}
	return w
}

func (f *fixture) want(status int, token, line, body string) string {
	f.t.Helper()
	w := f.do(token, line, strings.NewReader(body))
	if w.Code != status {
		f.t.Fatalf("%s %.200s: got %d, want %d: %s\n%s", line, body, w.Code, status, w.Body, &f.log)
	}
	return w.Body.String()
}

func TestWholeServersStartTogether(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		var replicas sync.WaitGroup
		for range 6 {
			replicas.Go(func() {
				d, err := db.Open(t.Context(), "", url)
				if err == nil {
					defer d.Close()
					_, err = New(t.Context(), d, Options{})
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		replicas.Wait()
	})
}

func TestEveryRouteNeedsAToken(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		f := start(t, url, Options{})
		revoked := f.token("gone")
		f.want(200, revoked, "GET /api/rookie/me", "")
		_, err := f.accounts.Revoke(t.Context(), "gone")
		testkit.NoError(t, err)
		for _, route := range f.routes {
			for _, token := range []string{"", " ", "wrong\xff", revoked} {
				f.want(401, token, route.Method+" /api/v1/"+route.Path, "{}")
				f.want(401, token, route.Method+" /api/rookie/"+route.Path, "{}")
			}
		}
	})
}

func TestLimits(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		f := start(t, url, Options{MaxBody: 1 << 16})
		token, large := f.token("a"), strings.Repeat(" ", 1<<16)+"{}"
		for _, route := range f.routes {
			if line := route.Method + " " + route.Path; route.Method != "GET" {
				f.want(413, token, line, large)
				if w := f.do(token, line, io.MultiReader(strings.NewReader(large))); w.Code != 413 {
					t.Errorf("%s with no stated length: %d", line, w.Code)
				}
				for _, bad := range []string{"{", `{"name":"\u0000"}`, "{\"name\":\"\xff\"}"} {
					f.want(400, token, line, bad)
				}
			}
		}
		f.want(400, token, "GET tasks?project_id=%00", "")
		f.want(200, token, "POST sync", "\ufeff"+`{"name":"\\u0000"}`)
		many, _ := json.Marshal(wire.SyncRequest{Changes: make([]wire.Change, api.MaxBatch+1)})
		f.want(413, token, "POST sync", string(many))

		f = start(t, url, Options{Rate: .001, Burst: 2})
		f.want(200, token, "GET me", "")
		f.want(200, token, "GET me", "")
		if w := f.do(f.token("a"), "GET me", nil); w.Code != 429 || w.Header().Get("Retry-After") != "1000" {
			t.Errorf("a second token of the account: %d %v", w.Code, w.Header())
		}
		f.want(200, f.token("b"), "GET me", "")
	})
}

func TestBadTokensAreSlowedDown(t *testing.T) {
	f := start(t, teamtest.SQLite(t), Options{Rate: 100, Burst: 500})
	known := f.token("a")
	f.want(200, known, "GET me", "")
	for _, line := range []string{"GET me", "POST /projects/sign-in"} {
		f.failures.left = nil
		tries := 0
		for ; tries < 10*failureBurst && f.do("wrong", line, nil).Code == 401; tries++ {
		}
		if tries < failureBurst || tries == 10*failureBurst {
			t.Errorf("%s took %d bad tokens", line, tries)
		}
	}
	f.want(200, known, "GET me", "")
	r, w := httptest.NewRequest("GET", "/api/v1/me", nil), httptest.NewRecorder()
	r.RemoteAddr, r.Header = "[::1]:1", http.Header{"Authorization": {"Bearer wrong"}}
	if f.ServeHTTP(w, r); w.Code != 401 {
		t.Errorf("another address: %d", w.Code)
	}
}

func TestProbesMetricsAndLog(t *testing.T) {
	f := start(t, teamtest.Postgres(t), Options{})
	token := f.token("a")
	f.want(200, token, "GET recall?q=confidential", "")
	f.want(404, token, "GET confidential", "")
	f.want(200, "", "GET /readyz", "")
	teamtest.Restart(t, func() {
		f.want(200, "", "GET /healthz", "")
		f.want(503, "", "GET /readyz", "")
		f.want(500, token, "GET me", "") // not 401, which would tell people to sign in again
	})
	f.want(200, "", "GET /readyz", "")
	metrics := f.want(200, "", "GET /metrics", "")
	for _, line := range []string{`belay_requests_total{route="GET /api/v1/me",status="500"} 1`,
		`belay_request_seconds_bucket{route="GET /readyz",le="+Inf"} 3`} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("no %s in\n%s", line, metrics)
		}
	}
	if all := metrics + f.log.String(); strings.Contains(all, token) || strings.Contains(all, "confidential") ||
		!strings.Contains(all, `"account":"a"`) {
		t.Error(all)
	}
}

func TestTLSAndGracefulStop(t *testing.T) {
	f := start(t, teamtest.SQLite(t), Options{})
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	testkit.NoError(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	testkit.NoError(t, os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE",
		Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	if _, _, err := Listen("127.0.0.1:0", "", file); err == nil {
		t.Error("a key alone gave plain HTTP")
	}
	listener, url, err := Listen("127.0.0.1:0", file, file)
	testkit.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- f.Serve(ctx, listener) }()

	// The body is sent only once the handler waits for it and the stop has begun.
	body, feed := io.Pipe()
	trace := &httptrace.ClientTrace{Got100Continue: func() {
		stop()
		go func() {
			_, err := io.WriteString(feed, "{}")
			feed.CloseWithError(err)
		}()
	}}
	r, err := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), trace), "POST", url+"/api/v1/sync", body)
	testkit.NoError(t, err)
	r.Header = http.Header{"Authorization": {"Bearer " + f.token("a")}, "Expect": {"100-continue"}}
	donor.Client().Transport.(*http.Transport).ExpectContinueTimeout = requestTime
	response, err := donor.Client().Do(r)
	testkit.NoError(t, err)
	testkit.NoError(t, errors.Join(response.Body.Close(), <-stopped))
	if response.StatusCode != 200 {
		t.Error(response.Status)
	}
}

func TestOpenAPIListsExactlyTheRoutes(t *testing.T) {
	f := start(t, teamtest.SQLite(t), Options{})
	text := f.want(200, "", "GET /api/v1/openapi.json", "")
	var file struct {
		Paths map[string]map[string]struct {
			Summary     string
			RequestBody any
			Responses   map[string]any
		}
		Components map[string]map[string]any
	}
	testkit.NoError(t, json.Unmarshal([]byte(text), &file))
	for _, route := range f.routes {
		path, method := "/"+route.Path, strings.ToLower(route.Method)
		if op := file.Paths[path][method]; op.Summary == "" || op.Responses["200"] == nil ||
			(op.RequestBody == nil) != (method == "get") {
			t.Errorf("openapi.json does not describe %s %s", route.Method, path)
		}
		delete(file.Paths[path], method)
	}
	for path, methods := range file.Paths {
		for method := range methods {
			t.Errorf("nothing handles %s %s", method, path)
		}
	}
	for _, after := range strings.Split(text, `"#/components/`)[1:] {
		ref, _, _ := strings.Cut(after, `"`)
		if kind, name, _ := strings.Cut(ref, "/"); file.Components[kind][name] == nil {
			t.Errorf("%s is not defined", ref)
		}
	}
}
