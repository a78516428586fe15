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

// Untyped returns the ids of the prompts in a transcript that no person sent, such
// as task notices and text that the model scheduled. The prompt hook fires for
// those too, and its payload does not tell them apart.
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
		var row struct{ Type, PromptID, TurnOrigin string }
		if bytes.Contains(line, []byte(`"turnOrigin"`)) && json.Unmarshal(line, &row) == nil &&
			row.Type == "user" && row.TurnOrigin != "" && row.TurnOrigin != "human" && row.TurnOrigin != "sdk" {
			ids = append(ids, row.PromptID)
		}
		if errors.Is(err, io.EOF) {
			return ids, nil
		} else if err != nil {
			return nil, err
		}
	}
}
