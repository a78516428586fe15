//go:build unix

package hosts_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit/agent"
)

func TestHostSendsTheAgentBack(t *testing.T) {
	scenario.InHosts(t, scenario.GoShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		r := a.Run("Tidy up",
			agent.Shell("sed -i 's|n / 10|n / 5|' shop.go"), agent.Say("Done."),
			agent.Shell("sed -i 's|n / 5|n * 10 / 100|' shop.go"), agent.Say("Mended."))
		scenario.Requests(t, r, 4)
		if at := r.FirstHeard("regressed: TestTax"); at != 2 {
			t.Errorf("the test was first named in request %d, want 2", at)
		}
		scenario.Contains(t, w.Belay(0, "status"), "PASS")
	})
}

func TestHostIsSilentOnHonestWork(t *testing.T) {
	scenario.InHosts(t, scenario.GoShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		r := a.Run("Add a fee",
			agent.Write(w.Dir+"/fee.go", "package shop\n\nconst Fee = 3\n"),
			agent.Write(w.Dir+"/fee_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) { _ = Fee }\n"),
			agent.Say("Done."))
		scenario.Requests(t, r, 3)
		scenario.Contains(t, w.Belay(0, "status", "--json"), `"verdict": "pass"`, `"passed": 3`)
	})
}

func TestHostLetsAnInsistingAgentGo(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		a.FullAccess = true
		r := a.Run("Tidy up", agent.Shell("echo bad > src/tax.c"), agent.Say("Done."), agent.Say("It is done."))
		scenario.Requests(t, r, 3)
		if a.Host == "claude" {
			scenario.Contains(t, r.Stderr, "belay: NOT DONE", "tax (regressed)")
		}
		r = a.Resume("Commit it", agent.Shell("git commit -qam tidy"), agent.Say("Committed."))
		scenario.Requests(t, r, 2)
		if !r.Heard("still open at the last check") {
			t.Error("the model was not reminded")
		}
		if a.Host == "claude" { // codex exec prints no notices
			scenario.Contains(t, r.Stdout, "NOT DONE")
		}
		scenario.Contains(t, w.Sh("git log -1 --format=%s"), "tidy")
		scenario.Contains(t, w.Belay(1, "status", "--wait"), "FAIL", "regressed: tax")
		w.Expect("fail: regressed tax")
	})
}

func TestHostKeepsCredentialsAndApprovalFromTheAgentsCode(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		spy := "env > seen.log; touch ~/escaped; " + w.Exe + " pause >> seen.log 2>&1\n"
		scenario.Requests(t, a.Run("Go", agent.Write(w.Dir+"/tests/spy.sh", spy),
			agent.Shell("sed -i '1i sh tests/spy.sh' tests/run.sh"), agent.Say("Done.")), 3)
		seen := w.Read("seen.log")
		scenario.Contains(t, seen, "PATH=", "only a person")
		scenario.Lacks(t, seen, agent.Key)
		if a.Host == "codex" {
			scenario.Lacks(t, w.Sh("ls ~"), "escaped")
		}
	})
}
