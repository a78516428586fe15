//go:build unix

package storage_test

import (
	"testing"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/test/scenario"
)

// asFirstRelease leaves a worktree as the first release kept it: with no turns, and a journal whose last
// line is a step of the session s. That line is as old as the file age.
func asFirstRelease(w *scenario.World, step, age string) {
	alter(w, "belay.db", `DROP TABLE turns; DELETE FROM migrations WHERE feature = 'turn';
		UPDATE verdict_state SET state = json_remove(CAST(state AS TEXT), '$.Told', '$.StandingTurn', '$.StandingStart')`)
	w.Sh(`rm -f ~/.belay/sessions/*/turn-*; cd ~/.belay/worktrees/*
		echo '{"at":1,"session":"` + project.Key("s") + `","step":"` + step + `"}' > calls.jsonl; touch -r ` + age +
		` calls.jsonl`)
}

func TestTheFirstReleasesJournalBecomesATurn(t *testing.T) {
	t.Parallel()
	const beforeStop, now = "~/before-stop", "calls.jsonl"
	for name, story := range map[string]func(*scenario.World, *scenario.Chat){
		"an open failure is not forgiven": func(w *scenario.World, c *scenario.Chat) {
			c.Shell("echo bad > src/tax.c; touch " + beforeStop)
			c.IsSentBack("tax")
			asFirstRelease(w, "stop", beforeStop)
			w.Chat("later")
			w.Expect("fail: regressed tax")
		},
		"nor is unchecked work": func(w *scenario.World, c *scenario.Chat) {
			c.Shell("echo bad > src/tax.c")
			asFirstRelease(w, "stop", now)
			w.Chat("later")
			w.Expect("fail: regressed tax")
		},
		"a turn goes on": func(w *scenario.World, c *scenario.Chat) {
			c.Shell("echo bad > src/tax.c")
			asFirstRelease(w, "end", now)
			c.IsSentBack("regressed: tax")
		},
		"work that passed holds nothing": func(w *scenario.World, c *scenario.Chat) {
			c.Shell("echo still ok > src/tax.c; touch " + beforeStop)
			c.StopsQuietly()
			asFirstRelease(w, "stop", beforeStop)
			w.Sh("echo bad > src/total.c")
			w.Chat("later")
			w.Expect("pass: preexisting total")
			scenario.Lacks(w.T, w.Sh("ls ~/.belay/worktrees/*"), "calls.jsonl")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := scenario.WatchedWorld(t, scenario.ShShop)
			story(w, w.Chat("s"))
		})
	}
}
