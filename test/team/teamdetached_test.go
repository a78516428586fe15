//go:build unix

package team_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestAnAgentCannotChooseTheServerOfADetachedSync(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	w, other := scenario.NewWorld(t, scenario.ShShop), scenario.NewWorld(t, scenario.ShShop)
	person := w.Env
	agent := func(url, token string) []string {
		return slices.Concat(person, []string{"CLAUDECODE=1", "BELAY_TEAM_URL=" + url, "BELAY_TEAM_TOKEN=" + token})
	}
	refused := func(env []string, args ...string) {
		t.Helper()
		before := requests.Load()
		w.Env = env
		scenario.Contains(t, w.Belay(2, append([]string{"team", "sync"}, args...)...), "only a person")
		if requests.Load() != before {
			t.Error("the server was called")
		}
	}
	hosts := agent(server.URL, "one")
	refused(hosts, "--detached")

	(&scenario.Chat{World: w, ID: "one"}).Send("SessionStart", scenario.Fields{"source": "startup"})
	scenario.Eventually(t, "the hook's own sync", func() bool {
		return strings.Contains(w.Belay(0, "status"), "the last try failed")
	})
	if requests.Load() == 0 {
		t.Error("the hook's own sync did not reach the server")
	}
	refused(hosts)
	refused(hosts, "--detached", "--join", "ana")
	refused(hosts, "--detached", "--dir", other.Dir)
	refused(agent(server.URL, "two"), "--detached")
	refused(agent(server.URL+"/other", "one"), "--detached")
	w.Env = person
	w.Belay(0, "pause")
	refused(hosts, "--detached")
}
