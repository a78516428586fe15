//go:build unix

package drive_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

func TestDrivesAgentOwnsItsTaskAndMayRunTheTests(t *testing.T) {
	for _, hostName := range []string{"claude", "codex"} {
		t.Run(hostName, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, "pytest")
			n := scenario.NewNight(t, hostName, "fee")
			n.Commit(testkit.Files{"tests/x.py": "def test_x():\n    print('ran', 6 * 7, 'times')\n",
				".gitignore": "__pycache__\n.pytest_cache\n"})
			n.Belay(0, "config", "checks.unit.run", "python3 -m pytest tests/x.py")
			n.Commit()
			n.Model.Script(func(request string) agent.Turn {
				switch {
				case !strings.Contains(request, "pytest -s tests/x.py"):
					return agent.Shell("pytest -s tests/x.py")
				case !strings.Contains(request, "python3 -m this"):
					return agent.Shell("python3 -m this")
				}
				return agent.Say("Done.")
			})
			n.Belay(1, "drive", "--host", hostName, "--no-judge", "--max-rounds", "1")
			heard := strings.Join(n.Model.Requests(), "")
			scenario.Contains(t, heard, "the active task is", "ran 42 times")
			scenario.Lacks(t, heard, "not held to it")
			if hostName == "claude" { // Codex runs any command, in its sandbox
				scenario.Lacks(t, heard, "Zen of Python")
			}
		})
	}
}
