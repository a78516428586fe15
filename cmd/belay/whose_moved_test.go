//go:build linux

package main

import "testing"

func TestAMoveForgivesNoRegression(t *testing.T) {
	story := func(checked bool, beforeInit func(*world)) func(*world) {
		return func(w *world) {
			c := w.chat("s")
			c.write("src/tax.c", "0\n")
			if checked {
				c.isSentBack("regressed: tax")
			}
			w.moveTo("elsewhere")
			beforeInit(w)
			w.belay(0, "init", "--yes", "--host", "claude")
			w.chat("later")
			w.expect("fail: regressed tax")
		}
	}
	stories(t, map[string]func(*world){
		"that was found":             story(true, func(*world) {}),
		"that no check has seen":     story(false, func(*world) {}),
		"after a check without init": story(true, func(w *world) { w.belay(1, "check") }),
	})
}
