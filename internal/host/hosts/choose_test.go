//go:build unix

package hosts

import (
	"os"
	"path/filepath"
	"testing"
)

func TestChoosePrefersTheHostThatWasSetUp(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"PATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, dir)
	}
	codex, _ := Named("codex")
	hooks, _ := codex.HookFile()
	for _, step := range []struct{ file, content, want string }{
		{filepath.Join(dir, "codex"), "", "codex"},
		{filepath.Join(dir, "claude"), "", "claude"},
		{hooks, `{"command": "/bin/belay hook codex"}`, "codex"},
	} {
		if err := os.WriteFile(step.file, []byte(step.content), 0o700); err != nil {
			t.Fatal(err)
		}
		if h, err := Choose(""); err != nil || h.Name() != step.want {
			t.Errorf("with %s: got %v, %v", step.file, h, err)
		}
	}
	if _, err := Choose("gemini"); err == nil {
		t.Error("an unknown host was chosen")
	}
}
