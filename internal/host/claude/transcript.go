package claude

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
)

// ContextIn implements host.Meter. The transcript does not give the window.
func (Host) ContextIn(line []byte) (used, window int) {
	var row struct {
		IsSidechain bool
		Message     struct {
			Usage struct {
				Input   int32 `json:"input_tokens"`
				Read    int32 `json:"cache_read_input_tokens"`
				Written int32 `json:"cache_creation_input_tokens"`
			}
		}
	}
	if !bytes.Contains(line, []byte(`"input_tokens"`)) || json.Unmarshal(line, &row) != nil || row.IsSidechain {
		return 0, 0
	}
	u := row.Message.Usage
	return int(u.Input) + int(u.Read) + int(u.Written), 0
}

// Untyped implements host.OriginTeller. Such prompts are task notices and text
// that the model scheduled.
func (Host) Untyped(transcript string) (ids []string, err error) {
	file, err := os.Open(transcript)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // the session keeps none
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if id, ok := untypedPrompt(line); ok {
			ids = append(ids, id)
		}
		if errors.Is(err, io.EOF) {
			return ids, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// untypedPrompt reports whether a line is a prompt that came from neither a
// person nor the program that started the client.
func untypedPrompt(line []byte) (id string, ok bool) {
	var row struct{ Type, PromptID, TurnOrigin string }
	if !bytes.Contains(line, []byte(`"turnOrigin"`)) || json.Unmarshal(line, &row) != nil || row.Type != "user" {
		return "", false
	}
	return row.PromptID, row.TurnOrigin != "" && row.TurnOrigin != "human" && row.TurnOrigin != "sdk"
}
