//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func (w *world) moveTo(name string) {
	to := filepath.Join(filepath.Dir(w.Dir), name)
	w.Sh("mv '" + w.Dir + "' '" + to + "'")
	w.Dir = to
}

func TestAMovedCloneKeepsWhatItHad(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.remembered("Pelicans round the fee")
	w.addRule("Indent with tabs", "--project")
	for _, slug := range []string{"sealed", "waiting", "begun"} {
		w.Write(files{".belay/tasks/" + slug + ".md": "# " + slug + "\n\n## Cases\n- It is " + slug + " ::test " +
			slug + "\n"})
		w.belay(0, "approve", slug, "--yes")
	}
	w.belay(0, "task", "start", "sealed")
	w.addTest("sealed")
	w.belay(0, "task", "done", "--retro", "Fees are whole cents.")
	w.Commit()
	w.Write(files{"src/draft.c": "never committed\n"}) // so that the task's base is a snapshot
	w.belay(0, "task", "start", "begun")
	w.Write(files{"src/draft.c": "changed since\n"})
	tasks, old := w.belay(0, "task", "list"), w.Dir

	w.moveTo("between")
	contains(t, w.belay(0, "recall", "pelicans"), "round the fee")
	w.moveTo("새 이름")
	start := func(id string) reply {
		return (&chat{world: w, id: id}).send("SessionStart", map[string]any{"source": "startup"})
	}
	first := start("first")
	contains(t, first.SystemMessage, "has moved", "checks are off", "belay init")
	contains(t, first.HookSpecificOutput.AdditionalContext, "Indent with tabs")
	lacks(t, start("second").SystemMessage, "has moved")

	w.belay(0, "init", "--yes", "--host", "claude")
	contains(t, w.belay(0, "recall", "pelicans"), "round the fee")
	if got := w.belay(0, "task", "list"); got != tasks {
		t.Errorf("the tasks were\n%s\nand are\n%s", tasks, got)
	}
	c := w.chat("third")
	c.write("src/tax.c", "wrong\n")
	c.isSentBack("tax")
	c.write("src/tax.c", "ok\n")
	w.addTest("begun")
	w.belay(0, "task", "done", "--retro", "It moved.")

	w.Sh("git init -q '" + old + "'")
	w.Dir = old
	lacks(t, w.run("", "recall", "pelicans").stdout, "round the fee")
	contains(t, w.run("", "status", "--json").stdout, `"trusted": false`)
}

func TestInitNamesEachFileOnce(t *testing.T) {
	t.Parallel()
	plan := newWorld(t, shShop).belay(0, "init", "--yes", "--host", "claude,codex")
	for _, name := range []string{".claude/settings.json", ".claude.json", ".codex/hooks.json", ".codex/config.toml"} {
		if strings.Count(plan, name) != 1 {
			t.Errorf("%s is not named once in:\n%s", name, plan)
		}
	}
	contains(t, plan, "permissions.allow", "trust in its hooks")
}
