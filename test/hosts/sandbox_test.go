//go:build unix

package hosts_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

func TestACommandInTheSandboxSaysWhatToUseInstead(t *testing.T) {
	t.Parallel()
	a := agent.New(t, "codex", testkit.NewRepo(t))
	w := scenario.InRepo(t, a.Repo, scenario.ShShop)
	w.Belay(0, "init", "--yes", "--host", a.Host)
	r := a.Run("Check it", agent.Shell(w.Exe+" check"))
	if !r.Heard("use belay's MCP tools") || r.Heard("sqlite3") {
		t.Errorf("the model was not told in plain words:\n%s", r.Stdout)
	}
}
