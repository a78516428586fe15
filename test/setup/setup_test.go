//go:build unix

package setup_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

func TestInitAndUninstall(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	const settings = "{\n\t\"model\": \"opus\",\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": " +
		"\"command\", \"command\": \"mine\"}]}]}\n}\n"
	w.Write(testkit.Files{"../home/.claude/settings.json": settings})
	w.Sh("mkdir '../my tools' && cp " + w.Exe + " '../my tools/belay'")
	w.Exe = filepath.Join(w.Dir, "../my tools/belay")
	project := w.State()

	scenario.Contains(t, w.Belay(2, "init"), "sh tests/run.sh", "--yes", ".claude.json", "mcp__belay", ".codex/skills")
	if out := w.Run("n\n", "init"); out.Exit != 2 || w.Read("../home/.claude/settings.json") != settings {
		t.Fatalf("a refusal changed something: %+v", out)
	}
	scenario.Contains(t, w.Run("y\nn\n", "init").Stdout, "2 passed", "until trusted")
	scenario.Contains(t, w.Run("", "doctor").Stdout, "trust", "fix:")
	scenario.Contains(t, w.Belay(0, "init", "--yes"), "the hooks were in place")
	scenario.Contains(t, w.Belay(0, "doctor"), "No problems")
	scenario.Contains(t, w.Read("../home/.claude/settings.json"), `"command": "mine"`, "my tools/belay")

	w.Sh("mv '../my tools' ../moved")
	w.Exe = filepath.Join(w.Dir, "../moved/belay")
	scenario.Contains(t, w.Belay(2, "doctor"), "the hooks in", "the MCP server belay in")
	w.Belay(0, "doctor", "--fix")

	scenario.Contains(t, w.Belay(0, "uninstall", "--yes"), "claude and codex", "Projects keep their .belay/")
	if got := w.Read("../home/.claude/settings.json"); got != settings || w.State() != project {
		t.Errorf("settings are now:\n%s", got)
	}
	scenario.Lacks(t, w.Sh("ls -A ~ ~/.claude"), ".codex", ".claude.json", "skills")
}

func TestInitChangesNothingIfAnySettingsFileIsBroken(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Write(testkit.Files{"../home/.codex/hooks.json": "{\n\"hooks\": {},\n}"})
	scenario.Contains(t, w.Belay(2, "init", "--yes"), "hooks.json")
	scenario.Lacks(t, w.Sh("ls -A ~"), ".claude")
}

func TestInitChangesNothingIfTheServerListIsBroken(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Write(testkit.Files{"../home/.claude.json": "{\n\"oauth\": \"cut"})
	scenario.Contains(t, w.Belay(2, "init", "--yes"), ".claude.json: line 2")
	scenario.Lacks(t, w.Sh("ls -A ~"), ".claude\n", ".codex")
}

func TestDoctorMendsServerAndSkills(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Env = append(w.Env, "CLAUDE_CONFIG_DIR="+filepath.Join(w.Dir, "../my claude"))
	w.Belay(0, "init", "--yes")
	w.Sh("rm -r '../my claude/.claude.json' ~/.codex/skills/belay-plan; " +
		"echo mine >> '../my claude/skills/belay-plan/SKILL.md'")
	w.Write(testkit.Files{"../home/.codex/config.toml": strings.Replace(w.Read("../home/.codex/config.toml"), "BELAY_HOME",
		"MINE", 1)})
	scenario.Contains(t, w.Belay(2, "doctor"), "MCP server is missing", "config.toml is outdated",
		".codex/skills are missing")
	scenario.Contains(t, w.Belay(0, "doctor", "--fix"), "No problems")
	scenario.Contains(t, w.Belay(0, "uninstall", "--yes"), "belay-plan/SKILL.md holds your own text")
}

func TestDoctorNamesTheFix(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Belay(0, "init", "--yes")
	w.Belay(0, "pause")
	scenario.Contains(t, w.Belay(1, "doctor"), "paused", "belay resume")
	w.Belay(0, "config", "test", "no-such-runner --all")
	scenario.Contains(t, w.Belay(2, "doctor"), "no-such-runner", "PATH")
	w.Sh("rm -f ~/.belay/belay.db-*; echo 'this is not a database, but it is long enough to look like one' > " +
		"~/.belay/belay.db")
	scenario.Contains(t, w.Belay(2, "doctor"), "belay.db")
}

func TestConfig(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop)
	w.Belay(0, "config", "timeout", "3m")
	scenario.Contains(t, w.Belay(0, "config", "timeout"), "3m")
	w.Expect("pass")
	scenario.Contains(t, w.Belay(2, "config", "timeout", "soon"), "timeout")
	w.Belay(0, "config", "--unset", "timeout")
	if got := w.Read(".belay/config.toml"); got != scenario.ShShop[".belay/config.toml"] {
		t.Errorf("got %q", got)
	}

	w.Write(testkit.Files{".belay/config.toml": "test = \"true\"\n"})
	scenario.Contains(t, w.Belay(0, "config", "timeout", "3m"), "nobody has approved")
	w.Expect("review: policy")
}

func TestAnAgentCannotLoosenBelay(t *testing.T) {
	t.Parallel()
	for _, marker := range []string{"CLAUDECODE=1", "CODEX_THREAD_ID=1", "BELAY_CHECK=1"} {
		w := scenario.NewWorld(t, scenario.ShShop)
		w.Env = append(w.Env, marker)
		for _, args := range [][]string{
			{"init", "--yes"}, {"uninstall", "--yes"}, {"pause"}, {"config", "stop", "false"},
			{"config", "--user", "stop", "false"},
			{"approve", "--all", "--yes"}, {"approve", "--baseline", "--yes"}, {"doctor", "--fix"},
		} {
			scenario.Contains(t, w.Belay(2, args...), "only a person")
		}
		scenario.Contains(t, w.Sh("env -u "+marker[:len(marker)-2]+" "+w.Exe+" pause || true"), "only a person")
		w.Belay(0, "approve")
		w.Belay(0, "config")
	}
}

func TestDoctorFollowsAMovedBinary(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, flags := range [][]string{nil, {"--full"}} {
		w := scenario.NewWorld(t, scenario.ShShop)
		scenario.WithHosts(w)
		w.Write(testkit.Files{"../home/.claude/settings.json": `{"statusLine":{"type":"command","command":"echo 'mine'"}}`})
		w.Sh("mkdir '../old place' && cp " + w.Exe + " '../old place/belay'")
		w.Exe = filepath.Join(w.Dir, "../old place/belay")
		w.Belay(0, "init", "--yes")
		w.Belay(0, append([]string{"statusline", "install"}, flags...)...)
		const settings = "cat ~/.claude/settings.json ~/.claude.json ~/.codex/hooks.json"
		before := w.Sh(settings)

		w.Sh("mv '../old place' '../new place'")
		w.Exe = filepath.Join(w.Dir, "../new place/belay")
		scenario.Contains(t, w.Belay(2, "doctor"), ".claude/settings.json call ", ".codex/hooks.json call ",
			".claude.json calls",
			"config.toml calls", "the status line in")
		scenario.Contains(t, w.Belay(0, "doctor", "--fix"), "No problems")
		if after := w.Sh(settings); after != strings.ReplaceAll(before, "old place", "new place") {
			t.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
		scenario.Lacks(t, w.Read("../home/.codex/config.toml"), "old place")
		w.Belay(0, "uninstall", "--yes")
		scenario.Contains(t, w.Read("../home/.claude/settings.json"), `"command":"echo 'mine'"`)
	}
}

func TestHostRunsTheHooksOfAMovedBinaryOnceMended(t *testing.T) {
	t.Parallel()
	agent.Each(t, func(t *testing.T, a *agent.Agent) {
		w := scenario.InRepo(t, a.Repo, scenario.ShShop)
		dir := t.TempDir()
		w.Sh("cp " + w.Exe + " " + dir + "/belay")
		w.Exe = dir + "/belay"
		w.Belay(0, "init", "--yes", "--host", a.Host)
		w.Sh("mkdir " + dir + "/new && mv " + w.Exe + " " + dir + "/new")
		w.Exe = dir + "/new/belay"
		w.Belay(0, "doctor", "--fix")
		if r := a.Run("Tidy up", agent.Shell("echo bad > src/tax.c"), agent.Say("Done."),
			agent.Say("It is done.")); !r.Heard("tax is wrong") {
			t.Errorf("the stop hook did not run:\n%s%s", r.Stdout, r.Stderr)
		}
	})
}

func TestAnUpgradeIsAnnouncedIfItLeftSomethingBehind(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Sh("cp " + w.Exe + " ../belay")
	w.Exe = filepath.Join(w.Dir, "../belay")
	w.Belay(0, "init", "--yes")
	upgrades := 0
	upgrade := func() {
		upgrades++
		age(w, upgrades, "../belay")
		w.Sh("rm -f ~/.belay/hooks/*-told")
	}
	silent := func(why string) {
		t.Helper()
		if said := w.Begin().SystemMessage; said != "" {
			t.Errorf("%s: %s", why, said)
		}
	}
	w.Sh("echo mine >> ~/.claude/skills/belay-help/SKILL.md")
	upgrade()
	silent("with nothing to mend")

	older := func(path, from, to string) func() {
		return func() { w.Write(testkit.Files{path: strings.Replace(w.Read(path), from, to, 1)}) }
	}
	for want, leave := range map[string]func(){
		"hooks in":   older("../home/.claude/settings.json", `"SubagentStart"`, `"Notification"`),
		"MCP server": older("../home/.claude.json", `"mcpServers"`, `"others"`),
		"skills in": func() {
			const page = "---\nname: belay-plan\n---\nOlder steps."
			w.Write(testkit.Files{"../home/.claude/skills/belay-plan/SKILL.md": fmt.Sprintf("%s\n<!-- belay "+
				"%.6x -->\n", page, sha256.Sum256([]byte(page)))})
		},
	} {
		leave()
		upgrade()
		r := w.Begin()
		scenario.Contains(t, r.SystemMessage, want, "belay doctor --fix")
		scenario.Lacks(t, r.HookSpecificOutput.AdditionalContext, "doctor")
		silent("twice in a day")
		scenario.Contains(t, w.Belay(0, "doctor", "--fix"), "No problems")
		upgrade()
		silent("once mended")
	}

	older("../home/.codex/hooks.json", `"SessionStart"`, `"PreCompact"`)()
	upgrade()
	start := (&scenario.Chat{World: w, ID: "x"}).Payload("SessionStart", map[string]any{"source": "startup"})
	scenario.Contains(t, w.Run(start, "hook", "codex").Stdout, ".codex/hooks.json", "belay doctor --fix")
	scenario.Contains(t, w.Belay(0, "doctor", "--fix"), "No problems") // this includes Codex's trust in the new hooks
}

func TestDoctorLeavesOutAHostThatWasNotChosen(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	scenario.WithHosts(w)
	w.Sh("cp " + w.Exe + " ../belay")
	w.Exe = filepath.Join(w.Dir, "../belay")
	if said := w.Belay(2, "doctor"); strings.Count(said, "error: ")+strings.Count(said, "warning: ") != 1 ||
		!strings.Contains(said, "fix: run belay init\n") {
		t.Errorf("before init, want one problem:\n%s", said)
	}
	w.Belay(0, "init", "--yes", "--host", "claude")
	scenario.Lacks(t, w.Belay(0, "init", "--yes", "--host", "claude"), "new agent session")
	scenario.Contains(t, w.Belay(0, "doctor"), "No problems", "To add it: belay init --host codex")

	w.Sh("mkdir ../moved && mv ../belay ../moved")
	w.Exe = filepath.Join(w.Dir, "../moved/belay")
	if said := w.Belay(2, "doctor"); strings.Count(said, "fix: ") != 1 ||
		!strings.Contains(said, "fix: run `belay doctor --fix`") {
		t.Errorf("after a move, want one fix:\n%s", said)
	}
	scenario.Contains(t, w.Belay(0, "doctor", "--fix"), "claude: belay is installed afresh")
	scenario.Lacks(t, w.Belay(0, "doctor", "--fix"), "afresh")
	scenario.Lacks(t, w.Sh("ls -A ~"), ".codex")
}
