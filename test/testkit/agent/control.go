package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/belay/belay/internal/platform/proc"
)

// A controller speaks Claude Code's control protocol: it reads the client's
// lines, and answers its dialogs.
type controller struct {
	input  *os.File
	dialog func(message string) map[string]any
	rest   []byte
}

// control connects a controller to cmd, and sends the prompt.
func (a *Agent) control(cmd *proc.Cmd, prompt string) (release func()) {
	r, w, err := os.Pipe()
	if err != nil {
		a.t.Fatal(err)
	}
	fmt.Fprintln(w, encode(object{"type": "user", "message": object{"role": "user", "content": prompt}}))
	cmd.Stdin, cmd.Stdout = r, io.MultiWriter(cmd.Stdout, &controller{input: w, dialog: a.Dialog})
	return func() { r.Close(); w.Close() }
}

func (c *controller) Write(data []byte) (int, error) {
	lines := bytes.Split(append(c.rest, data...), []byte("\n"))
	c.rest = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		var message struct {
			Type    string
			ID      string `json:"request_id"`
			Request struct{ Subtype, Message string }
		}
		_ = json.Unmarshal(line, &message) // other lines have other shapes
		switch message.Type {
		case "result":
			c.input.Close()
		case "control_request":
			answer := object{"behavior": "deny", "message": "not allowed in this test"}
			if message.Request.Subtype == "elicitation" {
				answer = object{"action": "decline"}
				if content := c.dialog(message.Request.Message); content != nil {
					answer = object{"action": "accept", "content": content}
				}
			}
			fmt.Fprintln(c.input, encode(object{"type": "control_response",
				"response": object{"subtype": "success", "request_id": message.ID, "response": answer}}))
		}
	}
	return len(data), nil
}
