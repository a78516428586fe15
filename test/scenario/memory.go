package scenario

import (
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
)

func (w *World) Remembered(args ...string) string {
	w.T.Helper()
	return Decode[memory.Fate](w.T, w.Belay(0, append([]string{"remember", "--json"}, args...)...)).ID
}

func (c *Chat) Prompts(prompt string) string {
	return c.Send("UserPromptSubmit", Fields{"prompt": prompt}).HookSpecificOutput.AdditionalContext
}

func (c *Chat) Starts(source string) string {
	return c.Send("SessionStart", Fields{"source": source}).HookSpecificOutput.AdditionalContext
}

func (w *World) AddRule(args ...string) string {
	w.T.Helper()
	return Decode[rule.Recorded](w.T, w.Belay(0, append([]string{"rule", "add", "--json"}, args...)...)).Rule.ID
}

func (c *Chat) ToldAtStart(source string) string {
	c.T.Helper()
	return c.Send("SessionStart", Fields{"source": source}).HookSpecificOutput.AdditionalContext
}
