//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// withHosts leaves on PATH only the system's tools and stand-ins for the hosts,
// which set-up looks for and never starts.
func withHosts(w *world) {
	w.Sh("mkdir ../bin && ln -s /bin/false ../bin/claude && ln -s /bin/false ../bin/codex && ln -s $(command -v git) ../bin/git")
	w.Env = append(w.Env, "PATH="+filepath.Join(w.Dir, "../bin")+":/usr/bin:/bin")
}

func TestInitAndUninstall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	withHosts(w)
	const settings = "{\n\t\"model\": \"opus\",\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]}]}\n}\n"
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

	contains(t, w.belay(0, "uninstall", "--yes"), "claude and codex")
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
	w.Sh("rm -r '../my claude/.claude.json' ~/.codex/skills/belay-plan; echo mine >> '../my claude/skills/belay-plan/SKILL.md'")
	w.Write(files{"../home/.codex/config.toml": strings.Replace(w.Read("../home/.codex/config.toml"), "BELAY_HOME", "MINE", 1)})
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
	w.Sh("rm -f ~/.belay/belay.db-*; echo 'this is not a database, but it is long enough to look like one' > ~/.belay/belay.db")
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
			{"init", "--yes"}, {"uninstall", "--yes"}, {"pause"}, {"config", "stop", "false"}, {"config", "--user", "stop", "false"},
			{"approve", "--all", "--yes"}, {"approve", "--baseline", "--yes"}, {"doctor", "--fix"},
		} {
			contains(t, w.belay(2, args...), "only a person")
		}
		contains(t, w.Sh("env -u "+marker[:len(marker)-2]+" "+w.exe+" pause || true"), "only a person")
		w.belay(0, "approve")
		w.belay(0, "config")
	}
}
