package drive

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
)

// A Wall is why a drive, or its work on one task, cannot go on.
type Wall struct {
	Kind     WallKind `json:"kind"`
	Cause    string   `json:"cause"`
	Evidence string   `json:"evidence,omitempty"`
	Lift     string   `json:"lift"`
	// Standing is the drive's fingerprint when it met the wall. The wall stays until that changes.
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
	Uncarried    WallKind = "left out"
	Tangled      WallKind = "your edits"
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
func (k WallKind) Word() string { return i18n.T(i18n.Text(k)) }

// These are the words that the catalogue must hold for Word.
var _ = [...]i18n.Text{
	i18n.Text(Rounds), i18n.Text(Time), i18n.Text(Unmeasured), i18n.Text(Budget), i18n.Text(Host),
	i18n.Text(MissingTool), i18n.Text(Login), i18n.Text(Commit), i18n.Text(Replans), i18n.Text(Waiting),
	i18n.Text(Unapproved), i18n.Text(NoPlan), i18n.Text(Tries), i18n.Text(NoProgress), i18n.Text(Tension),
	i18n.Text(Scope), i18n.Text(Irreversible), i18n.Text(NeedsPerson), i18n.Text(Uncarried), i18n.Text(Tangled),
}

func (w *Wall) Error() string { return w.Kind.Word() + ": " + w.Cause }

func wall(kind WallKind, cause, evidence, lift string) *Wall {
	return &Wall{Kind: kind, Cause: cause,
		Evidence: text.Cut(secret.Mask(strings.TrimSpace(text.Plain(evidence))), 2000), Lift: lift}
}

// freeToRetry reports whether finding out if the wall still stands costs no tokens.
func (w *Wall) freeToRetry() bool {
	return slices.Contains([]WallKind{Rounds, Time, Budget, MissingTool, Commit, Waiting, Unapproved, Uncarried,
		Tangled}, w.Kind)
}

// The limits that no flag moves.
const (
	maxTries       = 3
	maxReplans     = 3
	maxRefutations = 2
)

// limit returns the wall that one more round would run into. A new task must
// also fit in what is left of the budget.
func (r *Run) limit(newTask bool) *Wall {
	l := r.Settings.Limits
	switch {
	case r.Rounds >= l.Rounds:
		return wall(Rounds, i18n.F("all %d rounds are used", l.Rounds), "",
			i18n.T("belay drive --max-rounds N, with a larger N"))
	case r.Elapsed >= l.Time:
		return r.outOfTime("")
	}
	return r.overBudget(newTask)
}

func (r *Run) overBudget(newTask bool) *Wall {
	l, done := r.Settings.Limits, float64(r.commits())
	tokens := func(n float64) string { return i18n.F("%.0f tokens", n) }
	dollars := func(n float64) string { return fmt.Sprintf("$%.2f", n) }
	for _, b := range []struct {
		spent, limit float64
		amount       func(float64) string
		flag         string
	}{{float64(r.Spent.Tokens), float64(l.Tokens), tokens, "--max-tokens"},
		{r.Spent.Cost, l.Cost, dollars, "--max-cost"}} {
		evidence, lift := i18n.F("%s of %s spent", b.amount(b.spent), b.amount(b.limit)),
			i18n.F("belay drive %s N, with a larger N", b.flag)
		switch {
		case b.limit == 0:
		case b.spent >= b.limit:
			return wall(Budget, i18n.T("the budget is spent"), evidence, lift)
		case newTask && done > 0 && b.limit-b.spent < b.spent/done:
			return wall(Budget, i18n.T("what is left of the budget will not cover another task"),
				i18n.F("%s, about %s a task", evidence, b.amount(b.spent/done)), lift)
		}
	}
	return nil
}

func (r *Run) outOfTime(evidence string) *Wall {
	return wall(Time, i18n.F("the time limit of %s is reached", r.Settings.Limits.Time.Round(time.Second).String()),
		evidence, i18n.T("belay drive --max-time TIME, with a longer time"))
}

// stuck returns the wall that a task's failed tries add up to, if any.
// again is the command that retries the task.
func (j *Job) stuck(again string) *Wall {
	tries := slices.DeleteFunc(slices.Clone(j.Tries), func(t Try) bool { return t.Failed == "" })
	n := len(tries)
	if n == 0 {
		return nil
	}
	last := tries[n-1]
	lift := i18n.F("settle it or change the plan, then run: %s", again)
	evidence := last.Failed
	if len(last.Refused) > 0 {
		evidence += i18n.F("\nThe agent was refused: %s. --allow TOOL permits more.", strings.Join(last.Refused, "; "))
	}
	switch {
	case last.Stopped != "":
		return wall(Irreversible, i18n.T("the agent wanted an action that cannot be undone"), last.Stopped,
			i18n.F("do that yourself if it is right; %s", lift))
	case n >= 3 && len(last.Open) > 0 && slices.Equal(last.Open, tries[n-3].Open) &&
		!slices.Equal(last.Open, tries[n-2].Open):
		return wall(Tension, i18n.T("each fix breaks what the one before had mended"),
			i18n.F("%s\nand then again:\n%s", tries[n-2].Failed, evidence), lift)
	case n >= 2 && !last.Erred && !tries[n-2].Erred && last.Tree == tries[n-2].Tree:
		return wall(NoProgress, i18n.T("a second try changed nothing"), evidence, lift)
	case n >= maxTries:
		return wall(Tries, i18n.T("three tries failed"), evidence, lift)
	}
	return nil
}
