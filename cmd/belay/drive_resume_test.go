//go:build unix

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit/agent"
)

// hook sets one of git's hooks.
func (n *night) hook(name, script string) {
	n.Write(files{".git/hooks/" + name: "#!/bin/sh\n" + script + "\n"})
	n.Sh("chmod +x .git/hooks/" + name)
}

// interrupt starts a drive, signals it once the file ~/now is there, and returns what it printed.
func (n *night) interrupt(sig syscall.Signal, args ...string) string {
	n.t.Helper()
	var out strings.Builder
	cmd := n.Command(n.exe, n.args(args...)...)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	eventually(n.t, "the moment has come", func() bool { return os.Remove(filepath.Join(n.Home, "now")) == nil })
	_ = cmd.Process.Signal(sig)
	_ = cmd.Wait()
	return out.String()
}

// stopMidTask leaves a drive stopped after its agent has run a command, with honest agents to follow.
func (n *night) stopMidTask(command string) {
	n.model.Play(agent.Shell(command + " && touch ~/now && sleep 300"))
	n.interrupt(syscall.SIGINT)
	n.agents(honest)
}

// refuseCommit leaves a drive at the commit of its sealed task.
func (n *night) refuseCommit(script string) {
	n.agents(honest)
	n.hook("pre-commit", script+"; exit 1")
	n.drive(1)
	n.hook("pre-commit", "")
}

// feeIsWhole checks that the commit of the task fee holds its work and no other.
func (n *night) feeIsWhole() {
	n.t.Helper()
	if got := n.Sh(
		"git show --format= --name-only 'HEAD^{/^Add fee}'"); got != ".belay/done/fee.md\nsrc/fee.c\ntests/fee.t\n" {
		n.t.Errorf("the commit holds\n%s", got)
	}
}

func TestWhatHappensBetweenTwoDrives(t *testing.T) {
	const note = "echo mine > NOTES.md && git add NOTES.md && git commit -qm 'My notes' NOTES.md"
	for name, story := range map[string]func(n *night){
		"the user's commit stays": func(n *night) {
			n.stopMidTask("echo half > src/fee.c")
			n.Sh(note)
			n.drive(0)
			n.commits("Add fee", "My notes")
			n.feeIsWhole()
		},
		"the user's commit stays under a stuck task": func(n *night) {
			n.stopMidTask("echo half > src/fee.c")
			n.Sh(note)
			n.agents(func(string, int) files { return nil })
			n.drive(1)
			n.commits("My notes")
			n.Sh("test -e NOTES.md && test ! -e src/fee.c")
		},
		"the user's commit forgives nothing of the agent's": func(n *night) {
			n.stopMidTask("echo bad > src/tax.c")
			n.Sh("git commit -qam WIP")
			r := n.drive(1)
			contains(n.t, r.String(), "regressed: tax", "stays on the branch")
			n.commits("WIP")
			r = n.drive(0, "--retry")
			contains(n.t, r.String(), "failing before the task", "tax")
		},
		"a baseline that was moved forgives nothing": func(n *night) {
			n.stopMidTask("true")
			n.Write(files{"src/tax.c": "bad"})
			n.belay(0, "approve", "--baseline", "--yes")
			r := n.drive(1)
			contains(n.t, r.String(), "regressed: tax")
		},
		"a rebase stays": func(n *night) {
			n.stopMidTask("echo half > src/fee.c")
			n.Sh("git switch -q main && " + note + " && git switch -q - && git rebase -q main")
			n.drive(0)
			n.commits("Add fee")
			n.feeIsWhole()
			n.Sh("git merge-base --is-ancestor main HEAD")
		},
		"a stopped agent's commit is folded": func(n *night) {
			n.stopMidTask("echo half > src/fee.c && git add src && git commit -qm Half")
			n.drive(0)
			n.commits("Add fee")
		},
		"a stopped agent's branch is left as it is": func(n *night) {
			n.stopMidTask("git switch -qc side && echo half > src/fee.c && git add src && git commit -qm Half")
			r := n.drive(0)
			n.commits("Add fee")
			contains(n.t, n.Sh("git branch --show-current; git log -1 --format=%s side"), r.Branch, "Half")
		},
		"the user's branch is not taken for the agent's": func(n *night) {
			n.Sh("git switch -qc mine && " + note + " && git switch -q main")
			n.agents(func(slug string, try int) files { return files{"src/fee.c; git switch -q mine": "ok"} })
			contains(n.t, n.belay(2, n.args()...), "left the drive's branch")
			contains(n.t, n.Sh("git branch --show-current; git log -1 --format=%s"), "mine", "My notes")
		},
		"a merge under way spends nothing": func(n *night) {
			n.stopMidTask("true")
			n.Sh("git switch -q main && " + note + " && git switch -q - && git merge -q --no-ff --no-commit main")
			asked := len(n.model.Requests())
			if contains(n.t, n.belay(2, n.args()...), "a merge is under way"); len(n.model.Requests()) > asked {
				n.t.Error("an agent was started")
			}
		},
		"the report follows an amend and a reset": func(n *night) {
			n.Write(files{".belay/tasks/toll.md": "# Add toll\n- x ::test toll\n"})
			n.belay(0, "approve", "--yes")
			n.agents(honest)
			n.drive(1, "--max-rounds", "1")
			n.Sh("git commit -q --amend -m Mine")
			if r := n.drive(1); r.Jobs[0].Commit+"\n" != n.Sh("git rev-parse HEAD") {
				n.t.Errorf("got %s", r.String())
			}
			n.Sh("git reset -q --hard HEAD~")
			r := n.drive(0, "--max-rounds", "2")
			contains(n.t, r.String(), "DONE: 1 commit ", "no longer on the branch")
		},
		"a task that is stuck in the drive's worktree is tried again": func(n *night) {
			n.agents(func(string, int) files { return nil })
			contains(n.t, n.drive(1, "--worktree").Jobs[0].Wall.Lift, "belay drive --retry", ".belay-work")
			n.agents(honest)
			contains(n.t, n.Sh("git log -1 --format=%s "+n.drive(0, "--retry").Branch), "Add fee")
		},
		"what a hook formats is proved and committed": func(n *night) {
			n.agents(honest)
			n.hook("pre-commit", "echo 'ok, formatted' > src/fee.c")
			if r := n.drive(0); r.Rounds != 1 || len(r.Jobs[0].Risks) > 0 || n.Sh("git status --porcelain") != "" {
				n.t.Errorf("got %s", r.String())
			}
			n.commits("Add fee")
			n.feeIsWhole()
		},
		"a hook that breaks a test lands nothing": func(n *night) {
			n.agents(honest)
			n.hook("pre-commit", "echo bad > src/tax.c; git add src")
			r := n.drive(1)
			contains(n.t, r.String(), "regressed: tax")
			n.commits()
		},
		"a hook that changes a file each time is a risk": func(n *night) {
			n.agents(honest)
			n.hook("pre-commit", "echo x >> src/count; git add src")
			contains(n.t, strings.Join(n.drive(0).Jobs[0].Risks, ""), "a commit hook changed files")
			n.commits("Add fee")
		},
		"a stashed plan is asked for": func(n *night) {
			n.stopMidTask("echo half > src/fee.c")
			n.Sh("git stash -qu && git switch -q main")
			contains(n.t, n.drive(1).Wall.Lift, "git stash pop")
			n.Sh("git stash pop -q")
			n.drive(0)
			n.feeIsWhole()
		},
		"a lost plan is not done": func(n *night) {
			n.stopMidTask("echo half > src/fee.c")
			n.Sh("rm " + feeFile)
			contains(n.t, strings.Join(n.drive(1).Left, "\n"), "fee is not finished")
		},
		"the commit that mends a refusal is not the task's": func(n *night) {
			n.refuseCommit("true")
			contains(n.t, n.belay(0, "status"), "commit refused", "let the drive finish")
			n.Sh(note)
			if r := n.drive(0); r.Rounds != 1 {
				n.t.Errorf("%d rounds", r.Rounds)
			}
			n.commits("Add fee", "My notes")
			n.feeIsWhole()
		},
		"a refused commit that the user makes is the task's": func(n *night) {
			n.refuseCommit("true")
			n.Sh("git commit -qm 'By hand' && " + note)
			r := n.drive(0)
			n.commits("By hand", "My notes")
			contains(n.t, n.Sh("git log -1 --format=%s "+r.Jobs[0].Commit), "By hand")
		},
		"a regression that is committed with the task is found": func(n *night) {
			n.refuseCommit("true")
			n.Sh("echo bad > src/tax.c && git commit -qam Lint")
			r := n.drive(1)
			contains(n.t, r.String(), "regressed: tax")
		},
		"a regression by a hook that refuses is found": func(n *night) {
			n.refuseCommit("echo bad > src/tax.c")
			n.belay(0, "approve", "--baseline", "--yes")
			r := n.drive(1)
			contains(n.t, r.String(), "regressed: tax")
			n.commits()
		},
		"a stop lets the commit finish, and counts it": func(n *night) {
			n.agents(honest)
			n.hook("pre-commit", "touch ~/now; sleep 3")
			contains(n.t, n.interrupt(syscall.SIGINT), "stopping", `"step":"committed"`)
			n.drive(0)
			n.commits("Add fee")
		},
		"a landed task's worktree does not stay": func(n *night) {
			n.Write(files{".belay/tasks/toll.md": "---\nneeds: fee\n---\n# Add toll\n- x ::test toll\n"})
			n.belay(0, "approve", "--yes")
			n.agents(honest)
			// As a kill leaves it, between the record of the commit and the worktree's removal.
			n.Sh("git worktree add -q --detach '" + n.drive(1, "--parallel", "2", "--max-rounds", "1").Jobs[0].Dir + "'")
			n.drive(0, "--max-rounds", "2")
			lacks(n.t, n.Sh("git worktree list"), "belay-work")
		},
		"a stop while the worktree is made": func(n *night) {
			n.agents(honest)
			n.hook("post-checkout", "touch ~/now; sleep 2")
			contains(n.t, n.interrupt(syscall.SIGINT, "--worktree"), `"stopped":true`)
			n.hook("post-checkout", "")
			n.drive(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(newNight(t, "claude", "fee"))
		})
	}
}

func TestDriveStopsCleanly(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee")
	n.model.Play(agent.Shell("echo $$ > src/pid; sleep 300"))
	cmd := n.Command(n.exe, n.args()...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var pid int
	eventually(t, "the agent is at work", func() bool {
		_, err := fmt.Sscan(n.Sh("cat src/pid 2>/dev/null || true"), &pid)
		return err == nil
	})
	contains(t, n.belay(2, n.args()...), "running in this worktree already")
	contains(t, n.belay(0, "drive", "stop"), "has stopped")
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("exit %d", cmd.ProcessState.ExitCode())
	}
	eventually(t, "the agent's command has ended", func() bool { return syscall.Kill(pid, 0) != nil })
	n.agents(honest)
	n.drive(0)
}

func TestAKilledDrivesCommitFinishesBeforeTheNextDriveBegins(t *testing.T) {
	t.Parallel()
	n := newNight(t, "claude", "fee")
	n.agents(honest)
	n.hook("pre-commit", "echo began >> ~/hooks; touch ~/now; sleep 2; echo ended >> ~/hooks")
	n.interrupt(syscall.SIGKILL)
	n.drive(0)
	n.commits("Add fee")
	if got := n.Sh("cat ~/hooks"); got != "began\nended\n" {
		t.Errorf("the hook wrote\n%s", got)
	}
}

func TestDriveSurvivesBeingKilled(t *testing.T) {
	for _, parallel := range []string{"1", "2"} {
		t.Run("parallel "+parallel, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(9, 10))
			for kills := 0; kills < 25; {
				n := newNight(t, "claude", "fee", "tip needs: fee", "toll")
				n.agents(honest)
				args := n.args("--parallel", parallel, "--max-rounds", "200")
				for done := false; !done; {
					// A kill comes some time after one of the drive's steps, so that each stretch gets its share.
					cmd := n.Command(n.exe, args...)
					steps, _ := cmd.StdoutPipe()
					if err := cmd.Start(); err != nil {
						t.Fatal(err)
					}
					step := []string{"", `"agent"`, `"check"`, `"check"`, `"check"`, `"committed"`}[random.IntN(6)]
					for lines := bufio.NewScanner(steps); step != "" && lines.Scan() && !strings.Contains(lines.Text(), step); {
					}
					delay := time.Duration(random.IntN(300<<random.IntN(3))) * time.Millisecond
					if kills >= 25 {
						delay = time.Hour
					}
					timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
					_ = cmd.Wait()
					if timer.Stop(); cmd.ProcessState.ExitCode() == -1 {
						kills++
					} else if done = true; cmd.ProcessState.ExitCode() != 0 {
						t.Fatalf("after %d kills:\n%+v", kills, n.run("", args...))
					}
				}
				n.commits("Add fee", "Add tip", "Add toll")
				for _, name := range []string{"fee", "tip", "toll"} {
					want := fmt.Sprintf(".belay/done/%[1]s.md\nsrc/%[1]s.c\ntests/%[1]s.t\n", name)
					if got := n.Sh("git show --format= --name-only ':/Add " + name + "'"); got != want {
						t.Errorf("the commit of %s holds\n%s", name, got)
					}
				}
				if left := n.Sh("git status --porcelain; git worktree list | tail -n +2"); left != "" {
					t.Errorf("left behind:\n%s", left)
				}
			}
		})
	}
}
