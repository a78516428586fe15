package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/embedding"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

// A model is a scripted endpoint that knows two words in two languages.
type model struct {
	*memory.Meaning
	budget atomic.Int64 // of requests, after which it fails
	read   sync.Map
}

func newModel(t *testing.T) *model {
	m := &model{}
	m.budget.Store(1000)
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&in) != nil || m.budget.Add(-1) < 0 {
			http.Error(w, "", http.StatusTooManyRequests)
			return
		}
		var data []any
		for _, s := range in.Input {
			m.read.Store(s, true)
			data = append(data, map[string]any{"embedding": []int{strings.Count(s, "ledger") + strings.Count(s, "장부"),
				strings.Count(s, "tunnel") + strings.Count(s, "터널")}})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	t.Cleanup(endpoint.Close)
	home := store.Home(t.TempDir())
	testkit.NoError(t, os.WriteFile(home.Path("config.toml"), []byte("[embeddings]\nendpoint = '"+endpoint.URL+"'\n"),
		0o600))
	var err error
	m.Meaning, err = embedding.Model(home)
	testkit.NoError(t, err)
	return m
}

func TestRecallByMeaning(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		m := newModel(t)
		f := start(t, url, Options{Meaning: m.Meaning})
		ana, ben := f.seed("ana", "shop", "blue"), f.seed("ben", "shop", "red")
		ask := func(who holdings, q string) string {
			return f.want(200, who.token, "GET recall?scope=all&kind=fact&q="+q, "")
		}
		change := func(fields string) string {
			return f.want(200, ana.token, "POST sync", `{"space":"`+ana.project+`","changes":[{"type":"memory",`+fields+`}]}`)
		}
		holds(t, ask(ben, "장부"), "results.0.summary", "the ledger is red")
		holds(t, ask(ana, "장부"), "results.0.summary", "the ledger is blue", "results.1", "<nil>", "meta.search",
			"words+meaning", "meta.degraded", "false")

		version := at(t, change(`"id":"turn","body":{"kind":"turn","text":"a private ledger"}`), "records.0.version")
		change(`"id":"` + ana.memory + `","base":` + version + `,"body":{"text":"the tunnel is blue"}`)
		holds(t, ask(ana, "장부"), "results", "[]")
		holds(t, ask(ana, "터널"), "results.0.id", ana.memory)
		f.want(200, ana.token, "GET recall?scope=all&q=ledger", "")
		if _, sent := m.read.Load("a private ledger"); sent {
			t.Error("history went to the model")
		}
		holds(t, f.want(200, ana.token, "GET context", ""), "embedding_health.degraded", "false",
			"embedding_health.call_count", "5")

		m.budget.Store(0)
		down := ask(ana, "tunnel")
		holds(t, down, "results.0.id", ana.memory, "meta.search", "words", "meta.degraded", "true")
		says(t, down, "127.0.0.1", false)
		holds(t, f.want(200, ana.token, "GET context", ""), "embedding_health.degraded", "true")

		change(`"id":"` + ana.memory + `","deleted":true`)
		var left int
		testkit.NoError(t,
			f.db.QueryRow(`SELECT count(*) FROM memory_vectors JOIN memory_records USING (key) WHERE body = ''`).Scan(&left))
		if left != 0 {
			t.Error("a vector outlived its memory")
		}
	})
}
