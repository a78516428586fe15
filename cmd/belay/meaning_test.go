//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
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
		var data []fields
		for _, s := range in.Input {
			data = append(data, fields{"embedding": []int{strings.Count(s, "tunnel") + strings.Count(s, "터널")}})
		}
		_ = json.NewEncoder(w).Encode(fields{"data": data})
	}))
	defer endpoint.Close()
	w := newWorld(t)
	w.remembered(stagingFact)
	lacks(t, w.belay(0, "recall", "터널"), "zebra7")
	w.belay(0, "config", "--user", "embeddings.endpoint", endpoint.URL)
	contains(t, w.run("own\n", "judge", "key", "embeddings").stdout, "Only recall uses it")

	contains(t, w.chat("s").prompts(stagingPrompt), "zebra7")
	if calls.Load() != 0 {
		t.Fatal("a hook called the endpoint")
	}
	contains(t, w.belay(0, "recall", "터널"), "zebra7")
	tools := connect(t, w, nil)
	contains(t, tools.call(true, "recall", fields{"query": "터널"}), "zebra7")
	page, search := w.ui(), "/memory?q="+url.QueryEscape("터널")
	contains(t, page.get(search), "zebra7")
	before := calls.Load()
	if contains(t, page.get(search), "zebra7"); calls.Load() != before {
		t.Error("drawing the same page again called the endpoint")
	}
	w.belay(0, "remember", "The yak9 tunnel closes at night")
	contains(t, page.get(search), "yak9")
	page.post(200, "/memory/forget", "id", page.field("/memory", "id"))
	lacks(t, page.get(search), "yak9")
	down.Store(true)
	for range 2 {
		contains(t, page.get("/memory?q=wireguard"), "zebra7", "goes on by words")
	}
	down.Store(false)
	contains(t, w.belay(0, "recall", "터널"), "zebra7")

	endpoint.Close()
	contains(t, tools.call(true, "recall", fields{"query": "wireguard"}), "zebra7", "goes on by words")
	lacks(t, tools.call(true, "recall", fields{"query": "wireguard"}), "goes on by words")
	env := w.Env
	for _, session := range []string{"one", "two"} {
		w.Env = append(env, "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+session)
		contains(t, w.belay(0, "recall", "wireguard"), "zebra7", "goes on by words")
		lacks(t, w.belay(0, "recall", "wireguard"), "goes on by words")
	}
}
