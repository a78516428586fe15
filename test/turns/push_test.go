//go:build unix

package turns_test

import (
	"maps"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

func TestAPushOfFailingWorkIsAskedAbout(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	shop := maps.Clone(scenario.ShShop)
	shop["tests/run.sh"] = "echo >> ~/runs\n" + shop["tests/run.sh"]
	w := scenario.WatchedWorld(t, shop)
	c := w.Chat("first")
	c.Shell("echo bad > src/tax.c && git commit -qam tidy")
	runs := w.Read("../home/runs")
	c.Passes("git commit -am more", "git push --dry-run", "git push -n", "git push origin --delete topic",
		"git push origin :topic", "gh pr create --dry-run", "gh pr list", "echo git push", "git stash push",
		"ssh build git push", "git -C /tmp push")
	if w.Read("../home/runs") != runs {
		t.Error("tests ran for a call that pushes nothing")
	}
	scenario.Contains(t, c.Asks("git push"), "ask belay: `git push` would push work that fails", "tax (regressed)")
	runs = w.Read("../home/runs")
	for _, command := range []string{
		"git add -A && git commit -m x; git push -u origin HEAD 2>&1 | tail", "cd /tmp && git -C " + w.Dir + " push",
		"bash -c 'cd src && git push'", "git -c alias.up=push up", "gh pr create --fill", "gh -R a/b pr new",
		`cd "$(cat where)" && git push`, "git push --force origin topic", "git push /tmp/elsewhere.git",
	} {
		scenario.Contains(t, command+": "+c.Asks(command), ": ask ", "tax (regressed)")
	}
	if w.Read("../home/runs") != runs {
		t.Error("tests ran again on the same files")
	}
	c.IsSentBack("regressed: tax")
	c.Shell("echo ok again > src/tax.c && git commit -qam mend")
	c.Passes("git push", "gh pr create --fill", "echo news >> README.md && git commit -am news && git push > push.log")
	scenario.Contains(t, c.Asks("sed -i s/ok/bad/ src/tax.c && git commit -am x && git push"), "deny", "src/tax.c")
	c.StopsQuietly()
}

func TestAPushIsNotCheckedWhereBelayDoesNotWatch(t *testing.T) {
	t.Parallel()
	c := scenario.NewWorld(t, scenario.ShShop).Chat("first")
	c.Shell("echo bad > src/tax.c")
	c.Passes("git push")
}

func TestAPushWhoseCheckOutlastsTheHookIsAskedAbout(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	w := scenario.WatchedWorld(t, scenario.ShShop, scenario.HeldTests)
	w.Write(testkit.Files{"../home/.claude/settings.json": `{"hooks":{"PreToolUse":[{"hooks":[` +
		`{"type":"command","command":"` + w.Exe + ` hook claude","timeout":2}]}]}}`})
	c := w.Chat("first")
	c.Shell("touch ~/hold && echo ok again > src/tax.c")
	scenario.Contains(t, c.Asks("git push"), "ask", "no verdict", "still running")
	w.Sh("rm ~/hold")
	scenario.Eventually(t, "the verdict", func() bool { return w.Run("", "status", "--wait").Exit == 0 })
	c.Passes("git push")
}
