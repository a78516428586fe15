//go:build unix

package turns_test

import (
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestOnlyAHeadlessRunEndsWithNotDone(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop)
	c := w.Chat("first")
	end := func() scenario.Output { return w.Run(c.Payload("SessionEnd", scenario.Fields{}), "hook", "claude") }
	c.Shell("echo bad > src/tax.c")
	c.IsSentBack("tax")
	c.StopsWithNotice("NOT DONE")
	if out := end(); out != (scenario.Output{}) {
		t.Errorf("a person has been told already, and got %+v", out)
	}
	w.Env = append(w.Env, "CLAUDE_CODE_SESSION_ATTENDED=0")
	out := end()
	if scenario.Contains(t, out.Stderr, "NOT DONE", "tax (regressed)"); out.Exit != 1 {
		t.Errorf("exit %d, want 1", out.Exit)
	}
	w.Sh("git checkout -q src")
	w.Expect("pass")
	if out := end(); out != (scenario.Output{}) {
		t.Errorf("the failure is mended, and the run ends with %+v", out)
	}
}

func TestStatusWaitsForAPendingVerdict(t *testing.T) {
	c, _ := stopsEarly(t, "echo bad > src/tax.c")
	c.Send("SessionEnd", scenario.Fields{})
	scenario.Eventually(t, "status shows the check", func() bool {
		return scenario.Decode[struct{ Running bool }](t, c.Belay(0, "status", "--json")).Running
	})
	c.Sh("(sleep 1; rm ~/hold) > /dev/null 2>&1 &")
	scenario.Contains(t, c.Belay(1, "status", "--wait"), "regressed: tax")
	c.Sh("git checkout -q src")
	scenario.Contains(t, c.Belay(4, "status", "--wait"), "stale")
	c.Expect("pass")
	c.Belay(0, "status", "--wait")
}
