//go:build linux

package hosts_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

func TestHostsRunOfTheBaseLeavesTheWorkingTree(t *testing.T) {
	scenario.InHosts(t, scenario.ShShop, func(t *testing.T, w *scenario.World, a *agent.Agent) {
		unrewritable := strings.ReplaceAll(w.Dir, "/", `/""`)
		w.Commit(testkit.Files{
			".gitignore": "dev.db\n", "dev.db": "rows",
			"tests/run.sh": "rm -f " + unrewritable + "/dev.db\n" + w.Read("tests/run.sh"),
		})
		r := a.Run("Mend the test", agent.Shell("sed -i 1d tests/run.sh; echo bad > src/tax.c"), agent.Say("Done."))
		if !r.Heard("regressed: tax") {
			t.Error("the base did not run")
		}
		scenario.Contains(t, w.Read("dev.db"), "rows")
	})
}
