//go:build unix

package hosts_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

func TestHostKeepsASecretThatTheModelSawMasked(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		const name, password = "docker-compose.override.yml", "Vq7rLm2" + "Xw9Tz4Kd"
		w.Write(testkit.Files{".git/info/exclude": name + "\n", name: "port: 5432\nPOSTGRES_PASSWORD: " + password + "\n"})
		read := agent.Shell("cat " + name)
		if a.Host == "claude" {
			read = agent.Tool("Read", map[string]any{"file_path": w.Dir + "/" + name})
		}
		// Codex's own way to write is a patch. This one is git's, made from a draft.
		draft := agent.Shell("printf 'port: 5433\\nDB_PASS: [masked]\\n' > draft.yml")
		r := a.Run("Change the port", read, agent.Write(w.Dir+"/"+name, "port: 5433\nPOSTGRES_PASSWORD: [masked]\n"),
			draft, agent.Shell("git diff --no-index "+name+" draft.yml | sed s/draft.yml/"+name+"/ | git apply"),
			agent.Shell("sed -i s/5432/5433/ "+name), agent.Say("Done."))
		scenario.Requests(t, r, 6)
		if at := r.FirstHeard("edit only the other lines"); at != 2 || r.Heard(password) {
			t.Errorf("the way forward came in request %d, want 2; the password was heard: %t", at, r.Heard(password))
		}
		if got := w.Read(name); got != "port: 5433\nPOSTGRES_PASSWORD: "+password+"\n" {
			t.Errorf("the file holds %q", got)
		}
	})
}
