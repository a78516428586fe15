package hosts

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/host"
)

const (
	claudeUse = `{"message":{"usage":{"input_tokens":1,"cache_read_input_tokens":20,` +
		`"cache_creation_input_tokens":300}}}` + "\n"
	codexUse = `{"payload":{"info":{"total_token_usage":{"input_tokens":900},"last_token_usage":{"input_tokens":70},` +
		`"model_context_window":100}}}` + "\r\n"
)

func contextUse(t *testing.T, h host.Host, lines string) (used, window int) {
	t.Helper()
	transcript := filepath.Join(t.TempDir(), "session.jsonl")
	if err := os.WriteFile(transcript, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	return host.ContextUse(h, transcript)
}

func TestContextUse(t *testing.T) {
	for _, c := range []struct {
		host, lines  string
		used, window int
	}{
		{"claude", "", 0, 0},
		{"claude", `_tokens":5}}}` + "\n" + claudeUse, 321, 0},
		{"claude", claudeUse + `{"input_tokens":`, 321, 0},
		{"claude", `{"isSidechain":true,` + claudeUse[1:], 0, 0},
		{"codex", claudeUse + codexUse + "{}\n\n", 70, 100},
		{"nobody", claudeUse + codexUse, 0, 0},
	} {
		h, _ := Named(c.host)
		if used, window := contextUse(t, h, c.lines); used != c.used || window != c.window {
			t.Errorf("%s, %s: got %d of %d", c.host, c.lines, used, window)
		}
	}
}

func FuzzContextUse(f *testing.F) {
	f.Add(claudeUse + codexUse)
	f.Fuzz(func(t *testing.T, lines string) {
		for _, h := range All() {
			if used, window := contextUse(t, h, lines); used < 0 || window < 0 {
				t.Errorf("got %d of %d", used, window)
			}
		}
	})
}
