//go:build unix

package memory_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestRecallByMeaning(t *testing.T) {
	var calls atomic.Int64
	var down atomic.Bool
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var in struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil || r.Header.Get("Authorization") != "Bearer own" {
			t.Errorf("the request is not valid or not signed: %v", err)
		}
		var data []scenario.Fields
		for _, s := range in.Input {
			data = append(data, scenario.Fields{"embedding": []int{strings.Count(s, "tunnel") + strings.Count(s, "터널")}})
		}
		_ = json.NewEncoder(w).Encode(scenario.Fields{"data": data})
	}))
	defer endpoint.Close()
	w := scenario.NewWorld(t)
	w.Remembered(stagingFact)
	scenario.Lacks(t, w.Belay(0, "recall", "터널"), "zebra7")
	w.Belay(0, "config", "--user", "embeddings.endpoint", endpoint.URL)
	scenario.Contains(t, w.Run("own\n", "judge", "key", "embeddings").Stdout, "Only recall uses it")

	scenario.Contains(t, w.Chat("s").Prompts(stagingPrompt), "zebra7")
	if calls.Load() != 0 {
		t.Fatal("a hook called the endpoint")
	}
	scenario.Contains(t, w.Belay(0, "recall", "터널"), "zebra7")
	tools := scenario.Connect(t, w, nil)
	scenario.Contains(t, tools.Call(true, "recall", scenario.Fields{"query": "터널"}), "zebra7")
	page, search := w.UI(), "/memory?q="+url.QueryEscape("터널")
	scenario.Contains(t, page.Get(search), "zebra7")
	before := calls.Load()
	if scenario.Contains(t, page.Get(search), "zebra7"); calls.Load() != before {
		t.Error("drawing the same page again called the endpoint")
	}
	w.Belay(0, "remember", "The yak9 tunnel closes at night")
	scenario.Contains(t, page.Get(search), "yak9")
	page.Post(200, "/memory/forget", "id", page.Field("/memory", "id"))
	scenario.Lacks(t, page.Get(search), "yak9")
	down.Store(true)
	for range 2 {
		scenario.Contains(t, page.Get("/memory?q=wireguard"), "zebra7", "goes on by words")
	}
	down.Store(false)
	scenario.Contains(t, w.Belay(0, "recall", "터널"), "zebra7")

	endpoint.Close()
	scenario.Contains(t, tools.Call(true, "recall", scenario.Fields{"query": "wireguard"}), "zebra7", "goes on by words")
	scenario.Lacks(t, tools.Call(true, "recall", scenario.Fields{"query": "wireguard"}), "goes on by words")
	env := w.Env
	for _, session := range []string{"one", "two"} {
		w.Env = append(env, "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+session)
		scenario.Contains(t, w.Belay(0, "recall", "wireguard"), "zebra7", "goes on by words")
		scenario.Lacks(t, w.Belay(0, "recall", "wireguard"), "goes on by words")
	}
}

func TestTheEmbeddingsKeyStaysWithItsServer(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t)
	w.Remembered(stagingFact)
	w.Run("own\n", "judge", "key", "embeddings")
	for _, want := range []string{"Bearer own", ""} {
		var got atomic.Value
		endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			got.Store(r.Header.Get("Authorization"))
		}))
		t.Cleanup(endpoint.Close)
		w.Belay(0, "config", "--user", "embeddings.endpoint", endpoint.URL)
		if w.Belay(0, "recall", "staging"); got.Load() != want {
			t.Errorf("the server got %q, want %q", got.Load(), want)
		}
	}
}
