package turn

import (
	"time"

	"github.com/belay/belay/internal/platform/jsonl"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/session"
)

const (
	callsFile = "ledger.jsonl"
	// callsTail is how many bytes of the file count, which is some thousand calls.
	callsTail = 256 << 10
)

// A Call is one tool call. Its end is a second line, with End alone.
type Call struct {
	ID      string   `json:"id"`
	Start   int64    `json:"start,omitempty"`
	End     int64    `json:"end,omitempty"`
	Creates []string `json:"creates,omitempty"`
	Writes  []string `json:"writes,omitempty"`
	// Stamps holds guard.Decision's, joined by colons.
	Stamps string `json:"stamps,omitempty"`
	// Unstashed is guard.Decision's.
	Unstashed []string `json:"unstashed,omitempty"`
	// Refused is set for an edit that failed, as when the user changed the file meanwhile.
	Refused bool `json:"refused,omitempty"`
	// Git is set for a command that may have git write old files anew.
	Git bool `json:"git,omitempty"`
}

// Spans reports whether a file that changed at a time may have changed during the call.
func (call Call) Spans(at time.Time) bool {
	return call.Start-int64(store.FileLag) <= at.UnixNano() && at.UnixNano() <= call.End
}

// Calls is the journal of one session's tool calls, in any folder.
type Calls struct{ path string }

// CallsOf is the journal of the session with a key.
func CallsOf(home store.Home, key string) Calls {
	return Calls{session.Folder{Home: home, Key: key}.Path(callsFile)}
}

// Start records that a call is about to run. It sets the time itself.
func (j Calls) Start(call Call) error {
	call.Start = time.Now().UnixNano()
	return jsonl.Append(j.path, call)
}

// End records that the call with an id has returned.
func (j Calls) End(id string, refused bool) error {
	return jsonl.Append(j.path, Call{ID: id, End: time.Now().UnixNano(), Refused: refused})
}

// Began is when the first call was recorded.
func (j Calls) Began() time.Time { return store.BornAt(j.path) }

// Ended returns the recent calls that ran to their end. One that did not may
// have been refused, and its files be someone else's.
func (j Calls) Ended() (calls []Call, err error) {
	lines, err := jsonl.Tail[Call](j.path, callsTail)
	started := map[string]Call{}
	for _, line := range lines {
		if call, ok := started[line.ID]; ok && line.End != 0 {
			call.End, call.Refused = line.End, line.Refused
			calls = append(calls, call)
		} else if line.Start != 0 {
			started[line.ID] = line
		}
	}
	return calls, err
}

// Writing returns the recent calls that set out to write or create a named file, ended or not.
func (j Calls) Writing() ([]Call, error) {
	return jsonl.Tail[Call](j.path, callsTail, "writes", "creates")
}
