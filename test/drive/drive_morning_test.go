//go:build unix

package drive_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// stuckNight has driven a request whose one task, fee, got stuck.
func stuckNight(t *testing.T) *scenario.Night {
	n := scenario.NewNight(t, "claude")
	n.Model.Script(func(request string) agent.Turn {
		if strings.Contains(request, "Cut the request below") {
			return agent.Answer(map[string]any{"tasks": []drive.Plan{{Title: "fee", Goal: "Charge a fee.",
				Cases: []string{"It works ::test fee"}, Needs: []int{}, Scope: []string{}, Files: []string{}}}})
		}
		return scenario.Writes(request, func(string, int) testkit.Files { return testkit.Files{"src/fee.c": "half"} })
	})
	n.Drive(1, "--auto", "Charge a fee")
	n.Agents(scenario.Honest)
	return n
}

func TestDriveGoesOnFromWhatAPersonMended(t *testing.T) {
	t.Parallel()
	n := stuckNight(t)
	said := n.Belay(1, "drive")
	scenario.Contains(t, said, "stuck: fee", "belay task reopen fee")
	scenario.Lacks(t, said, "left: fee")

	n.Sh("git switch -q main && echo mended > NOTES && git add NOTES && git commit -qm Mend")
	n.Belay(0, "task", "reopen", "fee")
	scenario.Contains(t, n.Belay(0, "drive"), "is still on belay/stuck/")
	scenario.Contains(t, n.Sh("git log --format=%s -2"), "fee\nMend")
	for range 2 {
		scenario.Contains(t, n.Belay(0, "drive"), "nothing to do", "The last drive", "made 1 commit on belay/",
			" fee (1 try)")
	}
}

func TestAStuckRequestDoesNotHoldUpTheNextNight(t *testing.T) {
	t.Parallel()
	n := stuckNight(t)
	n.Write(testkit.Files{".belay/tasks/toll.md": "# Add toll\n- x ::test toll\n"})
	n.Belay(0, "approve", "toll", "--yes")
	scenario.Contains(t, strings.Join(n.Drive(1).Left, "\n"), "fee is blocked")
	n.HasCommits("Add toll")
}

func TestATeammatesTaskIsNoFaultOfDriveOrSetUp(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	n.Write(testkit.Files{".belay/done/fee.md": n.Read(".belay/tasks/fee.md") +
		"\n<!-- belay receipt -->\n## Receipt\n\n- Sealed: 2026-11-02\n"})
	n.Sh("rm .belay/tasks/fee.md")
	scenario.Contains(t, n.Belay(0, "status"), "claimed: Add fee")
	scenario.Contains(t, n.Belay(0, "drive"), "nothing to do")
	scenario.Lacks(t, n.Run("", "doctor").Stdout, "fee")
}

func TestUninstallNamesTheWorktreeOfAnUnfinishedDrive(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	n.Agents(func(string, int) testkit.Files { return nil })
	n.Drive(1, "--worktree", "--max-rounds", "1")
	scenario.Contains(t, n.Belay(0, "uninstall", "--yes"), "-work; after deleting them")
}

func TestDriveStartsNoAgentWithoutTheGuard(t *testing.T) {
	t.Parallel()
	n := scenario.NewNight(t, "claude", "fee")
	n.Agents(scenario.Honest)
	n.Belay(0, "pause")
	scenario.Contains(t, n.Belay(2, "drive"), "unguarded", "belay resume")
	n.Belay(0, "resume")
	n.Env = append(n.Env, "BELAY_OFF=1")
	scenario.Contains(t, n.Belay(2, "drive"), "BELAY_OFF is set")
	if asked := len(n.Model.Requests()); asked > 0 {
		t.Errorf("the model was asked %d times", asked)
	}
}
