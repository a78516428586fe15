package memoryhook

import (
	"bytes"
	"encoding/json"
	"io"
	"os"

	"github.com/belay/belay/internal/platform/i18n"
)

// A session is long at three quarters of the model's window, which is before
// either host compacts by itself, or after so many prompts. Claude Code's hooks
// and transcript do not give the window.
const (
	longTokens  = 150_000
	longPrompts = 50
)

const fileNudged = "nudged" // the user has heard that the session is long

// nudge tells the user, once, that the session is long. Prompts counts those
// before this one since the context was last fresh; with none, the transcript
// still describes the context before compaction.
func (h Handler) nudge(prompts int) error {
	if prompts == 0 || !h.Settings().Advice || h.Folder.Has(fileNudged) {
		return nil
	}
	var why string
	switch used, window := contextUse(h.Event.Transcript); {
	case window > 0 && used*4 >= window*3:
		why = i18n.F("%d%% of the model's context", min(100, used*100/window))
	case window == 0 && used >= longTokens:
		why = i18n.F("%dk tokens of context", used/1000)
	case prompts+1 >= longPrompts:
		why = i18n.Count(prompts+1, "%d prompt")
	default:
		return nil
	}
	h.Tell(i18n.F("this session is long (%s). At a good point, say \"wrap up\" and start a new one, or run /compact.",
		why))
	_, err := h.Folder.Touch(fileNudged, "")
	return err
}

// contextUse reads the size of the last request, in tokens, from the end of
// either host's transcript. What it cannot find is 0.
func contextUse(transcript string) (used, window int) {
	const tail = 64 << 10
	if info, err := os.Stat(transcript); err != nil || !info.Mode().IsRegular() {
		return 0, 0
	}
	f, err := os.Open(transcript)
	if err != nil {
		return 0, 0
	}
	defer f.Close()
	_, _ = f.Seek(-tail, io.SeekEnd) // fails, and stays at the start, in a shorter file
	data := make([]byte, tail)
	n, _ := io.ReadFull(f, data)
	return lastUse(data[:n])
}

func lastUse(lines []byte) (used, window int) {
	for len(lines) > 0 {
		at := bytes.LastIndexByte(lines, '\n')
		line := lines[at+1:]
		lines = lines[:max(0, at)]
		var row struct {
			IsSidechain bool
			Message     struct {
				Usage struct {
					Input   int32 `json:"input_tokens"`
					Read    int32 `json:"cache_read_input_tokens"`
					Written int32 `json:"cache_creation_input_tokens"`
				}
			}
			Payload struct {
				Info struct {
					Last struct {
						Input int32 `json:"input_tokens"`
					} `json:"last_token_usage"`
					Window int32 `json:"model_context_window"`
				}
			}
		}
		if !bytes.Contains(line, []byte(`"input_tokens"`)) || json.Unmarshal(line, &row) != nil || row.IsSidechain {
			continue
		}
		claude, codex := row.Message.Usage, row.Payload.Info
		if used := int(claude.Input) + int(claude.Read) + int(claude.Written) + int(codex.Last.Input); used > 0 {
			return used, max(0, int(codex.Window))
		}
	}
	return 0, 0
}
