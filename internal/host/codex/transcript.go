package codex

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
)

// A record is what belay reads of a line of a session's transcript.
type record struct {
	Type      string
	Timestamp time.Time
	Payload   struct {
		Call    string `json:"call_id"`
		Output  json.RawMessage
		Type    string
		Profile profile `json:"permission_profile"` // of a turn_context, which begins each turn
		Item    struct {
			ID, Status string
			Output     string `json:"aggregated_output"`
		}
	}
}

// readRecord parses a line only if it holds one of the words, since few lines are of interest.
func readRecord(line []byte, words ...string) (r record) {
	wanted := slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(line, []byte(word)) })
	if wanted && json.Unmarshal(line, &r) != nil {
		return record{}
	}
	return r
}

// ContextIn implements host.Meter.
func (Host) ContextIn(line []byte) (used, window int) {
	var row struct {
		Payload struct {
			Info struct {
				Last struct {
					Input int32 `json:"input_tokens"`
				} `json:"last_token_usage"`
				Window int32 `json:"model_context_window"`
			}
		}
	}
	if !bytes.Contains(line, []byte(`"input_tokens"`)) || json.Unmarshal(line, &row) != nil {
		return 0, 0
	}
	return int(row.Payload.Info.Last.Input), int(row.Payload.Info.Window)
}

// lastProfile finds the newest turn's profile, or nil if there is none.
func lastProfile(transcript string) (p profile, err error) {
	err = readBackward(transcript, func(line []byte) bool {
		r := readRecord(line, `"turn_context"`)
		if r.Type == "turn_context" {
			p = r.Payload.Profile
		}
		return r.Type != "turn_context"
	})
	return p, err
}

// Refused implements host.Escalator. A hook is told neither a command's exit
// status nor whether it is to leave the sandbox, but the transcript has both.
//
// Codex keeps no item for a command that the sandbox refuses at once, and a
// script's calls have other IDs than the script. So the call's result is the
// first that the model got after it began, unless one has its ID.
func (Host) Refused(e host.Event, try host.Try) bool {
	if try.Transcript != e.Transcript {
		return false
	}
	var turn, item, result record
	confined := map[string]bool{} // by the ID of the model's request

	_ = readBackward(e.Transcript, func(line []byte) bool { // what cannot be read was not refused
		switch r := readRecord(line, `"turn_context"`, "_call", try.Call); {
		case r.Type == "turn_context":
			turn = r
		case r.Payload.Type == "item_completed" && r.Payload.Item.ID == try.Call:
			item = r
		case strings.HasSuffix(r.Payload.Type, "_call"):
			confined[r.Payload.Call] = !bytes.Contains(line, []byte("require_escalated"))
		case strings.HasSuffix(r.Payload.Type, "_call_output") && r.Timestamp.After(try.At) &&
			result.Payload.Call != try.Call:
			result = r
		}
		return turn.Type == ""
	})
	if turn.Payload.Profile["type"] != "managed" || turn.Timestamp.After(try.At) || !confined[result.Payload.Call] {
		return false
	}
	if item.Type != "" {
		return item.Payload.Item.Status == "failed" && showsRefusal(item.Payload.Item.Output)
	}
	output := string(result.Payload.Output)
	return showsRefusal(output) &&
		!holdsAny(output, "exited with code 0", `"exit_code\":0`, "Process running", `"session_id\":`)
}

func holdsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// showsRefusal reports whether output has what programs say when they may not write or have no network.
func showsRefusal(output string) bool {
	return holdsAny(strings.ToLower(output),
		"read-only file system", "readonly database", "operation not permitted", "permission denied",
		"access is denied", "eperm", "erofs",
		"network is unreachable", "could not resolve", "could not translate host name", "name resolution", "eai_again",
		"couldn't connect", "could not connect", "failed to connect", "cannot connect", "can't connect", "connection refused",
	)
}

// readBackward hands visit the lines of a transcript, last first, until it
// returns false: a transcript grows to hundreds of megabytes. One that does not
// exist has no lines.
func readBackward(transcript string, visit func(line []byte) bool) error {
	f, err := os.Open(transcript)
	if transcript == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	const block = 1 << 20
	var carry []byte // the end of a line that starts in an earlier block
	for end := info.Size(); end > 0; end -= block {
		start := max(0, end-block)
		data := make([]byte, end-start, int(end-start)+len(carry))
		if _, err := f.ReadAt(data, start); err != nil {
			return err
		}
		lines := bytes.Split(append(data, carry...), []byte("\n"))
		if start > 0 {
			carry, lines = lines[0][:min(len(lines[0]), 4*block)], lines[1:] // no record of interest is that long
		}
		for _, line := range slices.Backward(lines) {
			if !visit(line) {
				return nil
			}
		}
	}
	return nil
}
