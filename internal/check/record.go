package check

import (
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/usagelog"
)

// record counts a check for the statistics. A regression counts when it first
// shows, not again at each check that still has it.
func (t *trial) record(was state, result *Result, standing bool) {
	c := &usagelog.Check{Verdict: string(result.Verdict), Passed: result.Counts.Passed, Failed: result.Counts.Failed,
		Skipped: result.Counts.Skipped,
		Clear:   standing && result.Verdict != Unknown, Edited: was.Last == nil || was.Last.Tree != result.Tree}
	if result.Task != "" {
		c.Task = project.Key(result.Task)
	}
	known := map[string]bool{}
	for _, earlier := range []*Result{was.Last, was.Standing} {
		for i := 0; earlier != nil && i < len(earlier.Findings); i++ {
			if f := earlier.Findings[i]; f.Blocks() {
				known[f.subject()] = true
			}
		}
	}
	for _, f := range result.Findings {
		c.Clear = c.Clear && !f.Blocks()
		if (f.Kind == Regressed || f.Kind == Broken || f.Hides) && !known[f.subject()] {
			c.Caught++
		}
	}
	if !t.idle || c.Edited {
		t.project.Record(usagelog.Event{Kind: usagelog.Checked, ID: t.project.Worktree(), Check: c})
	}
}

func (k *Checker) recordAccepted() {
	k.project.Record(usagelog.Event{Kind: usagelog.Accepted, ID: k.project.Worktree()})
}
