//go:build linux

package turns_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
)

func TestAMoveForgivesNoRegression(t *testing.T) {
	story := func(checked bool, beforeInit func(*scenario.World)) func(*scenario.World) {
		return func(w *scenario.World) {
			c := w.Chat("s")
			c.Writes("src/tax.c", "0\n")
			if checked {
				c.IsSentBack("regressed: tax")
			}
			moveTo(w, "elsewhere")
			beforeInit(w)
			w.Belay(0, "init", "--yes", "--host", "claude")
			w.Chat("later")
			w.Expect("fail: regressed tax")
		}
	}
	stories(t, map[string]func(*scenario.World){
		"that was found":             story(true, func(*scenario.World) {}),
		"that no check has seen":     story(false, func(*scenario.World) {}),
		"after a check without init": story(true, func(w *scenario.World) { w.Belay(1, "check") }),
	})
}
