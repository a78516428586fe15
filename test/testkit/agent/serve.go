package agent

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/belay/belay/test/testkit"
)

// Environ returns a whole environment, Repo.Env and Env included, in which a
// plain `claude` or `codex` talks to the scripted model and hardly retries. For
// Codex it writes the provider to the top of the scratch config.toml. The
// environments of one agent for each host can be joined. From now on a relative
// path in Write is relative to where the client works.
func (a *Agent) Environ() []string {
	a.t.Helper()
	a.startedElsewhere.Store(true)
	if a.Host == "codex" {
		const file = "../home/.codex/config.toml"
		old, _ := os.ReadFile(filepath.Join(a.Repo.Dir, file)) // there may be none yet
		if top := strings.Join(codex{}.settings(a), "\n") + "\n"; !strings.Contains(string(old), a.url+"/v1") {
			a.Repo.Write(testkit.Files{file: top + string(old)})
		}
	}
	return a.environ()
}

func (a *Agent) environ() []string {
	env := slices.Concat(a.Repo.Env, a.client.env(a),
		[]string{"TMPDIR=" + a.temp, "XDG_RUNTIME_DIR=" + a.temp, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1"})
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env = append(env, name+"="+a.url, strings.ToLower(name)+"="+a.url)
	}
	if runtime.GOOS != "windows" {
		env = append(env, "SHELL=/bin/bash")
	}
	env = append(env, a.Env...)
	for _, pair := range env {
		if strings.HasPrefix(pair, "PATH=") {
			env = append(env, "AGENT_"+pair)
		}
	}
	return env
}

// Play has the model serve these turns in order, and then say "done". It
// forgets the requests so far.
func (a *Agent) Play(turns ...Turn) { a.model.load(turns) }

// Script has the model answer each request, given as JSON, with what f returns.
// Parallel clients call f at the same time, so f may sleep and must guard its
// own state. It forgets the requests so far.
func (a *Agent) Script(f func(request string) Turn) {
	a.model.mu.Lock()
	defer a.model.mu.Unlock()
	a.model.script, a.model.requests = f, nil
}

// Requests returns the bodies of the requests since Play or Script.
func (a *Agent) Requests() []string {
	requests, _ := a.model.unload()
	return requests
}
