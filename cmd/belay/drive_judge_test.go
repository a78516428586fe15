//go:build unix

package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit/agent"
)

func TestDriveAnswersToTheChecker(t *testing.T) {
	const objection = `"kind":"refuted","file":"src/fee.c","line":1,"text":"Refunds are charged too."`
	for name, c := range map[string]struct {
		relents bool
		exit    int
		commits []string
	}{
		"mended":        {true, 0, []string{"Add fee"}},
		"refuted twice": {false, 1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNight(t, "claude", "fee")
			checker := n.secondModel()
			checker.flags(objection)
			n.model.Script(func(request string) agent.Turn {
				return writes(request, func(slug string, try int) files {
					work := honest(slug, try)
					work["src/fee.c"] += strings.Repeat(" again", try)
					if try > 1 && c.relents {
						checker.answer.Store(`{"outcome":"clear","points":[]}`)
					}
					return work
				})
			})
			n.belay(c.exit, slices.DeleteFunc(n.args(), func(arg string) bool { return arg == "--no-judge" })...)
			n.commits(c.commits...)
			contains(t, strings.Join(n.model.Requests(), ""), "Refunds are charged too.")
			if calls := checker.calls.Load(); calls != 2 {
				t.Errorf("the checker was asked %d times, want 2", calls)
			}
		})
	}
}
