package setup

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/codex"
	"github.com/belay/belay/internal/host/hookjson"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/test/testkit"
)

// hookSite is a scratch home with one host's settings.
type hookSite struct {
	t            testing.TB
	host         host.Host
	user         string
	home         store.Home
	file, config string
}

func newHookSite(t testing.TB, name, user string) hookSite {
	t.Setenv("HOME", user)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	h, _ := hosts.Named(name)
	file, _ := h.HookFile()
	return hookSite{t, h, user, store.Home(t.TempDir()), file, filepath.Join(user, ".codex", "config.toml")}
}

func (s hookSite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s hookSite) write(path, content string) {
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(content), 0o750))
}

func (s hookSite) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (s hookSite) state() map[string]string {
	state := map[string]string{}
	s.must(filepath.Walk(s.user, func(path string, info os.FileInfo, err error) error {
		state[path] = info.Mode().String() + s.read(path)
		return err
	}))
	return state
}

func (s hookSite) install(exe string, trust bool) (backup string) {
	s.t.Helper()
	plan, err := PlanHooks(s.host, exe)
	s.must(err)
	backup, err = plan.Apply(s.home, trust)
	s.must(err)
	return backup
}

func (s hookSite) uninstall() {
	s.t.Helper()
	removed, err := RemoveHooks(s.home, s.host)
	if s.must(err); !removed {
		s.t.Fatal("nothing was removed")
	}
}

func randomSettings(r *rand.Rand) string {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	var events []string
	for _, event := range []string{"Stop", "Notification", "PreToolUse"} {
		if r.IntN(2) == 0 {
			events = append(events, `"`+event+`":`+pick("[]", `[{"hooks":[]}]`,
				`[{"matcher":"Bash","hooks":[{"type":"command","command":"tee 로그 | belay hook codex"}]}]`))
		}
	}
	hooks := `"hooks":{` + strings.Join(events, ",") + "}"
	settings := "{" + pick("", `"description":"\u00e9"`, hooks, hooks+`,"description":""`, `"description":"",`+hooks) + "}"
	if indent := pick("", "\t", "  ", "    "); indent != "" {
		data, _ := json.MarshalIndent(json.RawMessage(settings), "", indent)
		settings = string(data)
	}
	settings = strings.NewReplacer("{}", pick("{}", "{ }", "{\n}"), "[]", pick("[]", "[\n ]")).Replace(settings)
	settings = pick(settings, settings, settings, settings, "") + pick("", "\n", "\n\n")
	return pick("", "", "\ufeff") + strings.ReplaceAll(settings, "\n", pick("\n", "\r\n"))
}

func TestInstallThenRemoveRestoresEveryByte(t *testing.T) {
	testkit.Slow(t)
	configs := []string{"", "model = 'x'", "# mine\r\nmodel = 'x'\r\n", "\ufeff[a]\nb = \"\"\"\n[c]\"\"\"\n\n",
		"[hooks.state]\n'k' = { trusted_hash = 'h' }\n"}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		s := newHookSite(t, hosts.All()[seed%2].Name(), t.TempDir())
		settings := randomSettings(r)
		if _, err := s.host.HookEditor().Check([]byte("\ufeff")); err != nil {
			settings = strings.TrimPrefix(settings, "\ufeff")
		}
		if r.IntN(6) > 0 {
			s.write(s.file, settings)
		}
		if r.IntN(3) > 0 {
			s.write(s.config, configs[r.IntN(len(configs))])
		}
		before := s.state()
		s.install("/old place/it's/b", true)
		s.install("/new/belay", true)
		text := s.read(s.file)
		if n := strings.Count(text, `"/new/belay hook`); n != len(s.host.Hooks()) || strings.Contains(text, "old place") {
			t.Fatalf("seed %d: %d handlers in\n%s", seed, n, text)
		}
		if strings.Contains(settings, "\"\r\n") && before[s.file] != "" &&
			strings.Count(text, "\n") != strings.Count(text, "\r\n") {
			t.Fatalf("seed %d: mixed line ends in %q", seed, text)
		}
		installed := s.state()
		if plan, err := PlanHooks(s.host, "/new/belay"); err != nil || plan.Change || plan.NeedsTrust ||
			s.install("/new/belay", true) != "" || !maps.Equal(s.state(), installed) {
			t.Fatalf("seed %d: not repeatable: %+v, %v", seed, plan, err)
		}
		if s.uninstall(); !maps.Equal(s.state(), before) {
			t.Fatalf("seed %d:\n%q\nbecame\n%q", seed, before, s.state())
		}
	}
}

func FuzzHookFile(f *testing.F) {
	for seed := range uint64(10) {
		f.Add(randomSettings(rand.New(rand.NewPCG(seed, 2))))
	}
	f.Fuzz(func(t *testing.T, text string) {
		old := hookFile{host: hosts.All()[0], data: []byte(text), commands: []string{"belay hook claude"}}
		editor := old.host.HookEditor()
		if _, err := editor.Check(old.data); err != nil || strings.Contains(text, "hook claude") {
			return
		}
		var receipt hookReceipt
		next := old.install(&receipt)
		if _, err := editor.Check(next.data); err != nil || !next.remove(&receipt).equal(old) {
			t.Fatalf("%v\n%s", err, next.data)
		}
	})
}

func TestLayoutLinksAndLaterAdditions(t *testing.T) {
	s := newHookSite(t, "claude", t.TempDir())
	const original = "{\n\t\"model\": \"opus\"\n}\n"
	target := filepath.Join(s.user, "dotfiles", "claude.json")
	s.write(target, original)
	t.Setenv("CLAUDE_CONFIG_DIR", s.user)
	s.must(os.Symlink(target, filepath.Join(s.user, "settings.json")))
	if backup := s.install("/bin/belay", false); s.read(filepath.Join(backup, "settings.json")) != original {
		t.Errorf("no backup in %q", backup)
	}
	text := s.read(target)
	if !strings.HasPrefix(text,
		"{\n\t\"model\": \"opus\",\n\t\"hooks\": {\n\t\t\"SessionStart\": [\n\t\t\t{\n\t\t\t\t\"hooks\": [\n") {
		t.Fatalf("layout:\n%s", text)
	}
	const later = `{"hooks": [{"type": "command", "command": "mine"}]}`
	s.write(target, strings.Replace(text, `"Stop": [`, `"Stop": [`+later+",", 1))
	s.uninstall()
	if got, want := s.read(target), "{\n\t\"model\": \"opus\",\n\t\"hooks\": {\n\t\t\"Stop\": ["+later+
		"\n\t\t]\n\t}\n}\n"; got != want {
		t.Errorf("left:\n%s", got)
	}
}

func TestStrayHandlersAreCleared(t *testing.T) {
	s := newHookSite(t, "claude", t.TempDir())
	const ours = `{"type":"command","command":"belay hook claude"}`
	s.write(s.file, fmt.Sprintf(`{"hooks":{"Setup":[{"hooks":[%s]}],"Stop":[{"hooks":[%[1]s,%[1]s]}],`+
		`"PreToolUse":[{"matcher":"Bash","hooks":[%[1]s]}]}}`, ours))
	s.install("/bin/belay", false)
	if text := s.read(s.file); strings.Count(text, "belay") != len(s.host.Hooks()) ||
		strings.ContainsAny(text, "\n") || strings.Contains(text, "matcher") {
		t.Error(text)
	}
}

func TestRefusesWhatTheHostWouldDrop(t *testing.T) {
	for _, c := range []struct{ host, text, want string }{
		{"claude", "{\n// note\n}", ":2: "},
		{"claude", "{\n\"a\": 1,\n}", ":3: "},
		{"claude", "[]", "JSON object"},
		{"claude", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"claude", `{"hooks":[]}`, "must be an object"},
		{"claude", `{"hooks":{},"hooks":{}}`, "twice"},
		{"claude", `{"permissions":"all"}`, "must be an object"},
		{"claude", "{\"hooks\":{\"Stop\":[{\"hooks\":[{\"type\":\"command\",\n\"timeout\":\"5\"}]}]}}",
			`:2: "timeout" must be a number`},
		{"codex", `{"Stop":[]}`, "not a key"},
		{"codex", "\ufeff{}", "byte order mark"},
	} {
		s := newHookSite(t, c.host, t.TempDir())
		s.write(s.file, c.text)
		_, err := PlanHooks(s.host, "/bin/belay")
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), s.file) {
			t.Errorf("%q: %v", c.text, err)
		}
		if _, err := RemoveHooks(s.home, s.host); err == nil || s.read(s.file) != c.text {
			t.Errorf("%q was not left alone", c.text)
		}
	}
	for config, want := range map[string]string{"a = 1\nb =\n": "line 2", "hooks.state = {}\n": "inline"} {
		s := newHookSite(t, "codex", t.TempDir())
		s.write(s.config, config)
		if _, err := PlanHooks(s.host, "/bin/belay"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", config, err)
		}
	}
}

func TestHookProblems(t *testing.T) {
	s := newHookSite(t, "codex", t.TempDir())
	exe, project := filepath.Join(s.user, "my bin", "belay"), t.TempDir()
	expect := func(want string) {
		t.Helper()
		got := HookProblems(s.host, exe, project)
		if want == "" && len(got) > 0 ||
			want != "" && (len(got) != 1 || !strings.Contains(got[0].What, want) || got[0].Fix == "") {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
	s.write(exe, "#!/bin/sh\n")
	expect("missing")
	s.install("/gone/belay", true)
	expect("no longer there")
	s.install(exe, false)
	expect("does not trust")
	s.install(exe, true)
	expect("")
	s.write(filepath.Join(project, ".codex", "config.toml"), "[features]\nhooks = false\n")
	expect("features.hooks")

	s = newHookSite(t, "claude", s.user)
	s.install(exe, true)
	s.write(s.file, strings.Replace(s.read(s.file), "86400", "120", 1))
	expect("outdated")
	s.install(exe, true)
	s.write(filepath.Join(project, ".claude", "settings.local.json"), `{"disableAllHooks": true}`)
	expect("disableAllHooks")
}

// shortHooks is a host with the hooks of the first release.
type shortHooks struct{ codex.Host }

func (h shortHooks) Hooks() []host.Hook {
	hooks := h.Host.Hooks()
	for i := range hooks {
		hooks[i].Timeout, hooks[i].Status = min(hooks[i].Timeout, 120), ""
	}
	return hooks
}

func (h shortHooks) HookEditor() host.HookEditor {
	return hookjson.Format{Hooks: h.Hooks(), CheckKey: func(string, []byte) error { return nil }}
}

func TestOutdatedHooksStayTrustedAndAreUpgraded(t *testing.T) {
	s := newHookSite(t, "codex", t.TempDir())
	exe, current := filepath.Join(s.user, "belay"), s.host
	s.write(exe, "#!/bin/sh\n")
	s.host = shortHooks{}
	s.install(exe, true)
	s.host = current
	if got := HookProblems(current, exe, ""); len(got) != 1 || !strings.Contains(got[0].What, "outdated") {
		t.Errorf("before the upgrade: %+v", got)
	}
	s.install(exe, true)
	if got := HookProblems(current, exe, ""); len(got) > 0 {
		t.Errorf("after the upgrade: %+v", got)
	}
}
