//go:build unix

package setup_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestPauseOutsideGit(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t)
	w.Sh("mkdir -p ../diary/may ../other")
	stops := func(folder string) bool {
		plain := *w.Repo
		plain.Dir = filepath.Join(w.Dir, "..", folder)
		return (&scenario.Chat{World: &scenario.World{Repo: &plain, T: t, Exe: w.Exe}, ID: "one"}).Asks("rm -rf ~") != ""
	}
	scenario.Contains(t, w.Belay(0, "-C", "../diary", "pause"), "diary until")
	if stops("diary") || stops("diary/may") || !stops("other") {
		t.Error("the pause does not cover exactly the folder and those below it")
	}
	w.Belay(0, "-C", "../diary/may", "resume")
	if !stops("diary") {
		t.Error("the hooks are still off")
	}
}

func TestStatisticsCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Belay(0, "config", "--user", "stats", "false")
	w.Belay(0, "init", "--yes", "--host", "claude")
	c := w.Chat("one")
	scenario.Contains(t, c.Asks("rm -rf src .git"), "would delete")
	w.Belay(0, "check")
	if logs, _ := os.ReadDir(filepath.Join(w.Home, ".belay", "stats")); len(logs) > 0 {
		t.Errorf("it wrote %v", logs)
	}
}
