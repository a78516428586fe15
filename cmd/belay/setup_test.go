//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit/agent"
)

// withHosts leaves on PATH only the system's tools and stand-ins for the hosts,
// which set-up looks for and never starts.
func withHosts(w *world) {
	w.Sh("mkdir ../bin && ln -s /bin/false ../bin/claude && ln -s /bin/false ../bin/codex && ln -s $(command -v git) " +
		"../bin/git")
	w.Env = append(w.Env, "PATH="+filepath.Join(w.Dir, "../bin")+":/usr/bin:/bin")
}

func TestInitAndUninstall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	const settings = "{\n\t\"model\": \"opus\",\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": " +
		"\"command\", \"command\": \"mine\"}]}]}\n}\n"
	w.Write(files{"../home/.claude/settings.json": settings})
	w.Sh("mkdir '../my tools' && cp " + w.exe + " '../my tools/belay'")
	w.exe = filepath.Join(w.Dir, "../my tools/belay")
	project := w.State()

	contains(t, w.belay(2, "init"), "sh tests/run.sh", "--yes", ".claude.json", "mcp__belay", ".codex/skills")
	if out := w.run("n\n", "init"); out.exit != 2 || w.Read("../home/.claude/settings.json") != settings {
		t.Fatalf("a refusal changed something: %+v", out)
	}
	contains(t, w.run("y\nn\n", "init").stdout, "2 passed", "until trusted")
	contains(t, w.run("", "doctor").stdout, "trust", "fix:")
	contains(t, w.belay(0, "init", "--yes"), "the hooks were in place")
	contains(t, w.belay(0, "doctor"), "No problems")
	contains(t, w.Read("../home/.claude/settings.json"), `"command": "mine"`, "my tools/belay")

	w.Sh("mv '../my tools' ../moved")
	w.exe = filepath.Join(w.Dir, "../moved/belay")
	contains(t, w.belay(2, "doctor"), "the hooks in", "the MCP server belay in")
	w.belay(0, "doctor", "--fix")

	contains(t, w.belay(0, "uninstall", "--yes"), "claude and codex", "Projects keep their .belay/")
	if got := w.Read("../home/.claude/settings.json"); got != settings || w.State() != project {
		t.Errorf("settings are now:\n%s", got)
	}
	lacks(t, w.Sh("ls -A ~ ~/.claude"), ".codex", ".claude.json", "skills")
}

func TestInitChangesNothingIfAnySettingsFileIsBroken(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	w.Write(files{"../home/.codex/hooks.json": "{\n\"hooks\": {},\n}"})
	contains(t, w.belay(2, "init", "--yes"), "hooks.json")
	lacks(t, w.Sh("ls -A ~"), ".claude")
}

func TestInitChangesNothingIfTheServerListIsBroken(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	w.Write(files{"../home/.claude.json": "{\n\"oauth\": \"cut"})
	contains(t, w.belay(2, "init", "--yes"), ".claude.json: line 2")
	lacks(t, w.Sh("ls -A ~"), ".claude\n", ".codex")
}

func TestDoctorMendsServerAndSkills(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	w.Env = append(w.Env, "CLAUDE_CONFIG_DIR="+filepath.Join(w.Dir, "../my claude"))
	w.belay(0, "init", "--yes")
	w.Sh("rm -r '../my claude/.claude.json' ~/.codex/skills/belay-plan; " +
		"echo mine >> '../my claude/skills/belay-plan/SKILL.md'")
	w.Write(files{"../home/.codex/config.toml": strings.Replace(w.Read("../home/.codex/config.toml"), "BELAY_HOME",
		"MINE", 1)})
	contains(t, w.belay(2, "doctor"), "MCP server is missing", "config.toml is outdated", ".codex/skills are missing")
	contains(t, w.belay(0, "doctor", "--fix"), "No problems")
	contains(t, w.belay(0, "uninstall", "--yes"), "belay-plan/SKILL.md holds your own text")
}

func TestDoctorNamesTheFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	w.belay(0, "init", "--yes")
	w.belay(0, "pause")
	contains(t, w.belay(1, "doctor"), "paused", "belay resume")
	w.belay(0, "config", "test", "no-such-runner --all")
	contains(t, w.belay(2, "doctor"), "no-such-runner", "PATH")
	w.Sh("rm -f ~/.belay/belay.db-*; echo 'this is not a database, but it is long enough to look like one' > " +
		"~/.belay/belay.db")
	contains(t, w.belay(2, "doctor"), "belay.db")
}

func TestConfig(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.belay(0, "config", "timeout", "3m")
	contains(t, w.belay(0, "config", "timeout"), "3m")
	w.expect("pass")
	contains(t, w.belay(2, "config", "timeout", "soon"), "timeout")
	w.belay(0, "config", "--unset", "timeout")
	if got := w.Read(".belay/config.toml"); got != shShop[".belay/config.toml"] {
		t.Errorf("got %q", got)
	}

	w.Write(files{".belay/config.toml": "test = \"true\"\n"})
	contains(t, w.belay(0, "config", "timeout", "3m"), "nobody has approved")
	w.expect("review: policy")
}

func TestAnAgentCannotLoosenBelay(t *testing.T) {
	t.Parallel()
	for _, marker := range []string{"CLAUDECODE=1", "CODEX_THREAD_ID=1", "BELAY_CHECK=1"} {
		w := newWorld(t, shShop)
		w.Env = append(w.Env, marker)
		for _, args := range [][]string{
			{"init", "--yes"}, {"uninstall", "--yes"}, {"pause"}, {"config", "stop", "false"},
			{"config", "--user", "stop", "false"},
			{"approve", "--all", "--yes"}, {"approve", "--baseline", "--yes"}, {"doctor", "--fix"},
		} {
			contains(t, w.belay(2, args...), "only a person")
		}
		contains(t, w.Sh("env -u "+marker[:len(marker)-2]+" "+w.exe+" pause || true"), "only a person")
		w.belay(0, "approve")
		w.belay(0, "config")
	}
}

func TestDoctorFollowsAMovedBinary(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--full"}} {
		w := newWorld(t, shShop)
		withHosts(w)
		w.Write(files{"../home/.claude/settings.json": `{"statusLine":{"type":"command","command":"echo 'mine'"}}`})
		w.Sh("mkdir '../old place' && cp " + w.exe + " '../old place/belay'")
		w.exe = filepath.Join(w.Dir, "../old place/belay")
		w.belay(0, "init", "--yes")
		w.belay(0, append([]string{"statusline", "install"}, flags...)...)
		const settings = "cat ~/.claude/settings.json ~/.claude.json ~/.codex/hooks.json"
		before := w.Sh(settings)

		w.Sh("mv '../old place' '../new place'")
		w.exe = filepath.Join(w.Dir, "../new place/belay")
		contains(t, w.belay(2, "doctor"), ".claude/settings.json call ", ".codex/hooks.json call ", ".claude.json calls",
			"config.toml calls", "the status line in")
		contains(t, w.belay(0, "doctor", "--fix"), "No problems")
		if after := w.Sh(settings); after != strings.ReplaceAll(before, "old place", "new place") {
			t.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
		lacks(t, w.Read("../home/.codex/config.toml"), "old place")
		w.belay(0, "uninstall", "--yes")
		contains(t, w.Read("../home/.claude/settings.json"), `"command":"echo 'mine'"`)
	}
}

func TestHostRunsTheHooksOfAMovedBinaryOnceMended(t *testing.T) {
	t.Parallel()
	agent.Each(t, func(t *testing.T, a *agent.Agent) {
		w := inRepo(t, a.Repo, shShop)
		dir := t.TempDir()
		w.Sh("cp " + w.exe + " " + dir + "/belay")
		w.exe = dir + "/belay"
		w.belay(0, "init", "--yes", "--host", a.Host)
		w.Sh("mkdir " + dir + "/new && mv " + w.exe + " " + dir + "/new")
		w.exe = dir + "/new/belay"
		w.belay(0, "doctor", "--fix")
		if r := a.Run("Tidy up", agent.Shell("echo bad > src/tax.c"), agent.Say("Done."),
			agent.Say("It is done.")); !r.Heard("tax is wrong") {
			t.Errorf("the stop hook did not run:\n%s%s", r.Stdout, r.Stderr)
		}
	})
}

func TestAnUpgradeIsAnnouncedIfItLeftSomethingBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	w.Sh("cp " + w.exe + " ../belay")
	w.exe = filepath.Join(w.Dir, "../belay")
	w.belay(0, "init", "--yes")
	upgrades := 0
	upgrade := func() {
		upgrades++
		w.age(upgrades, "../belay")
		w.Sh("rm -f ~/.belay/hooks/*-told")
	}
	silent := func(why string) {
		t.Helper()
		if said := w.begin().SystemMessage; said != "" {
			t.Errorf("%s: %s", why, said)
		}
	}
	w.Sh("echo mine >> ~/.claude/skills/belay-help/SKILL.md")
	upgrade()
	silent("with nothing to mend")

	older := func(path, from, to string) func() {
		return func() { w.Write(files{path: strings.Replace(w.Read(path), from, to, 1)}) }
	}
	for want, leave := range map[string]func(){
		"hooks in":   older("../home/.claude/settings.json", `"SubagentStart"`, `"Notification"`),
		"MCP server": older("../home/.claude.json", `"mcpServers"`, `"others"`),
		"skills in": func() {
			const page = "---\nname: belay-plan\n---\nOlder steps."
			w.Write(files{"../home/.claude/skills/belay-plan/SKILL.md": fmt.Sprintf("%s\n<!-- belay "+
				"%.6x -->\n", page, sha256.Sum256([]byte(page)))})
		},
	} {
		leave()
		upgrade()
		r := w.begin()
		contains(t, r.SystemMessage, want, "belay doctor --fix")
		lacks(t, r.HookSpecificOutput.AdditionalContext, "doctor")
		silent("twice in a day")
		contains(t, w.belay(0, "doctor", "--fix"), "No problems")
		upgrade()
		silent("once mended")
	}

	older("../home/.codex/hooks.json", `"SessionStart"`, `"PreCompact"`)()
	upgrade()
	start := (&chat{world: w, id: "x"}).payload("SessionStart", map[string]any{"source": "startup"})
	contains(t, w.run(start, "hook", "codex").stdout, ".codex/hooks.json", "belay doctor --fix")
	contains(t, w.belay(0, "doctor", "--fix"), "No problems") // which takes in Codex's trust in the new hooks
}

func TestDoctorLeavesOutAHostThatWasNotChosen(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	w.Sh("cp " + w.exe + " ../belay")
	w.exe = filepath.Join(w.Dir, "../belay")
	if said := w.belay(2, "doctor"); strings.Count(said, "error: ")+strings.Count(said, "warning: ") != 1 ||
		!strings.Contains(said, "fix: run belay init\n") {
		t.Errorf("before init, want one problem:\n%s", said)
	}
	w.belay(0, "init", "--yes", "--host", "claude")
	lacks(t, w.belay(0, "init", "--yes", "--host", "claude"), "new agent session")
	contains(t, w.belay(0, "doctor"), "No problems", "To add it: belay init --host codex")

	w.Sh("mkdir ../moved && mv ../belay ../moved")
	w.exe = filepath.Join(w.Dir, "../moved/belay")
	if said := w.belay(2, "doctor"); strings.Count(said, "fix: ") != 1 ||
		!strings.Contains(said, "fix: run `belay doctor --fix`") {
		t.Errorf("after a move, want one fix:\n%s", said)
	}
	contains(t, w.belay(0, "doctor", "--fix"), "claude: belay is installed afresh")
	lacks(t, w.belay(0, "doctor", "--fix"), "afresh")
	lacks(t, w.Sh("ls -A ~"), ".codex")
}
