package overview

import (
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/lifecycle"
)

// Cases gives a task's cases as they stood at the last check that still holds.
func Cases(e *task.Entry) []verdict.Case {
	cases := []verdict.Case{}
	for i, c := range e.Cases {
		cases = append(cases, verdict.Case{
			Text: c.Text, Binding: string(c.Binding), Target: c.Target, Line: c.Line, Standing: lifecycle.Standing(e, i),
		})
		cases[i].Weak = cases[i].Standing == verdict.Verified && i < len(e.Proof.Weak) && e.Proof.Weak[i]
	}
	return cases
}

// Evidenced is Cases with what the last check found for each, and that check.
// Last is nil if the check was of another task, or no longer holds.
func Evidenced(d *lifecycle.Desk, e *task.Entry) (cases []verdict.Case, last *verdict.Result, err error) {
	cases = Cases(e)
	if last, err = d.Checker.Last(); last == nil || last.Task != e.Slug || e.Stale {
		return cases, nil, err
	}
	for i, c := range cases {
		if i < len(last.Cases) && last.Cases[i].Text == c.Text && last.Cases[i].Standing == c.Standing {
			cases[i] = last.Cases[i]
		}
	}
	return cases, last, err
}
