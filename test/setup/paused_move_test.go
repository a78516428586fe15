//go:build linux

package setup_test

import (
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
			w.Sh("cd .. && " + c.make + " && mkdir a/sub")
			w.Belay(0, "-C", "../a", "pause")
			w.Sh("cd .. && " + c.move)
			if recordsIn(w, "b", "walruses") || recordsIn(w, "b/sub", "narwhals") {
				t.Error("a prompt was recorded after the move")
			}
			w.Belay(0, "-C", "../b", "resume")
			if !recordsIn(w, "b", "penguins") {
				t.Error("it is still paused")
			}
			w.Sh("mv ../b ../a")
			if !recordsIn(w, "a", "puffins") {
				t.Error("it is paused again at its old path")
			}
		})
	}
}
