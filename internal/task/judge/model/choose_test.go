package model

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/belay/belay/internal/project/config"
)

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		programs, keys, transport, endpoint string
		choice                              Choice
		want                                string // the start of the name and note, or of the error
	}{
		{want: "no model to ask"},
		{programs: "claude codex", want: "claude;"},
		{programs: "claude codex", choice: Choice{Host: "codex"}, want: "codex;"},
		{programs: "codex", choice: Choice{Host: "claude"}, want: "codex;"},
		{programs: "claude", keys: "openai", want: "openai;"},
		{keys: "anthropic openai", want: "anthropic;"},
		{programs: "codex", keys: "anthropic", transport: "codex", want: "codex;"},
		{programs: "claude", transport: "codex", want: "codex is not on PATH"},
		{programs: "claude", transport: "anthropic", want: "there is no key for anthropic"},
		{endpoint: "http://models.example", want: "openai;"},
		{keys: "openai", endpoint: "http://models.example", want: "the key would go to models.example unencrypted"},
		{keys: "openai", endpoint: "http://[::1]:1", want: "openai;"},
		{programs: "claude codex", choice: Choice{Other: true}, want: "codex;"},
		{programs: "claude codex", keys: "anthropic", choice: Choice{Host: "codex", Other: true}, want: "claude;"},
		{programs: "claude", choice: Choice{Host: "claude", Other: true},
			want: "claude;no cross-check: codex is not installed"},
		{choice: Choice{Host: "vim"}, want: `"vim" is no host`},
	} {
		bin := t.TempDir()
		t.Setenv("PATH", bin)
		for name := range strings.FieldsSeq(c.programs) {
			if runtime.GOOS == "windows" {
				name += ".exe"
			}
			if err := os.WriteFile(filepath.Join(bin, name), nil, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		cfg := config.Config{Judge: config.Judge{Transport: c.transport, Endpoint: c.endpoint}}
		transport, got, err := Choose(homeWith(t, strings.Fields(c.keys)...), cfg, c.choice)
		if err != nil {
			got = err.Error()
		} else {
			got = transport.Name() + ";" + got
		}
		if !strings.HasPrefix(got, c.want) || strings.HasSuffix(c.want, ";") && got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestEndpointsAsPeopleWriteThem(t *testing.T) {
	for d, want := range map[dialect]string{anthropic{}: "/v1/messages", openai{}: "/v1/chat/completions"} {
		for _, path := range []string{"", "/", "/v1", "/v1/", want} {
			if got := d.address(url.URL{Host: "models.example", Path: path}); got.Path != want {
				t.Errorf("%T %q: got %s", d, path, got.Path)
			}
		}
	}
}
