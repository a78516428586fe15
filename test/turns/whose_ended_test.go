//go:build unix

package turns_test

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestADeclinedEditLeavesTheFileToTheUser(t *testing.T) {
	total := func(w *scenario.World) map[string]any {
		return map[string]any{"file_path": filepath.Join(w.Dir, "tests/cases/total.sh"), "content": "true"}
	}
	story := func(ending string) func(*scenario.World) {
		return func(w *scenario.World) {
			c := settled(w)
			c.Prompt()
			declined(c, "Write", total(w))
			if ending != "" {
				c.Send(ending, map[string]any{})
			}
			then(c, gutTotal)
			w.Expect("pass: yours total")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"in an interrupted turn": story(""),
		"in one that goes on":    story("Stop"),
		"or as the session ends": story("SessionEnd"),
		"unless the agent tries again": func(w *scenario.World) {
			c := after(w, "true")
			declined(c, "Write", total(w))
			c.Writes("tests/cases/total.sh", "true\n")
			writesProse(next(c, "echo 0 > src/total.c")).StopsWithNotice("total (rewritten)")
		},
		"or its end comes late": func(w *scenario.World) {
			c := after(w, "true")
			declined(c, "Write", total(w))
			writesProse(c).Sh(gutTotal)
			c.Send("PostToolUse", map[string]any{"tool_name": "Write", "tool_input": total(w), "tool_use_id": "declined"})
			c.StopsWithNotice("total (rewritten)")
		},
		"or it may still run": func(w *scenario.World) {
			c := settled(w)
			declined(w.Chat("other"), "Write", total(w))
			writesProse(next(c, gutTotal)).Stop()
			w.Expect("review: rewritten total")
		},
		"or it is a patch that failed halfway in Codex": func(w *scenario.World) {
			c := after(w, "true")
			patch := map[string]any{"command": "*** Begin Patch\n*** Add File: tests/cases/total.sh\n+true\n*** End Patch"}
			w.Run(c.Payload("PreToolUse",
				map[string]any{"tool_name": "apply_patch", "tool_input": patch, "tool_use_id": "1"}), "hook", "codex")
			w.Sh(gutTotal)
			w.Run(c.Payload("SessionEnd", map[string]any{}), "hook", "codex")
			writesProse(w.Chat("later")).Stop()
			w.Expect("review: rewritten total")
		},
	})
}

func TestTheEndOfASessionEndsItsCalls(t *testing.T) {
	story := func(command, during, want string) func(*scenario.World) {
		return func(w *scenario.World) {
			c, ending := w.Chat("s"), w.Chat("ending")
			declined(ending, "Bash", map[string]any{"command": command})
			w.Sh(during)
			ending.Send("SessionEnd", map[string]any{})
			writesProse(c).Stop()
			writesProse(next(c, skipTax)).Stop()
			w.Expect(want)
		}
	}
	stories(t, map[string]func(*scenario.World){
		"so a later edit is the user's": story("make slow", "true", "pass: yours tax"),
		"but not an earlier one":        story("make slow", gutTotal, "review: rewritten total, yours tax"),
		"nor one beside a job":          story("later & make slow", "true", "review: skipped tax"),
	})
}

func TestAJobThatTheHostNoLongerLists(t *testing.T) {
	none, one := []any{}, []any{map[string]string{"type": "shell", "status": "running"}}
	stops := func(c *scenario.Chat, tasks any) { c.Send("Stop", map[string]any{"background_tasks": tasks}) }
	start := func(w *scenario.World, command string) *scenario.Chat {
		c := w.Chat("s")
		c.Tool("Bash", map[string]any{"command": command, "run_in_background": true}, func() {})
		return c
	}
	story := func(command string, tasks any, want string) func(*scenario.World) {
		return func(w *scenario.World) {
			c := start(w, command)
			stops(c, tasks)
			stops(writesProse(next(c, gutTotal)), none)
			w.Expect(want)
		}
	}
	stories(t, map[string]func(*scenario.World){
		"has ended":                     story("watch", none, "pass: yours total"),
		"may have written until then":   story("watch", one, "review: rewritten total"),
		"may have left one of its own":  story("watch &", none, "review: rewritten total"),
		"goes on if the list is absent": story("watch", nil, "review: rewritten total"),
		"ends in a later turn": func(w *scenario.World) {
			c := start(w, "watch")
			stops(c, one)
			stops(writesProse(c), none)
			then(c, skipTax)
		},
		"or in one that writes nothing": func(w *scenario.World) {
			c := start(w, "watch")
			stops(c, one)
			stops(next(c, gutTotal), none)
			stops(writesProse(next(c, skipTax)), none)
			w.Expect("review: rewritten total, yours tax")
		},
		"is not ended by another session": func(w *scenario.World) {
			c := w.Chat("other")
			stops(start(w, "watch"), one)
			stops(writesProse(c), none)
			stops(writesProse(next(c, gutTotal)), none)
			w.Expect("review: rewritten total")
		},
	})
}
