package mcp

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/project/approval"
)

func TestRowsFitAndLoseNothing(t *testing.T) {
	item := approval.Item{Title: "Fee",
		Detail: strings.Repeat("a few words ", 30) + "\r\n\n\t" + strings.Repeat("수수료", 50) + strings.Repeat("x", 200)}
	lines := rows(item)
	for _, line := range lines {
		if width := (len(line) + utf8.RuneCountInString(line)) / 2; width > 61 || !utf8.ValidString(line) {
			t.Errorf("%q does not fit", line)
		}
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	if got, want := squeeze(strings.Join(lines, "")), squeeze(item.Title+item.Detail); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCodexIsAskedOnlyWhatFitsAPage(t *testing.T) {
	codex, _ := hosts.Named("codex")
	_, fields, shown := form(codex.Traits().Form,
		[]approval.Item{{ID: "long", Detail: strings.Repeat("line\n", 14)}, {ID: "short", Detail: "line"}})
	if len(shown) != 1 || len(fields) != 1 || fields["short"].(object)["default"] != false {
		t.Errorf("shown %v in %v", shown, fields)
	}
}
