package work

import (
	"context"

	"github.com/belay/belay/internal/judge"
)

// Judging says whom to ask.
type Judging struct {
	// Host is the client to prefer, and CrossCheck asks for the other vendor's.
	Host       string
	CrossCheck bool
}

// JudgePlan asks what a plan forgot.
func (d *Desk) JudgePlan(context.Context, string, Judging) (judge.Opinion, error) {
	return judge.NotJudged("no model is connected"), nil
}

// Refute asks the checker to refute a started task.
func (d *Desk) Refute(context.Context, string, Judging) (judge.Opinion, error) {
	return judge.NotJudged("no model is connected"), nil
}
