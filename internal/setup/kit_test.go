package setup

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/skills"
)

const kitExe = "/opt/it's 내 도구/belay"

func (s hookSite) installAll(exe string) Installed {
	s.t.Helper()
	plan, err := PlanHooks(s.host, exe)
	s.must(err)
	done, err := plan.install(s.home, true)
	s.must(err)
	return done
}

func (s hookSite) uninstallAll() (kept string) {
	s.t.Helper()
	_, notes, err := removeAll(s.home, s.host)
	s.must(err)
	return strings.Join(notes, "\n")
}

// contents maps each file and folder under dir to its text.
func (s hookSite) contents(dir string) map[string]string {
	all := map[string]string{}
	s.must(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		all[path] = s.read(path)
		return err
	}))
	return all
}

func (s hookSite) serverFile() string {
	path, err := s.host.ServerFile()
	s.must(err)
	return path
}

func TestKitRoundTrip(t *testing.T) {
	servers := map[string][]string{
		"claude": {"", "\n", "{}", "{ }\n", `{"mcpServers":{}}`, "\ufeff{\r\n\t\"oauth\": \"SECRET\"\r\n}\r\n",
			"{\n  \"mcpServers\": {\n    \"x\": {\"command\": \"x\"}\n  },\n  \"oauth\": \"SECRET \\ud83d\",\n" +
				"  \"projects\": {\"/p\": {\"mcpServers\": {\"belay\": {}}}}\n}"},
		"codex": {"", `model = "m"`, "\ufeff# 설정\r\nmodel = \"m\"\r\n", "[mcp_servers]\n",
			"[mcp_servers.x] # mine\ncommand = \"x\"\n\n\n# end\n",
			"note = '''\n[mcp_servers.belay]\n'''\n"},
	}
	settings := []string{"", "{}", `{"permissions":{}}`, `{"permissions":{"allow":[ ]}}`,
		`{"permissions":{"allow":["mcp__belay"]}}`,
		"{\n\t\"permissions\": {\n\t\t\"deny\": [\"Read\"]\n\t}\n}\n", `{"permissions":{"allow":["Read"]},"model":"m"}`}
	random := rand.New(rand.NewPCG(1, 2))
	for name, texts := range servers {
		for round := range 2 * len(texts) {
			s := newHookSite(t, name, t.TempDir())
			if round > 0 {
				s.write(s.serverFile(), texts[round%len(texts)])
				if name == "claude" {
					s.write(s.file, settings[random.IntN(len(settings))])
				}
			}
			s.roundTrip()
		}
	}
}

// roundTrip installs three times and removes once, which must leave the user's files as they were.
func (s hookSite) roundTrip() {
	t, name := s.t, s.host.Name()
	before := s.contents(s.user)
	s.installAll("/old/belay")
	s.installAll(kitExe)
	if done := s.installAll(kitExe); done.Changed || done.KitChanged {
		t.Errorf("%s: a rerun changed something, starting from %q", name, before)
	}
	plan, err := planServer(s.host, kitExe, &hookReceipt{})
	if err != nil || plan.found == nil || plan.found.Command != kitExe {
		t.Fatalf("%v in %s", err, plan.old)
	}
	if name == "claude" && strings.Count(s.read(s.file), `"mcp__belay"`) != 1 {
		t.Errorf("settings: %s", s.read(s.file))
	}
	s.uninstallAll()
	if after := s.contents(s.user); !maps.Equal(before, after) {
		t.Errorf("before %q\nafter %q", before, after)
	}
	for path, text := range s.contents(string(s.home)) {
		if strings.Contains(text, "SECRET") {
			t.Errorf("%s holds a credential", path)
		}
	}
}

func TestKitKeepsAForeignServer(t *testing.T) {
	for name, text := range map[string]string{
		"claude": `{"mcpServers":{"belay":{"type":"http","url":"http://example.test"}}}`,
		"codex":  "[mcp_servers.belay]\ncommand = \"npx\"\nargs = [\"mcp\"]\n",
	} {
		s := newHookSite(t, name, t.TempDir())
		s.write(s.serverFile(), text)
		if done := s.installAll(kitExe); len(done.Kept) != 1 || strings.Contains(s.read(s.file), "mcp__belay") {
			t.Errorf("%s: kept %q, settings %s", name, done.Kept, s.read(s.file))
		}
		if problems := kitProblems(s.host, kitExe); len(problems) != 1 || !strings.Contains(problems[0].Fix, "rename") {
			t.Errorf("%s: %v", name, problems)
		}
		if s.uninstallAll() == "" || s.read(s.serverFile()) != text {
			t.Errorf("%s: %s", name, s.read(s.serverFile()))
		}
	}
}

func TestKitKeepsWhatTheUserAddedToItsServer(t *testing.T) {
	for name, text := range map[string]string{
		"claude": `{"mcpServers":{"belay":{"command":"/old/belay","args":["mcp"],"env":{"MINE":"77","OTHER":"1"}}}}`,
		"codex": "[mcp_servers.belay]\ncommand = \"/old/belay\"\nargs = [\n  \"mcp\",\n]\ntool_timeout_sec = 77.0\n" +
			"env_vars = [\"OTHER\"]\n\n" +
			"[mcp_servers.belay.env]\nMINE = \"1\"\n",
	} {
		s := newHookSite(t, name, t.TempDir())
		s.write(s.serverFile(), text)
		s.installAll(kitExe)
		got := s.read(s.serverFile())
		for _, want := range []string{"MINE", "OTHER", "77", kitExe} {
			if !strings.Contains(got, want) || strings.Contains(got, "/old/") {
				t.Errorf("want %s in %s", want, got)
			}
		}
		if s.uninstallAll(); strings.Contains(s.read(s.serverFile()), "belay") {
			t.Errorf("left %s", s.read(s.serverFile()))
		}
	}
}

func TestKitRefusesWhatItCannotEdit(t *testing.T) {
	for _, c := range [][2]string{
		{"claude", `{"a":1,}`}, {"claude", `[]`}, {"claude", `{"mcpServers":[]}`},
		{"claude", `{"mcpServers":{},"mcpServers":{}}`},
		{"codex", "mcp_servers = {x = {command = \"x\"}}\n"}, {"codex", "mcp_servers = 3\n"}, {"codex", "a =\n"},
	} {
		s := newHookSite(t, c[0], t.TempDir())
		s.write(s.serverFile(), c[1])
		if _, _, err := loadKit(s.home, s.host, kitExe); err == nil || !strings.Contains(err.Error(), s.serverFile()) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}

func TestSkillsFollowTheBinaryUnlessEdited(t *testing.T) {
	s := newHookSite(t, "claude", t.TempDir())
	dir, _ := s.host.SkillDir()
	at := func(name string) string { return filepath.Join(dir, name, skills.File) }
	shipped := skills.All()
	outdated, edited, foreign := at(shipped[0].Name), at(shipped[1].Name), at(shipped[2].Name)
	old := "old\ntext\n" + stamp("old\ntext\n") + "\n"
	s.write(outdated, "\ufeff"+strings.ReplaceAll(old, "\n", "\r\n"))
	s.write(at("belay-retired"), old)
	theirs := map[string]string{
		edited:                     old + "mine\n",
		foreign:                    "mine\n",
		at("belay-retired-edited"): "mine " + old,
		at("belay-mine"):           "mine\n",
	}
	for path, text := range theirs {
		s.write(path, text)
	}
	if done := s.installAll(kitExe); len(done.Kept) != 3 || !strings.HasPrefix(s.read(outdated), shipped[0].Text) {
		t.Errorf("kept %q, and wrote %s", done.Kept, s.read(outdated))
	}
	if _, err := os.Stat(filepath.Dir(at("belay-retired"))); err == nil {
		t.Error("a retired skill stayed")
	}
	if kept := s.uninstallAll(); !strings.Contains(kept, edited) || s.read(outdated) != "" {
		t.Errorf("kept %s", kept)
	}
	for path, text := range theirs {
		if s.read(path) != text {
			t.Errorf("%s changed", path)
		}
	}
}

func TestCardsFollowTheBinaryUnlessEdited(t *testing.T) {
	for name, ext := range map[string]string{"claude": ".md", "codex": ".toml"} {
		s := newHookSite(t, name, t.TempDir())
		dir, _ := s.host.(host.Delegator).CardDir()
		at := func(name string) string { return filepath.Join(dir, name+ext) }
		old := "old\n# " + stamp("old\n# ") + "\n"
		s.write(at("belay-planner"), old)
		s.write(at("belay-retired"), old)
		s.write(at("mine"), old)
		s.installAll(kitExe)
		if !strings.Contains(s.read(at("belay-planner")), "You draft plans") || s.read(at("belay-retired")) != "" {
			t.Errorf("%s: %q", name, s.contents(dir))
		}
		edited := "mine\n" + s.read(at("belay-reviewer"))
		s.write(at("belay-reviewer"), edited)
		kept := s.uninstallAll()
		if want := map[string]string{dir: "", at("mine"): old, at("belay-reviewer"): edited}; !maps.Equal(s.contents(dir),
			want) || !strings.Contains(kept, at("belay-reviewer")) {
			t.Errorf("%s: kept %s, left %q", name, kept, s.contents(dir))
		}
	}
}

func FuzzServerFiles(f *testing.F) {
	for _, seed := range []string{"", `{"mcpServers":{"belay":3}}`,
		`{"mcpServers":{"belay":{"command":"belay","args":["mcp"]}}}`, "[mcp_servers.belay]\n", "mcp_servers.x.y = 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"claude", "codex"} {
			s := newHookSite(t, name, t.TempDir())
			s.write(s.serverFile(), text)
			plan, err := planServer(s.host, kitExe, &hookReceipt{})
			if err != nil {
				continue
			}
			s.write(s.serverFile(), string(plan.next))
			if again, err := planServer(s.host, kitExe, &hookReceipt{}); err != nil || again.found == nil ||
				changed(again.fileEdit) != nil {
				t.Errorf("%q became %q: %v", text, plan.next, err)
			}
		}
	})
}
