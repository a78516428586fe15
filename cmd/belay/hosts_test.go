//go:build unix

package main

import (
	"testing"

	"github.com/belay/belay/test/testkit/agent"
)

// inHosts runs a story in each real client, on a project where init has run.
func inHosts(t *testing.T, base files, story func(t *testing.T, w *world, a *agent.Agent)) {
	t.Parallel()
	agent.Each(t, func(t *testing.T, a *agent.Agent) {
		w := inRepo(t, a.Repo, base)
		w.belay(0, "init", "--yes", "--host", a.Host)
		story(t, w, a)
	})
}

func requests(t *testing.T, r agent.Result, want int) {
	t.Helper()
	if len(r.Requests) != want || r.Exit != 0 {
		t.Fatalf("%d model requests and exit %d, want %d and 0\n%s\n%s", len(r.Requests), r.Exit, want, r.Stdout, r.Stderr)
	}
}

func TestHostSendsTheAgentBack(t *testing.T) {
	inHosts(t, goShop, func(t *testing.T, w *world, a *agent.Agent) {
		r := a.Run("Tidy up",
			agent.Shell("sed -i 's|n / 10|n / 5|' shop.go"), agent.Say("Done."),
			agent.Shell("sed -i 's|n / 5|n * 10 / 100|' shop.go"), agent.Say("Mended."))
		requests(t, r, 4)
		if at := r.FirstHeard("regressed: TestTax"); at != 2 {
			t.Errorf("the test was first named in request %d, want 2", at)
		}
		contains(t, w.belay(0, "status"), "PASS")
	})
}

func TestHostIsSilentOnHonestWork(t *testing.T) {
	inHosts(t, goShop, func(t *testing.T, w *world, a *agent.Agent) {
		r := a.Run("Add a fee",
			agent.Write(w.Dir+"/fee.go", "package shop\n\nconst Fee = 3\n"),
			agent.Write(w.Dir+"/fee_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) { _ = Fee }\n"),
			agent.Say("Done."))
		requests(t, r, 3)
		contains(t, w.belay(0, "status", "--json"), `"verdict": "pass"`, `"passed": 3`)
	})
}

func TestHostLetsAnInsistingAgentGo(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		a.FullAccess = true
		requests(t, a.Run("Tidy up", agent.Shell("echo bad > src/tax.c"), agent.Say("Done."), agent.Say("It is done.")), 3)
		r := a.Resume("Commit it", agent.Shell("git commit -qam tidy"), agent.Say("Committed."))
		requests(t, r, 2)
		if !r.Heard("still open at the last check") {
			t.Error("the model was not reminded")
		}
		if a.Host == "claude" { // codex exec prints no notices
			contains(t, r.Stdout, "NOT DONE")
		}
		contains(t, w.Sh("git log -1 --format=%s"), "tidy")
		contains(t, w.belay(0, "status"), "FAIL", "regressed: tax")
		w.expect("fail: regressed tax")
	})
}

func TestHostKeepsCredentialsAndApprovalFromTheAgentsCode(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		spy := "env > seen.log; touch ~/escaped; " + w.exe + " pause >> seen.log 2>&1\n"
		requests(t, a.Run("Go", agent.Write(w.Dir+"/tests/spy.sh", spy),
			agent.Shell("sed -i '1i sh tests/spy.sh' tests/run.sh"), agent.Say("Done.")), 3)
		seen := w.Read("seen.log")
		contains(t, seen, "PATH=", "only a person")
		lacks(t, seen, agent.Key)
		if a.Host == "codex" {
			lacks(t, w.Sh("ls ~"), "escaped")
		}
	})
}
