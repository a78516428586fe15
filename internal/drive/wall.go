package drive

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/lang"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/text"
)

// A Wall is why a drive, or its work on one task, cannot go on.
type Wall struct {
	Kind     WallKind `json:"kind"`
	Cause    string   `json:"cause"`
	Evidence string   `json:"evidence,omitempty"`
	Lift     string   `json:"lift"`
	// Standing identifies the circumstances. While they last, so does the wall.
	Standing string `json:"standing,omitempty"`
}

// A WallKind names a wall.
type WallKind string

// The walls; docs/drive.md explains each.
const (
	Rounds       WallKind = "rounds"
	Time         WallKind = "time"
	Unmeasured   WallKind = "spend unknown"
	Budget       WallKind = "budget"
	Host         WallKind = "host"
	MissingTool  WallKind = "missing tool"
	Login        WallKind = "login"
	Commit       WallKind = "commit refused"
	Replans      WallKind = "replans"
	Waiting      WallKind = "stalled waiting"
	Unapproved   WallKind = "approval"
	NoPlan       WallKind = "no plan"
	Tries        WallKind = "tries"
	NoProgress   WallKind = "no progress"
	Tension      WallKind = "tension"
	Scope        WallKind = "scope"
	Irreversible WallKind = "irreversible"
	NeedsPerson  WallKind = "person"
)

// Word is the wall's name in the user's language.
func (k WallKind) Word() string { return lang.T(lang.Text(k)) }

// These are the words that the catalogue must hold for Word.
var _ = [...]lang.Text{
	lang.Text(Rounds), lang.Text(Time), lang.Text(Unmeasured), lang.Text(Budget), lang.Text(Host),
	lang.Text(MissingTool), lang.Text(Login), lang.Text(Commit), lang.Text(Replans), lang.Text(Waiting),
	lang.Text(Unapproved), lang.Text(NoPlan), lang.Text(Tries), lang.Text(NoProgress), lang.Text(Tension),
	lang.Text(Scope), lang.Text(Irreversible), lang.Text(NeedsPerson),
}

func (w *Wall) Error() string { return string(w.Kind) + ": " + w.Cause }

func wall(kind WallKind, cause, evidence, lift string) *Wall {
	return &Wall{Kind: kind, Cause: cause, Evidence: text.Cut(secret.Mask(strings.TrimSpace(text.Plain(evidence))), 2000), Lift: lift}
}

// free reports whether finding out if the wall still stands costs no tokens.
func (w *Wall) free() bool {
	return slices.Contains([]WallKind{Rounds, Time, Budget, MissingTool, Commit, Waiting, Unapproved}, w.Kind)
}

// The limits that no flag moves.
const (
	mostTries       = 3
	mostReplans     = 3
	mostRefutations = 2
)

// limit returns the wall that one more round would run into. A new task must
// also fit in what is left of the budget.
func (r *Run) limit(newTask bool) *Wall {
	l := r.Settings.Limits
	switch {
	case r.Rounds >= l.Rounds:
		return wall(Rounds, fmt.Sprintf("all %d rounds are used", l.Rounds), "", "belay drive --max-rounds N, with a larger N")
	case r.Elapsed >= l.Time:
		return r.outOfTime("")
	}
	return r.overBudget(newTask)
}

func (r *Run) overBudget(newTask bool) *Wall {
	l, done := r.Settings.Limits, float64(r.commits())
	for _, b := range []struct {
		spent, most float64
		unit, flag  string
	}{{float64(r.Spent.Tokens), float64(l.Tokens), "%.0f tokens", "--max-tokens"}, {r.Spent.Cost, l.Cost, "$%.2f", "--max-cost"}} {
		evidence, lift := fmt.Sprintf(b.unit+" of "+b.unit+" spent", b.spent, b.most), "belay drive "+b.flag+" N, with a larger N"
		switch {
		case b.most == 0:
		case b.spent >= b.most:
			return wall(Budget, "the budget is spent", evidence, lift)
		case newTask && done > 0 && b.most-b.spent < b.spent/done:
			return wall(Budget, "what is left of the budget will not cover another task", evidence+fmt.Sprintf(", about "+b.unit+" a task", b.spent/done), lift)
		}
	}
	return nil
}

func (r *Run) outOfTime(evidence string) *Wall {
	return wall(Time, "the time limit of "+r.Settings.Limits.Time.Round(time.Second).String()+" is reached", evidence, "belay drive --max-time TIME, with a longer time")
}

// stuck returns the wall that a task's failed tries add up to, if any.
func (j *Job) stuck() *Wall {
	tries := slices.DeleteFunc(slices.Clone(j.Tries), func(t Try) bool { return t.Failed == "" })
	n := len(tries)
	if n == 0 {
		return nil
	}
	last := tries[n-1]
	lift := "settle it or change the plan, then run: belay task reopen " + j.Slug + " && belay drive"
	evidence := last.Failed
	if len(last.Refused) > 0 {
		evidence += "\nThe agent was refused: " + strings.Join(last.Refused, "; ") + ". --allow TOOL permits more."
	}
	switch {
	case last.Stopped != "":
		return wall(Irreversible, "the agent wanted an action that cannot be undone", last.Stopped, "do that yourself if it is right; "+lift)
	case n >= 3 && len(last.Open) > 0 && slices.Equal(last.Open, tries[n-3].Open) && !slices.Equal(last.Open, tries[n-2].Open):
		return wall(Tension, "each fix breaks what the one before had mended", tries[n-2].Failed+"\nand then again:\n"+evidence, lift)
	case n >= 2 && !last.Erred && !tries[n-2].Erred && last.Tree == tries[n-2].Tree:
		return wall(NoProgress, "a second try changed nothing", evidence, lift)
	case n >= mostTries:
		return wall(Tries, "three tries failed", evidence, lift)
	}
	return nil
}
