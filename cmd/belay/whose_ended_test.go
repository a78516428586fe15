//go:build unix

package main

import (
	"path/filepath"
	"testing"
)

func TestADeclinedEditLeavesTheFileToTheUser(t *testing.T) {
	total := func(w *world) map[string]any {
		return map[string]any{"file_path": filepath.Join(w.Dir, "tests/cases/total.sh"), "content": "true"}
	}
	story := func(ending string) func(*world) {
		return func(w *world) {
			c := w.settled()
			c.prompt()
			c.declined("Write", total(w))
			if ending != "" {
				c.send(ending, map[string]any{})
			}
			c.then(gutTotal)
			w.expect("pass: yours total")
		}
	}
	stories(t, map[string]func(*world){
		"in an interrupted turn": story(""),
		"in one that goes on":    story("Stop"),
		"or as the session ends": story("SessionEnd"),
		"unless the agent tries again": func(w *world) {
			c := w.after("true")
			c.declined("Write", total(w))
			c.write("tests/cases/total.sh", "true\n")
			c.next("echo 0 > src/total.c").writesProse().stopsWithNotice("total (rewritten)")
		},
		"or its end comes late": func(w *world) {
			c := w.after("true")
			c.declined("Write", total(w))
			c.writesProse().Sh(gutTotal)
			c.send("PostToolUse", map[string]any{"tool_name": "Write", "tool_input": total(w), "tool_use_id": "declined"})
			c.stopsWithNotice("total (rewritten)")
		},
		"or it may still run": func(w *world) {
			c := w.settled()
			w.chat("other").declined("Write", total(w))
			c.next(gutTotal).writesProse().stop()
			w.expect("review: rewritten total")
		},
		"or it is a patch that failed halfway in Codex": func(w *world) {
			c := w.after("true")
			patch := map[string]any{"command": "*** Begin Patch\n*** Add File: tests/cases/total.sh\n+true\n*** End Patch"}
			w.run(c.payload("PreToolUse",
				map[string]any{"tool_name": "apply_patch", "tool_input": patch, "tool_use_id": "1"}), "hook", "codex")
			w.Sh(gutTotal)
			w.run(c.payload("SessionEnd", map[string]any{}), "hook", "codex")
			w.chat("later").writesProse().stop()
			w.expect("review: rewritten total")
		},
	})
}

func TestTheEndOfASessionEndsItsCalls(t *testing.T) {
	story := func(command, during, want string) func(*world) {
		return func(w *world) {
			c, ending := w.chat("s"), w.chat("ending")
			ending.declined("Bash", map[string]any{"command": command})
			w.Sh(during)
			ending.send("SessionEnd", map[string]any{})
			c.writesProse().stop()
			c.next(skipTax).writesProse().stop()
			w.expect(want)
		}
	}
	stories(t, map[string]func(*world){
		"so a later edit is the user's": story("make slow", "true", "pass: yours tax"),
		"but not an earlier one":        story("make slow", gutTotal, "review: rewritten total, yours tax"),
		"nor one beside a job":          story("later & make slow", "true", "review: skipped tax"),
	})
}

func TestAJobThatTheHostNoLongerLists(t *testing.T) {
	none, one := []any{}, []any{map[string]string{"type": "shell", "status": "running"}}
	stops := func(c *chat, tasks any) { c.send("Stop", map[string]any{"background_tasks": tasks}) }
	start := func(w *world, command string) *chat {
		c := w.chat("s")
		c.tool("Bash", map[string]any{"command": command, "run_in_background": true}, func() {})
		return c
	}
	story := func(command string, tasks any, want string) func(*world) {
		return func(w *world) {
			c := start(w, command)
			stops(c, tasks)
			stops(c.next(gutTotal).writesProse(), none)
			w.expect(want)
		}
	}
	stories(t, map[string]func(*world){
		"has ended":                     story("watch", none, "pass: yours total"),
		"may have written until then":   story("watch", one, "review: rewritten total"),
		"may have left one of its own":  story("watch &", none, "review: rewritten total"),
		"goes on if the list is absent": story("watch", nil, "review: rewritten total"),
		"ends in a later turn": func(w *world) {
			c := start(w, "watch")
			stops(c, one)
			stops(c.writesProse(), none)
			c.then(skipTax)
		},
		"or in one that writes nothing": func(w *world) {
			c := start(w, "watch")
			stops(c, one)
			stops(c.next(gutTotal), none)
			stops(c.next(skipTax).writesProse(), none)
			w.expect("review: rewritten total, yours tax")
		},
		"is not ended by another session": func(w *world) {
			c := w.chat("other")
			stops(start(w, "watch"), one)
			stops(c.writesProse(), none)
			stops(c.next(gutTotal).writesProse(), none)
			w.expect("review: rewritten total")
		},
	})
}
