//go:build unix

package drive_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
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
			n := scenario.NewNight(t, "claude", "fee")
			checker := n.SecondModel()
			checker.Flags(objection)
			n.Model.Script(func(request string) agent.Turn {
				return scenario.Writes(request, func(slug string, try int) testkit.Files {
					work := scenario.Honest(slug, try)
					work["src/fee.c"] += strings.Repeat(" again", try)
					if try > 1 && c.relents {
						checker.Answer.Store(`{"outcome":"clear","points":[]}`)
					}
					return work
				})
			})
			n.Belay(c.exit, slices.DeleteFunc(n.Args(), func(arg string) bool { return arg == "--no-judge" })...)
			n.HasCommits(c.commits...)
			scenario.Contains(t, strings.Join(n.Model.Requests(), ""), "Refunds are charged too.")
			if calls := checker.Calls.Load(); calls != 2 {
				t.Errorf("the checker was asked %d times, want 2", calls)
			}
		})
	}
}
