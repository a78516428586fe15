//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPauseOutsideGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Sh("mkdir -p ../diary/may ../other")
	stops := func(folder string) bool {
		plain := *w.Repo
		plain.Dir = filepath.Join(w.Dir, "..", folder)
		return (&chat{world: &world{Repo: &plain, t: t, exe: w.exe}, id: "one"}).asks("rm -rf ~") != ""
	}
	contains(t, w.belay(0, "-C", "../diary", "pause"), "diary until")
	if stops("diary") || stops("diary/may") || !stops("other") {
		t.Error("the pause does not cover exactly the folder and those below it")
	}
	w.belay(0, "-C", "../diary/may", "resume")
	if !stops("diary") {
		t.Error("the hooks are still off")
	}
}

func TestStatisticsCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, shShop)
	w.belay(0, "config", "--user", "stats", "false")
	w.belay(0, "init", "--yes", "--host", "claude")
	c := w.chat("one")
	contains(t, c.asks("rm -rf src .git"), "would delete")
	w.belay(0, "check")
	if logs, _ := os.ReadDir(filepath.Join(w.Home, ".belay", "stats")); len(logs) > 0 {
		t.Errorf("it wrote %v", logs)
	}
}
