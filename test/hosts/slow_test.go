//go:build unix

package hosts_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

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

// openClient starts a client in a terminal. It is closed as a person would, so that it is gone before its files are.
func openClient(t *testing.T, w *scenario.World, command string) *scenario.Pane {
	t.Helper()
	p := scenario.RunInPane(t, w, t.TempDir(), "trap : INT; "+command+"; echo has left; trap '' INT; read line")
	t.Cleanup(func() {
		p.Until("the client's end", func(screen string) bool {
			p.Press("C-c")
			return strings.Contains(screen, "has left")
		})
	})
	return p
}

// openClaude skips the dialogs of a first start.
func openClaude(t *testing.T, w *scenario.World, a *agent.Agent) *scenario.Pane {
	t.Helper()
	w.Write(testkit.Files{"../home/.claude.json": fmt.Sprintf(`{"hasCompletedOnboarding":true,`+
		`"projects":{%q:{"hasTrustDialogAccepted":true}},"customApiKeyResponses":{"approved":[%q]}}`,
		w.Dir, agent.Key[len(agent.Key)-20:])})
	w.Env = a.Environ()
	return openClient(t, w, "claude --permission-mode default --allowedTools Bash -- 'Tidy up'")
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

func TestCodexShowsThatItWaitsAndCanBeInterrupted(t *testing.T) {
	t.Parallel()
	a := agent.New(t, "codex", testkit.NewRepo(t))
	w := scenario.InRepo(t, a.Repo, scenario.ShShop, scenario.HeldTests)
	w.Belay(0, "init", "--yes", "--host", "codex")
	w.Env = a.Environ()
	const config = "../home/.codex/config.toml"
	w.Write(testkit.Files{config: w.Read(config) + fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", w.Dir)})
	w.Sh("touch ~/hold")
	t.Cleanup(func() { w.Sh("rm -f ~/hold") })
	a.Script(func(request string) agent.Turn {
		switch {
		case strings.Contains(request, "regressed: tax"):
			return agent.Say("I will look at the tax.")
		case strings.Contains(request, "tee src/tax.c"):
			return agent.Say("Done.")
		}
		return agent.Shell("echo bad | tee src/tax.c")
	})
	p := openClient(t, w, "codex --no-daemon -s danger-full-access -- 'Tidy up'")
	p.See("belay is checking the work")
	scenario.Eventually(t, "the check runs", func() bool {
		return scenario.Decode[struct{ Running bool }](t, w.Belay(0, "status", "--json")).Running
	})
	p.Press("Escape")
	p.See("interrupted")
	w.Sh("rm ~/hold")
	p.Press("-l", "Go on")
	p.See("Go on")
	lastKey := time.Now()
	p.Until("the agent's answer", func(screen string) bool {
		if time.Since(lastKey) > time.Second { // the client takes an Enter that follows a key closely for part of a paste
			p.Press("Enter")
			lastKey = time.Now()
		}
		return strings.Contains(screen, "I will look at the tax.")
	})
}
