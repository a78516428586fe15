package scenario

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/belay/belay/test/testkit"
)

// A Chat sends the hook payloads of one Claude Code session, and does what its tools would.
type Chat struct {
	*World
	ID        string
	Calls     int
	Continued bool
}

// Reply is what a hook answers.
type Reply struct {
	Decision, Reason, SystemMessage string
	HookSpecificOutput              struct{ AdditionalContext, PermissionDecision, PermissionDecisionReason string }
}

// Chat starts a session and its first turn.
func (w *World) Chat(id string) *Chat {
	c := &Chat{World: w, ID: id}
	c.Send("SessionStart", map[string]any{"source": "startup"})
	c.Prompt()
	return c
}

// Begin starts a session and no turn, and returns what belay says at its start.
func (w *World) Begin() Reply {
	w.T.Helper()
	return (&Chat{World: w, ID: "s"}).Send("SessionStart", map[string]any{"source": "startup"})
}

// Payload adds the fields that every event has, and returns the JSON.
func (c *Chat) Payload(event string, fields map[string]any) string {
	fields["session_id"], fields["cwd"], fields["hook_event_name"] = c.ID, c.Dir, event
	payload, _ := json.Marshal(fields)
	return string(payload)
}

// Send gives an event to `belay hook claude`, which must not fail.
func (c *Chat) Send(event string, fields map[string]any) (r Reply) {
	c.T.Helper()
	out := c.Run(c.Payload(event, fields), "hook", "claude")
	if out.Exit != 0 || out.Stderr != "" {
		c.T.Fatalf("%s: exit %d: %s", event, out.Exit, out.Stderr)
	}
	if out.Stdout != "" {
		r = Decode[Reply](c.T, out.Stdout)
	}
	return r
}

// Prompt starts a turn.
func (c *Chat) Prompt() Reply {
	c.Continued = false
	return c.Send("UserPromptSubmit", map[string]any{"prompt": "go on"})
}

// Tool sends the events before and after a call, and runs do between them.
func (c *Chat) Tool(name string, input map[string]any, do func()) {
	c.T.Helper()
	c.LetFilesAge()
	c.Calls++
	fields := map[string]any{"tool_name": name, "tool_input": input, "tool_use_id": strconv.Itoa(c.Calls)}
	c.Send("PreToolUse", fields)
	do()
	c.Send("PostToolUse", fields)
}

// Shell runs a command as the agent.
func (c *Chat) Shell(command string) {
	c.T.Helper()
	c.Tool("Bash", map[string]any{"command": command}, func() { c.Sh(command) })
}

// Writes creates or replaces a file as the agent.
func (c *Chat) Writes(name, content string) {
	c.T.Helper()
	c.Tool("Write", map[string]any{"file_path": filepath.Join(c.Dir, name), "content": content}, func() {
		c.Write(testkit.Files{name: content})
	})
}

// Stop tries to end the turn.
func (c *Chat) Stop() Reply {
	c.T.Helper()
	r := c.Send("Stop", map[string]any{"stop_hook_active": c.Continued})
	c.Continued = true
	return r
}

// StopsQuietly wants the turn to end without a word.
func (c *Chat) StopsQuietly() {
	c.T.Helper()
	if r := c.Stop(); r != (Reply{}) {
		c.T.Fatalf("%s: want silence, got %+v", c.ID, r)
	}
}

// IsSentBack wants the Stop blocked, with the words in the reason.
func (c *Chat) IsSentBack(words ...string) {
	c.T.Helper()
	r := c.Stop()
	if r.Decision != "block" {
		c.T.Fatalf("%s: want a block, got %+v", c.ID, r)
	}
	Contains(c.T, r.Reason, words...)
}

// StopsWithNotice wants the turn to end, with the words in a notice to the user.
func (c *Chat) StopsWithNotice(words ...string) {
	c.T.Helper()
	r := c.Stop()
	if r.Decision != "" {
		c.T.Fatalf("%s: want no block, got %+v", c.ID, r)
	}
	Contains(c.T, r.SystemMessage, words...)
}

// Asks sends a command to the guard as data, and returns its decision and reason.
func (c *Chat) Asks(command string) string {
	c.T.Helper()
	out := c.Send("PreToolUse", map[string]any{
		"tool_name": "Bash", "tool_input": map[string]any{"command": command}, "tool_use_id": "asked",
	}).HookSpecificOutput
	return strings.TrimSpace(out.PermissionDecision + " " + out.PermissionDecisionReason)
}

// Passes wants the guard silent on each command.
func (c *Chat) Passes(commands ...string) {
	c.T.Helper()
	for _, command := range commands {
		if got := c.Asks(command); got != "" {
			c.T.Errorf("%s: %s", command, got)
		}
	}
}
