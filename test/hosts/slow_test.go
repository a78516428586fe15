//go:build unix

package hosts_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// slowShop takes three seconds over a broken tax, which outlasts a stop_wait of one.
func slowShop() testkit.Files {
	files := maps.Clone(scenario.ShShop)
	files["tests/run.sh"] = "grep -q ok src/tax.c || sleep 3\n" + files["tests/run.sh"]
	return files
}

func TestHostSendsTheAgentBackForATestThatOutlastsTheWait(t *testing.T) {
	scenario.InHosts(t, slowShop(), func(t *testing.T, w *scenario.World, a *agent.Agent) {
		w.Belay(0, "config", "--user", "stop_wait", "1s")
		r := a.Run("Tidy up", agent.Shell("echo bad > src/tax.c"), agent.Say("Done."),
			agent.Shell("echo ok again > src/tax.c"), agent.Say("Mended."))
		scenario.Requests(t, r, 4)
		if at := r.FirstHeard("regressed: tax"); at != 2 {
			t.Errorf("the test was first named in request %d, want 2", at)
		}
		scenario.Lacks(t, r.Stderr, "NOT DONE")
		scenario.Contains(t, w.Belay(0, "status"), "PASS")
	})
}

// openClaude starts the client in a terminal, as a person does.
func openClaude(t *testing.T, w *scenario.World, a *agent.Agent) *scenario.Pane {
	t.Helper()
	w.Write(testkit.Files{"../home/.claude.json": fmt.Sprintf(`{"hasCompletedOnboarding":true,`+
		`"projects":{%q:{"hasTrustDialogAccepted":true}},"customApiKeyResponses":{"approved":[%q]}}`,
		w.Dir, agent.Key[len(agent.Key)-20:])})
	w.Env = a.Environ()
	return scenario.RunInPane(t, w, t.TempDir(), "claude --permission-mode default --allowedTools Bash -- 'Tidy up'")
}

func TestClaudeWakesAnAgentThatHasStoppedAndCountsItsRounds(t *testing.T) {
	t.Parallel()
	a := agent.New(t, "claude", testkit.NewRepo(t))
	w := scenario.InRepo(t, a.Repo, slowShop())
	w.Belay(0, "init", "--yes", "--host", "claude")
	w.Belay(0, "config", "--user", "stop_wait", "1s")
	a.Script(func(request string) agent.Turn {
		if !strings.Contains(request, `"name":"Bash"`) {
			return agent.Say("A title")
		}
		sentBack := strings.Count(request, "your changes are not done")
		if command := fmt.Sprintf("echo bad%d | tee src/tax.c", sentBack); !strings.Contains(request, command) {
			return agent.Shell(command)
		}
		return agent.Say(fmt.Sprintf("Done after %d rounds.", sentBack))
	})
	p := openClaude(t, w, a)
	p.See("Done after 0 rounds.", "still running")
	p.See("Done after 5 rounds.")
	scenario.Eventually(t, "belay lets the agent go", func() bool {
		return w.Sh("grep -rls 'NOT DONE' "+scenario.BelayHome+"/sessions || true") != ""
	})
	p.Enter("Is it done?")
	p.See("NOT DONE")
	scenario.Contains(t, w.Read("src/tax.c"), "bad5")
	scenario.Lacks(t, w.Sh("cat "+scenario.BelayHome+"/sessions/*/trail"), "task-notification")
}
