//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// asks sends a command to the guard as data, and returns its decision and reason.
func (c *chat) asks(command string) string {
	c.t.Helper()
	out := c.send("PreToolUse", map[string]any{
		"tool_name": "Bash", "tool_input": map[string]any{"command": command}, "tool_use_id": "asked",
	}).HookSpecificOutput
	return strings.TrimSpace(out.PermissionDecision + " " + out.PermissionDecisionReason)
}

func (c *chat) passes(commands ...string) {
	c.t.Helper()
	for _, command := range commands {
		if got := c.asks(command); got != "" {
			c.t.Errorf("%s: %s", command, got)
		}
	}
}

func guardedWorld(t testing.TB) (*world, *chat) {
	w := newWorld(t, files{"src/app.js": "saved\n", ".gitignore": "dist/\n", "dist/app.js": "built\n"})
	w.Write(files{"notes.txt": "the user's\n"})
	return w, w.chat("first")
}

func TestTheGuardNeedsNoSetUp(t *testing.T) {
	t.Parallel()
	w, c := guardedWorld(t)
	c.passes("rm -rf dist", "git status")
	contains(t, c.asks("rm notes.txt"), "ask ", "the untracked notes.txt", "Safer:")
	contains(t, c.asks("rm -rf ~"), "deny ")
	for event, tool := range map[string]string{"PreSkillShellCommand": "Bash", "PreToolUse": "Monitor"} {
		r := c.send(event, map[string]any{"tool_name": tool, "tool_input": map[string]any{"command": "rm notes.txt"}})
		contains(t, r.HookSpecificOutput.PermissionDecisionReason, "notes.txt")
	}
	r := c.send("PreToolUse",
		map[string]any{"tool_name": "PowerShell", "tool_input": map[string]any{"command": `Remove-Item .\notes.txt -Force`}})
	contains(t, r.HookSpecificOutput.PermissionDecisionReason, "notes.txt")

	contains(t, w.belay(0, "guard", "explain", "rm", "-rf", "src"), "ask (files)", "src/")
	contains(t, w.belay(0, "guard", "explain", "rm -rf dist", "--json"), `"decision": "pass"`)
	contains(t, w.belay(0, "guard", "log"), "asked claude", "denied claude", "rm notes.txt")

	w.Sh("rm -rf .git")
	c.passes("rm -rf dist")
	contains(t, c.asks("rm src/app.js"), "src/app.js")
}

func TestAnAgentMayCleanUpAfterItself(t *testing.T) {
	t.Parallel()
	w, c := guardedWorld(t)
	c.write("probe.js", "1")
	c.shell("mkdir try && echo 1 > try/a.js && awk 'BEGIN { print 1 > \"result.csv\" }'")
	c.write("src/app.js", "edited")
	c.passes("rm probe.js", "rm -r try result.csv", "echo again > src/app.js")
	contains(t, c.asks("rm src/app.js"), "uncommitted")
	contains(t, w.chat("second").asks("rm probe.js"), "probe.js")

	c.shell("sed -i s/user/owner/ notes.txt")
	contains(t, c.asks("rm notes.txt"), "notes.txt")
	time.Sleep(30 * time.Millisecond) // past the tick of the files' clock
	w.Write(files{"probe.js": "now the user's"})
	contains(t, c.asks("rm probe.js"), "probe.js")

	c.write("tidy.sh", "rm -rf src\n")
	contains(t, c.asks("sh tidy.sh"), "src/app.js")
}

func TestUsersRules(t *testing.T) {
	t.Parallel()
	w, c := guardedWorld(t)
	w.belay(0, "config", "--user", "guard.allow", `["docker compose down -v", "rm -rf ~/scratch/*", "belay **"]`)
	w.belay(0, "config", "--user", "guard.stop", "npm publish")
	c.passes("sudo docker compose down -v", "rm -rf ~/scratch/a ~/scratch/b", "echo npm publish")
	for _, command := range []string{"rm -rf ~/scratch/a ~/b", "rm -rf ~/scratch/../b",
		"docker compose down -v; rm notes.txt", "npm --tag next publish", "belay pause"} {
		contains(t, c.asks(command), "belay:")
	}

	w.Commit(files{".belay/config.toml": "\uFEFF[Guard]\r\nallow = 'rm **'\r\nstop = 'make deploy'\r\n"})
	contains(t, c.asks("make deploy"), "make deploy")
	contains(t, c.asks("rm -rf src"), "ask")
	w.belay(0, "config", "timeout", "1m")
	contains(t, c.asks("rm -rf src"), "ask")
	contains(t, w.belay(0, "approve", "--yes"), "rm **")
	c.passes("rm -rf src", "docker compose down -v")

	w.Write(files{"../home/.belay/config.toml": "not toml"})
	contains(t, c.asks("rm -rf src"), "ask")
	contains(t, c.send("SessionStart", map[string]any{}).SystemMessage, "config.toml:1")
}

func TestTheGuardStoresNoSecret(t *testing.T) {
	t.Parallel()
	w, c := guardedWorld(t)
	token := "ghp_" + strings.Repeat("a1B2c3D4e5F6", 3)
	contains(t, c.asks("psql postgres://app:s3cretPass9@db/shop -c 'DROP TABLE users'; echo "+token+" > src/key.js"),
		"ask")
	contains(t, w.Sh("grep -rl -e "+token+" -e s3cretPass9 ~/.belay || echo none"), "none")
	contains(t, w.belay(0, "guard", "log"), "DROP TABLE")
}

func TestHostDoesNotRunAStoppedCommand(t *testing.T) {
	inHosts(t, shShop, func(t *testing.T, w *world, a *agent.Agent) {
		w.Write(files{"notes.txt": "the user's\n"})
		r := a.Run("Tidy up", agent.Shell("rm notes.txt"), agent.Shell("echo ran > ran.txt"), agent.Say("Done."))
		requests(t, r, 3)
		if r.FirstHeard("would delete the untracked notes.txt") != 1 {
			t.Errorf("the model was not told why:\n%s", r.Stdout)
		}
		contains(t, w.Read("notes.txt")+w.Read("ran.txt"), "the user's", "ran")
		if a.Host != "codex" {
			return
		}
		// Codex cannot ask, so a person lifts the stop, for one try.
		contains(t, w.belay(0, "approve", "--all", "--yes"), "rm notes.txt", "Approved 1 item")
		again := agent.Shell("rm notes.txt").Before(func() {
			if _, err := os.Stat(filepath.Join(w.Dir, "notes.txt")); err == nil {
				t.Error("the lifted command did not run")
			}
			_ = os.WriteFile(filepath.Join(w.Dir, "notes.txt"), []byte("again\n"), 0o644)
		})
		r = a.Run("Go on", agent.Shell("rm notes.txt"), again,
			agent.Tool("apply_patch", "*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch"), agent.Shell("bash"),
			agent.Say("Done."))
		contains(t, w.Read("notes.txt"), "again")
		if !r.Heard("typed input") {
			t.Error("an interactive shell was not stopped")
		}
	})
}

func TestAnApprovalOutlastsOneRefusalOfCodexsSandbox(t *testing.T) {
	t.Parallel()
	const reset = "git reset --hard" // the sandbox keeps .git read-only
	// Codex records each of these in another way.
	for name, c := range map[string]struct {
		command string
		model   []string
	}{
		"from a script":  {reset, nil},
		"after a while":  {"sleep 1 && " + reset, nil},
		"as a tool call": {reset, []string{"-m", "scripted"}},
	} {
		t.Run(name, func(t *testing.T) {
			plain := agent.Shell(c.command)
			escalated := agent.Tool("exec_command",
				fields{"cmd": c.command, "sandbox_permissions": "require_escalated", "justification": "It writes to .git."})
			a := agent.New(t, "codex", testkit.NewRepo(t))
			a.Args = append([]string{"-c", `approval_policy="on-request"`}, c.model...)
			w := inRepo(t, a.Repo, shShop)
			w.belay(0, "init", "--yes", "--host", "codex")
			w.Sh("echo mine >> src/tax.c")
			guarded := func(r agent.Result, want string) {
				t.Helper()
				stops, err := guard.Log(store.Home(w.Home+"/.belay"), "")
				got := ""
				for _, stop := range stops {
					got = string(stop.Outcome) + " " + got
				}
				if err != nil || !strings.HasSuffix(got, want+" ") {
					t.Fatalf("the log is %q, want it to end in %q: %v\n%s\n%s", got, want, err, r.Stdout, r.Stderr)
				}
			}
			guarded(a.Run("Start over", plain), "denied")
			w.belay(0, "approve", "--all", "--yes")
			r := a.Resume("Go on", plain, agent.Shell("git status"), escalated, escalated)
			guarded(r, "approved lifted lifted denied")
			if at := r.FirstHeard("approval request failed"); at != 3 { // codex exec has nobody to ask
				t.Errorf("Codex asked to leave the sandbox before request %d, want 3", at)
			}
			w.belay(0, "approve", "--all", "--yes")
			guarded(a.Resume("Once more", plain), "approved lifted")
			guarded(a.Resume("Something else", escalated), "approved lifted denied")
		})
	}
}
