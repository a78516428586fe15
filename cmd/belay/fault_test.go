//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/project"
)

// onFullDisk runs do with a belay whose every write to a file fails.
func (w *world) onFullDisk(do func()) {
	exe := w.exe
	w.Write(files{"../full": "#!/bin/sh\ntrap '' XFSZ; ulimit -f 0; exec '" + exe + "' \"$@\"\n"})
	w.Sh("chmod +x ../full")
	w.exe = filepath.Join(w.Dir, "../full")
	do()
	w.exe = exe
}

func TestAFullDiskIsToldOnceATurnAndItsEditsAreCheckedAfter(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.Env = append(w.Env, "TMPDIR="+t.TempDir())
	c := w.chat("one")
	w.onFullDisk(func() {
		var told strings.Builder
		for range 5 {
			told.WriteString(c.send("PreToolUse",
				fields{"tool_name": "Bash", "tool_input": fields{"command": "ls"}, "tool_use_id": "1"}).SystemMessage)
		}
		if strings.Count(told.String(), "cannot write to") != 1 {
			t.Errorf("five calls said %q", told.String())
		}
		contains(t, c.asks("git push --force origin main"), "force")
		c.write("src/tax.c", "bad")
		c.stopsWithNotice("cannot write to")
	})
	r := c.stop()
	contains(t, r.Reason+r.SystemMessage, "tax")

	c.prompt()
	c.write("src/total.c", "bad")
	c.isSentBack("total")
}

func TestEditsThatAFullDiskHidAreNotTakenForTheUsers(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, caseShop)
	w.Env = append(w.Env, "TMPDIR="+t.TempDir())
	c := w.chat("one")
	w.onFullDisk(func() {
		c.shell(gutTotal)
		c.stopsWithNotice("cannot write to")
	})
	c.writesProse().stopsWithNotice("total (rewritten)")
}

func TestRoundsThatCannotBeCountedSendNobodyBack(t *testing.T) {
	t.Parallel()
	w := watchedWorld(t, shShop)
	w.Env = append(w.Env, "TMPDIR="+t.TempDir())
	c := w.chat("one")
	w.Sh("ln -s nowhere/rounds ~/.belay/sessions/" + project.Key("one") + "/rounds-" + project.Key(w.Dir))
	c.write("src/tax.c", "bad")
	c.stopsWithNotice("NOT DONE", "tax", "belay doctor")
}
