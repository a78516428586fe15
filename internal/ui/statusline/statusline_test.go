package statusline

import (
	"strings"
	"testing"
	"unicode"
)

func FuzzInputStaysText(f *testing.F) {
	f.Add(`{"model":{"display_name":"a\u001b[2J\u009b1m\nb\u202e"},"cost":"free"}`, "\x1b]0;title\a\r\n한글")
	f.Add("\ufeff{}", "")
	f.Add("[1", "\x9b")
	f.Setenv("NO_COLOR", "1")
	f.Setenv("BELAY_HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, payload, title string) {
		for _, line := range append(draw(t.Context(), true, []byte(payload)), standing{Task: title}.line()) {
			if strings.ContainsFunc(line, func(r rune) bool {
				return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
			}) {
				t.Errorf("%q", line)
			}
		}
	})
}

func TestWords(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	for want, s := range map[string]standing{
		"belay · may be stale (was pass)": {Verdict: "pass", Unwatched: true},
		"belay · Fee · 2/3 proved · fail · drive round 4/24 · 1 queued · 1 to approve": {
			Task: "Fee", Proved: 2, Cases: 3, Verdict: "fail", Driving: true, Round: 4, Rounds: 24, Queued: 1, Waiting: 1},
	} {
		if got := s.line(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
