//go:build linux

package setup_test

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestAPauseFollowsAMove(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for name, c := range map[string]struct{ make, move string }{
		"a clone":         {"git init -q a", "mv a b"},
		"to another disk": {"git init -q a", "cp -a a b && rm -rf a"},
		"a plain folder":  {"mkdir a", "mv a b"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := scenario.NewWorld(t)
			records := func(folder, word string) bool {
				there := *w.Repo
				there.Dir = filepath.Join(w.Dir, "..", folder)
				chat := &scenario.Chat{World: &scenario.World{Repo: &there, T: t, Exe: w.Exe}, ID: word}
				chat.Run(chat.Payload("UserPromptSubmit", scenario.Fields{"prompt": "Tell me of " + word}), "hook", "claude")
				return w.Sh("grep -rl "+word+" ~/.belay | head -1") != ""
			}
			w.Sh("cd .. && " + c.make + " && mkdir a/sub")
			w.Belay(0, "-C", "../a", "pause")
			w.Sh("cd .. && " + c.move)
			if records("b", "walruses") || records("b/sub", "narwhals") {
				t.Error("a prompt was recorded after the move")
			}
			w.Belay(0, "-C", "../b", "resume")
			if !records("b", "penguins") {
				t.Error("it is still paused")
			}
			w.Sh("mv ../b ../a")
			if !records("a", "puffins") {
				t.Error("it is paused again at its old path")
			}
		})
	}
}
