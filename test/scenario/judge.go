package scenario

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// A SecondModel gives its answer to every request, and keeps the last one.
type SecondModel struct {
	Answer, Request, Authorization atomic.Value
	Calls                          atomic.Int32
}

// SecondModel starts a model on loopback that finds nothing, and makes it the judge.
func (w *World) SecondModel() *SecondModel {
	m := &SecondModel{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.Request.Store(string(body))
		m.Authorization.Store(r.Header.Get("Authorization"))
		m.Calls.Add(1)
		fmt.Fprintf(out, `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}],"usage":{"prompt_tokens":100}}`,
			m.Answer.Load())
	}))
	w.T.Cleanup(server.Close)
	w.Belay(0, "config", "--user", "judge.endpoint", server.URL)
	m.Answer.Store(`{"outcome":"clear","points":[]}`)
	return m
}

// Flags has the model raise these points, each given as the members of a JSON object.
func (m *SecondModel) Flags(points ...string) {
	m.Answer.Store(`{"outcome":"flagged","points":[{` + strings.Join(points, "},{") + `}]}`)
}
