package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/host"
)

func TestOnlyAFailureInTheSandboxIsARefusal(t *testing.T) {
	line := func(second int, kind, payload string) string {
		return fmt.Sprintf(`{"timestamp":"2027-01-01T00:00:%02d.000Z","type":%q,"payload":{%s}}`+"\n", second, kind, payload)
	}
	request := func(second int, id, input string) string {
		return line(second, "response_item", fmt.Sprintf(`"type":"custom_tool_call","call_id":%q,"input":%q`, id, input))
	}
	result := func(second int, id, output string) string {
		return line(second, "response_item",
			fmt.Sprintf(`"type":"custom_tool_call_output","call_id":%q,"output":[{"text":%q}]`, id, output))
	}
	const said = "Could not resolve host"
	turn := line(1, "turn_context", `"permission_profile":{"type":"managed"}`)
	asked, refused := turn+request(4, "a", "git push -f"), result(7, "a", said)
	item := func(status, output string) string {
		return line(6, "event_msg",
			fmt.Sprintf(`"type":"item_completed","item":{"id":"try","status":%q,"aggregated_output":%q}`, status, output))
	}
	other := func(second int, output string) string {
		return request(second, "b", "ls") + result(second, "b", output)
	}
	for name, c := range map[string]struct {
		transcript string
		want       bool
	}{
		"refused":             {asked + item("failed", said) + refused, true},
		"refused at once":     {asked + refused, true},
		"before other calls":  {asked + refused + other(8, "ok") + request(9, "c", "require_escalated") + `{"half`, true},
		"beside another call": {turn + request(4, "try", "") + other(6, "ok") + result(7, "try", said), true},
		"succeeded":           {asked + item("completed", said) + refused, false},
		"succeeded, no item":  {asked + result(7, "a", `{"exit_code":0,"output":"`+said+`"}`), false},
		"still running":       {asked + result(7, "a", "Process running with session ID 1\n"+said), false},
		"failed on its own":   {asked + item("failed", "rejected") + refused, false},
		"others were refused": {turn + other(2, said) + request(4, "a", "") + result(7, "a", "ok") + other(8, said), false},
		"already escalated":   {turn + request(4, "a", "require_escalated") + refused, false},
		"without a sandbox":   {strings.Replace(asked, "managed", "disabled", 1) + refused, false},
		"in an earlier turn":  {asked + refused + strings.Replace(turn, ":01.", ":08.", 1) + other(9, said), false},
		"an empty transcript": {"", false},
	} {
		path := filepath.Join(t.TempDir(), "rollout.jsonl")
		if err := os.WriteFile(path, []byte(c.transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		try := host.Try{Transcript: path, Call: "try", At: time.Date(2027, 1, 1, 0, 0, 5, 0, time.UTC)}
		if got := (Host{}).Refused(host.Event{Transcript: path}, try); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
		if try.Transcript = "another session's"; (Host{}).Refused(host.Event{Transcript: path}, try) {
			t.Errorf("%s: counts for another session", name)
		}
	}
}
