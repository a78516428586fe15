package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/test/testkit"
	"github.com/belay/belay/test/testkit/agent"
)

// enter gives this process the repository's environment and no other.
func enter(t *testing.T, repo *testkit.Repo) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	for _, pair := range repo.Env {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

// session runs the real client and returns an event of that session.
func session(t *testing.T, a *agent.Agent) host.Event {
	a.Run("Hello")
	files, _ := filepath.Glob(filepath.Join(a.Repo.Home, ".codex/sessions/*/*/*/*.jsonl"))
	if len(files) != 1 {
		t.Fatalf("transcripts: %q", files)
	}
	enter(t, a.Repo)
	return host.Event{Cwd: a.Dir, Transcript: files[0]}
}

func inSandbox(t *testing.T, repo *testkit.Repo, e host.Event) func(dir, command string) (string, error) {
	sandbox, err := Host{}.Sandbox(e)
	if err != nil || sandbox == nil {
		t.Fatalf("no sandbox: %v", err)
	}
	return func(dir, command string) (string, error) {
		argv := sandbox([]string{"sh", "-c", command}, dir, []string{dir})
		cmd := repo.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
}

func TestRunnersWorkInTheSessionsSandbox(t *testing.T) {
	testkit.Need(t, "pytest", "node")
	repo := testkit.NewRepo(t)
	repo.Commit(testkit.Files{
		"go.mod":    "module m\n\ngo 1.26\n",
		"m_test.go": "package m\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.TempDir() }\n",
		"test_m.py": "def test_a(tmp_path): pass\n",
		"m.test.js": "require('node:test')('a', () => {})\n",
	})
	e := session(t, agent.New(t, "codex", repo))
	repo.Write(testkit.Files{"../home/.codex/config.toml": "[shell_environment_policy]\ninherit = 'core'\n"})
	copied := filepath.Join(repo.Home, ".belay", "a copy #1")
	repo.Env = append(repo.Env, "COPY="+copied)
	repo.Sh(`mkdir -p "$COPY" && cp *.* "$COPY"`)
	run := inSandbox(t, repo, e)
	for _, dir := range []string{repo.Dir, copied} {
		// Go writes an index to its cache only for a folder in which no file is new.
		if out, err := run(dir,
			`echo "$COPY" > here && touch -t 202001010000 * && go test -vet=off && pytest && node --test`); err != nil {
			t.Errorf("in %s: %v\n%s", dir, err, out)
		}
		if got, _ := os.ReadFile(filepath.Join(dir, "here")); string(got) != copied+"\n" {
			t.Errorf("in %s the command wrote %q", dir, got)
		}
	}
	for _, path := range []string{"~/file", "~/.belay/file", ".git/file"} {
		if _, err := run(repo.Dir, "touch "+path); err == nil {
			t.Errorf("%s is writable", path)
		}
	}

	t.Run("fresh home", func(t *testing.T) {
		repo.Env = slices.DeleteFunc(repo.Env, func(pair string) bool { return strings.HasPrefix(pair, "GOCACHE=") })
		enter(t, repo)
		if out, err := inSandbox(t, repo, e)(copied, "go test -vet=off"); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}

func TestFullAccessHasNoSandbox(t *testing.T) {
	a := agent.New(t, "codex", testkit.NewRepo(t))
	a.FullAccess = true
	if sandbox, err := (Host{}).Sandbox(session(t, a)); sandbox != nil || err != nil {
		t.Errorf("got a sandbox or %v", err)
	}
}

func TestWorkspaceWithoutTranscript(t *testing.T) {
	testkit.Need(t, "codex")
	repo := testkit.NewRepo(t)
	enter(t, repo)
	run := inSandbox(t, repo, host.Event{Cwd: repo.Dir})
	if out, err := run(repo.Home, "touch ../project/file && ! touch ../project/.git/file"); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestSandboxThatCannotWorkIsAnError(t *testing.T) {
	testkit.Need(t, "codex")
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Files{"log": `{"type":"turn_context","payload":{"permission_profile":{"type":"unheard-of"}}}`})
	enter(t, repo)
	if _, err := (Host{}).Sandbox(host.Event{Transcript: filepath.Join(repo.Dir, "log")}); err == nil ||
		!strings.Contains(err.Error(), "invalid") {
		t.Errorf("a refused policy: %v", err)
	}
	t.Setenv("PATH", repo.Dir)
	if _, err := (Host{}).Sandbox(host.Event{}); err == nil {
		t.Error("no error without codex")
	}
}

func TestLastProfile(t *testing.T) {
	record := func(kind string) string {
		return `{"type":"turn_context","payload":{"permission_profile":{"type":"` + kind + `"}}}` + "\n"
	}
	path := filepath.Join(t.TempDir(), "log")
	for _, padding := range []int{0, 1<<20 - 100, 6 << 20} {
		after := `{"type":"message","text":"turn_context","more":"` + strings.Repeat("x", padding) + "\"}\n" +
			`{"type":"turn_context"`
		if err := os.WriteFile(path, []byte(record("old")+record("new")+after), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := lastProfile(path); got["type"] != "new" {
			t.Errorf("%d bytes from the end: %v, %v", padding, got, err)
		}
	}
}
