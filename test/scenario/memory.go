package scenario

import (
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
)

// Remembered stores a memory and returns its id.
func (w *World) Remembered(args ...string) string {
	w.T.Helper()
	return Decode[memory.Fate](w.T, w.Belay(0, append([]string{"remember", "--json"}, args...)...)).ID
}

// Prompts sends a prompt, and returns what the model is told with it.
func (c *Chat) Prompts(prompt string) string {
	return c.Send("UserPromptSubmit", Fields{"prompt": prompt}).HookSpecificOutput.AdditionalContext
}

// AddRule stores a rule and returns its id.
func (w *World) AddRule(args ...string) string {
	w.T.Helper()
	return Decode[rule.Recorded](w.T, w.Belay(0, append([]string{"rule", "add", "--json"}, args...)...)).Rule.ID
}

// ToldAtStart starts the session, and returns what the model is told.
func (c *Chat) ToldAtStart(source string) string {
	c.T.Helper()
	return c.Send("SessionStart", Fields{"source": source}).HookSpecificOutput.AdditionalContext
}
