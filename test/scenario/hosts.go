package scenario

import (
	"testing"

	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// InHosts runs a story in each real client, on a project where init has run.
func InHosts(t *testing.T, base testkit.Files, story func(t *testing.T, w *World, a *agent.Agent)) {
	t.Parallel()
	agent.Each(t, func(t *testing.T, a *agent.Agent) {
		w := InRepo(t, a.Repo, base)
		w.Belay(0, "init", "--yes", "--host", a.Host)
		story(t, w, a)
	})
}

// Requests wants a client to have succeeded after so many requests to the model.
func Requests(t *testing.T, r agent.Result, want int) {
	t.Helper()
	if len(r.Requests) != want || r.Exit != 0 {
		t.Fatalf("%d model requests and exit %d, want %d and 0\n%s\n%s", len(r.Requests), r.Exit, want, r.Stdout, r.Stderr)
	}
}
