//go:build linux

package turns_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func moveTo(w *scenario.World, name string) {
	to := filepath.Join(filepath.Dir(w.Dir), name)
	w.Sh("mv '" + w.Dir + "' '" + to + "'")
	w.Dir = to
}

func TestAMovedCloneKeepsWhatItHad(t *testing.T) {
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop)
	w.Remembered("Pelicans round the fee")
	w.AddRule("Indent with tabs", "--project")
	for _, slug := range []string{"sealed", "waiting", "begun"} {
		w.Write(testkit.Files{".belay/tasks/" + slug + ".md": "# " + slug + "\n\n## Cases\n- It is " + slug + " ::test " +
			slug + "\n"})
		w.Belay(0, "approve", slug, "--yes")
	}
	w.Belay(0, "task", "start", "sealed")
	w.AddTest("sealed")
	w.Belay(0, "task", "done", "--retro", "Fees are whole cents.")
	w.Commit()
	w.Write(testkit.Files{"src/draft.c": "never committed\n"}) // so that the task's base is a snapshot
	w.Belay(0, "task", "start", "begun")
	w.Write(testkit.Files{"src/draft.c": "changed since\n"})
	tasks, old := w.Belay(0, "task", "list"), w.Dir

	moveTo(w, "between")
	scenario.Contains(t, w.Belay(0, "recall", "pelicans"), "round the fee")
	moveTo(w, "새 이름")
	start := func(id string) scenario.Reply {
		return (&scenario.Chat{World: w, ID: id}).Send("SessionStart", map[string]any{"source": "startup"})
	}
	first := start("first")
	scenario.Contains(t, first.SystemMessage, "has moved", "checks are off", "belay init")
	scenario.Contains(t, first.HookSpecificOutput.AdditionalContext, "Indent with tabs")
	scenario.Lacks(t, start("second").SystemMessage, "has moved")

	w.Belay(0, "init", "--yes", "--host", "claude")
	scenario.Contains(t, w.Belay(0, "recall", "pelicans"), "round the fee")
	if got := w.Belay(0, "task", "list"); got != tasks {
		t.Errorf("the tasks were\n%s\nand are\n%s", tasks, got)
	}
	c := w.Chat("third")
	c.Writes("src/tax.c", "wrong\n")
	c.IsSentBack("tax")
	c.Writes("src/tax.c", "ok\n")
	w.AddTest("begun")
	w.Belay(0, "task", "done", "--retro", "It moved.")

	w.Sh("git init -q '" + old + "'")
	w.Dir = old
	scenario.Lacks(t, w.Run("", "recall", "pelicans").Stdout, "round the fee")
	scenario.Contains(t, w.Run("", "status", "--json").Stdout, `"trusted": false`)
}

func TestInitNamesEachFileOnce(t *testing.T) {
	t.Parallel()
	plan := scenario.NewWorld(t, scenario.ShShop).Belay(0, "init", "--yes", "--host", "claude,codex")
	for _, name := range []string{".claude/settings.json", ".claude.json", ".codex/hooks.json", ".codex/config.toml"} {
		if strings.Count(plan, name) != 1 {
			t.Errorf("%s is not named once in:\n%s", name, plan)
		}
	}
	scenario.Contains(t, plan, "permissions.allow", "trust in its hooks")
}
