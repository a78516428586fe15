//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/test/testkit/agent"
)

// stuckNight has driven a request whose one task, fee, got stuck.
func stuckNight(t *testing.T) *night {
	n := newNight(t, "claude")
	n.model.Script(func(request string) agent.Turn {
		if strings.Contains(request, "Cut the request below") {
			return agent.Answer(map[string]any{"tasks": []drive.Plan{{Title: "fee", Goal: "Charge a fee.",
				Cases: []string{"It works ::test fee"}, Needs: []int{}, Scope: []string{}, Files: []string{}}}})
		}
		return writes(request, func(string, int) files { return files{"src/fee.c": "half"} })
	})
	n.drive(1, "--auto", "Charge a fee")
	n.agents(honest)
	return n
}

func TestDriveGoesOnFromWhatAPersonMended(t *testing.T) {
	t.Parallel()
	n := stuckNight(t)
	said := n.belay(1, "drive")
	contains(t, said, "stuck: fee", "belay task reopen fee")
	lacks(t, said, "left: fee")

	n.Sh("git switch -q main && echo mended > NOTES && git add NOTES && git commit -qm Mend")
	n.belay(0, "task", "reopen", "fee")
	contains(t, n.belay(0, "drive"), "is still on belay/stuck/")
	contains(t, n.Sh("git log --format=%s -2"), "fee\nMend")
	for range 2 {
		contains(t, n.belay(0, "drive"), "nothing to do", "The last drive", "made 1 commit on belay/", " fee (1 try)")
	}
}

func TestAStuckRequestDoesNotHoldUpTheNextNight(t *testing.T) {
	t.Parallel()
	n := stuckNight(t)
	n.Write(files{".belay/tasks/toll.md": "# Add toll\n- x ::test toll\n"})
	n.belay(0, "approve", "toll", "--yes")
	contains(t, strings.Join(n.drive(1).Left, "\n"), "fee is blocked")
	n.commits("Add toll")
}

func TestATeammatesTaskIsNoFaultOfDriveOrSetUp(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee")
	n.Write(files{".belay/done/fee.md": n.Read(".belay/tasks/fee.md") +
		"\n<!-- belay receipt -->\n## Receipt\n\n- Sealed: 2026-11-02\n"})
	n.Sh("rm .belay/tasks/fee.md")
	contains(t, n.belay(0, "status"), "claimed: Add fee")
	contains(t, n.belay(0, "drive"), "nothing to do")
	lacks(t, n.run("", "doctor").stdout, "fee")
}

func TestUninstallNamesTheWorktreeOfAnUnfinishedDrive(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee")
	n.agents(func(string, int) files { return nil })
	n.drive(1, "--worktree", "--max-rounds", "1")
	contains(t, n.belay(0, "uninstall", "--yes"), "-work; after deleting them")
}

func TestDriveStartsNoAgentWithoutTheGuard(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee")
	n.agents(honest)
	n.belay(0, "pause")
	contains(t, n.belay(2, "drive"), "unguarded", "belay resume")
	n.belay(0, "resume")
	n.Env = append(n.Env, "BELAY_OFF=1")
	contains(t, n.belay(2, "drive"), "BELAY_OFF is set")
	if asked := len(n.model.Requests()); asked > 0 {
		t.Errorf("the model was asked %d times", asked)
	}
}
