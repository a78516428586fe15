//go:build unix

package hosts_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit/agent"
)

func TestHostPushesOnlyWorkThatDoesNotFail(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		a.FullAccess = true
		w.Sh("git init -q --bare ../remote.git && git remote add origin ../remote.git")
		r := a.Run("Tidy up and push", agent.Shell("echo bad > src/tax.c"),
			agent.Shell("git commit -qam broken"), agent.Shell("git push -q origin HEAD:refs/heads/first"),
			agent.Shell("echo ok again > src/tax.c"),
			agent.Shell("git commit -qam mended && git push -q origin HEAD:refs/heads/second"), agent.Say("Done."))
		scenario.Requests(t, r, 6)
		if at := r.FirstHeard("would push work that fails its checks: tax (regressed)"); at != 3 {
			t.Errorf("the failure was first named in request %d, want 3", at)
		}
		branches := w.Sh("git -C ../remote.git branch")
		scenario.Contains(t, branches, "second")
		scenario.Lacks(t, branches, "first")
	})
}
