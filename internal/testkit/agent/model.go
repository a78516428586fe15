package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
)

// Turn is one answer of the model.
type Turn struct {
	text, shell, path, tool string
	input                   any
	status                  int
	before                  func()
}

// Say ends the agent's turn with a message.
func Say(text string) Turn { return Turn{text: text} }

// Shell runs a command in the agent's shell.
func Shell(command string) Turn { return Turn{shell: command} }

// Write creates or replaces a file with the client's edit tool. Codex ends the
// file with a newline.
func Write(path, content string) Turn { return Turn{path: path, text: content} }

// Tool calls a tool by the name that the client gives the model. A string input
// is for Codex's free-form tools, such as apply_patch.
func Tool(name string, input any) Turn { return Turn{tool: name, input: input} }

// Error answers with an HTTP status, for the rest of the run, since a client
// may try again.
func Error(status int) Turn { return Turn{status: status} }

// Before returns the turn with a function that runs just before it is served,
// while the client waits. It runs on another goroutine than the test.
func (t Turn) Before(f func()) Turn {
	t.before = f
	return t
}

// model serves the turns in order and records the requests.
type model struct {
	agent    *Agent
	served   atomic.Int64 // over all runs, to keep ids unique in a resumed session
	mu       sync.Mutex
	turns    []Turn
	last     Turn // repeats once the script is over
	requests []string
}

func (m *model) load(turns []Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns, m.last, m.requests = slices.Clone(turns), Say("done"), nil
}

func (m *model) unload() (requests []string, unused int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests, len(m.turns)
}

func (m *model) take(request []byte) Turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, string(request))
	if len(m.turns) == 0 || m.last.status != 0 {
		return m.last
	}
	turn := m.turns[0]
	if m.turns = m.turns[1:]; turn.status != 0 {
		m.last = Error(turn.status)
	}
	return turn
}

// ServeHTTP is also the client's proxy, and refuses all that is sent to it.
func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost || r.URL.IsAbs() || r.URL.Path != m.agent.client.path() {
		http.NotFound(w, r)
		return
	}
	turn := m.take(request)
	if turn.before != nil {
		turn.before()
	}
	if turn.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(turn.status)
		fmt.Fprint(w, `{"type":"error","error":{"type":"invalid_request_error","message":"scripted error"}}`)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.agent.client.answer(m.agent, turn, request, int(m.served.Add(1))) {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a test gave a tool an input that is not JSON
	}
	return string(data)
}
