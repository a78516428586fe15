package memoryhook

import "testing"

const (
	claudeUse = `{"message":{"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300}}}` + "\n"
	codexUse  = `{"payload":{"info":{"total_token_usage":{"input_tokens":900},"last_token_usage":{"input_tokens":70},"model_context_window":100}}}` + "\r\n"
)

func TestLastUse(t *testing.T) {
	for lines, want := range map[string][2]int{
		"":                                     {},
		`_tokens":5}}}` + "\n" + claudeUse:     {321, 0},
		claudeUse + `{"input_tokens":`:         {321, 0},
		claudeUse + codexUse + "{}\n\n":        {70, 100},
		`{"isSidechain":true,` + claudeUse[1:]: {},
	} {
		if used, window := lastUse([]byte(lines)); [2]int{used, window} != want {
			t.Errorf("%s: got %d of %d", lines, used, window)
		}
	}
}

func FuzzLastUse(f *testing.F) {
	f.Add([]byte(claudeUse + codexUse))
	f.Fuzz(func(t *testing.T, lines []byte) {
		if used, window := lastUse(lines); used < 0 || window < 0 {
			t.Errorf("got %d of %d", used, window)
		}
	})
}
