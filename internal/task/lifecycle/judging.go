package lifecycle

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/judge"
	"github.com/belay/belay/internal/task/judge/model"
)

// Judging says whom to ask.
type Judging struct {
	// Host is the client to prefer, and CrossCheck asks for the other vendor's.
	Host       string
	CrossCheck bool
}

func (d *Desk) judge(j Judging) (*judge.Judge, error) {
	return judge.Open(d.Project, model.Choice{Host: j.Host, Other: j.CrossCheck})
}

// reading runs do with a judge and a snapshot to read from.
func (d *Desk) reading(
	ctx context.Context, j Judging, tree git.Tree, do func(*judge.Judge, *judge.Source) error,
) error {
	asked, err := d.judge(j)
	if err != nil {
		return err
	}
	source, err := judge.OpenSource(ctx, d.Project.Repo, d.Checker.Trees(), tree)
	if err != nil {
		return err
	}
	defer source.Close()
	return do(asked, source)
}

func (d *Desk) find(ctx context.Context, slug string) (*task.Entry, error) {
	b, err := d.Board(ctx)
	if err != nil {
		return nil, err
	}
	return Find(b, slug)
}

func planOf(t *task.Task) judge.Plan { return judge.Plan{File: t.File, Text: t.Text()} }

// JudgePlan asks what a plan forgot. The points then show in the plan's approval.
// In every call of the judge, a model's failure gives an Opinion with Judged false, never an error.
func (d *Desk) JudgePlan(ctx context.Context, slug string, j Judging) (judge.Opinion, error) {
	e, err := d.find(ctx, slug)
	if err != nil {
		return judge.Opinion{}, err
	}
	asked, err := d.judge(j)
	if err != nil {
		return judge.Opinion{}, err
	}
	return asked.Plan(ctx, planOf(e.Task), e.Hash())
}

// Refute asks the checker to refute a started task. It changes no verdict. A caller may
// send work back over the points that it raises, but a lack of points proves nothing.
func (d *Desk) Refute(ctx context.Context, slug string, j Judging) (o judge.Opinion, err error) {
	e, err := d.find(ctx, slug)
	if err != nil {
		return o, err
	} else if e.Base == nil {
		return o, refuse("%s is not under way here, so it has no change to check; `belay task start %[1]s` starts it", e.Slug)
	}
	current, err := d.Checker.Trees().Snapshot(ctx)
	if err != nil {
		return o, err
	}
	base, err := d.Checker.Trees().Follow(ctx, *e.Base)
	if err != nil {
		return o, err
	}
	last, err := d.Checker.Last()
	if err != nil {
		return o, err
	}
	run := ""
	if last != nil && last.Task == e.Slug && (last.Tree == current || !d.Checker.Since(ctx)(last.Tree)) {
		run = describeRun(last)
	}
	attempt := approval.Hash(d.Project.Worktree(), e.Slug, fmt.Sprint(e.Started.Unix()))
	err = d.reading(ctx, j, current, func(asked *judge.Judge, source *judge.Source) (err error) {
		o, err = asked.Refute(ctx, source, base, planOf(e.Task), run, attempt)
		return err
	})
	return o, err
}

// describeRun words a check for the checker: how each case stood, and the output of what did not pass.
func describeRun(r *verdict.Result) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n%d passed, %d failed, %d skipped\n", r.Headline(), r.Counts.Passed, r.Counts.Failed,
		r.Counts.Skipped)
	for _, c := range r.Cases {
		fmt.Fprintf(&out, "case on line %d (%s %s): %s. %s\n", c.Line, c.Binding, c.Target, string(c.Wording()), c.Detail)
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "%s: %s\n%s\n", f.Kind, f.Title(), f.Message)
	}
	return out.String()
}

// JudgeDiff asks for advice on the change since ref, or since a check's base.
func (d *Desk) JudgeDiff(ctx context.Context, ref string, j Judging) (a judge.Advice, err error) {
	base, current, err := d.Checker.Sides(ctx, ref)
	if err != nil {
		return a, err
	}
	var plan judge.Plan
	if e, err := d.find(ctx, ""); err == nil && ref == "" { // with no task, nothing says what was asked for
		plan = planOf(e.Task)
	}
	err = d.reading(ctx, j, current, func(asked *judge.Judge, source *judge.Source) (err error) {
		a, err = asked.Diff(ctx, source, base.Tree, plan)
		return err
	})
	return a, err
}

// AdviseOnStop is JudgeDiff in words for the user, and empty if there is nothing new to say.
func (d *Desk) AdviseOnStop(ctx context.Context, j Judging) string {
	a, err := d.JudgeDiff(ctx, "", j)
	if err != nil {
		return i18n.F("the change is not judged: %s", err.Error())
	}
	mark := d.Project.Path("advised")
	if last, _ := os.ReadFile(mark); a.Change == "" || string(last) == a.Change {
		return ""
	} else if !a.Judged {
		return i18n.F("the change is not judged: %s", a.Why)
	}
	_ = os.WriteFile(mark, []byte(a.Change), 0o600) // at worst the advice is given again
	if len(a.Points) == 0 {
		return ""
	}
	said := []string{i18n.T("a second model's advice, which proves nothing:")}
	for _, p := range a.Points {
		said = append(said, p.String())
	}
	return strings.Join(said, "\n")
}

// fileReader returns what reads the ::file cases of one check.
func (d *Desk) fileReader() func(context.Context, git.Tree, *verdict.Case) error {
	var asked *judge.Judge
	return func(ctx context.Context, tree git.Tree, c *verdict.Case) (err error) {
		if asked == nil {
			if asked, err = d.judge(Judging{}); err != nil {
				return err
			}
		}
		source, err := judge.OpenSource(ctx, d.Project.Repo, d.Checker.Trees(), tree)
		if err != nil {
			return err
		}
		defer source.Close()
		switch o := asked.File(ctx, source, c.Target, c.Text); {
		case !o.Judged:
			c.Detail += i18n.F(" Not judged: %s.", strings.TrimSuffix(o.Why, "."))
		case len(o.Points) == 0:
			c.Standing, c.Detail = verdict.Reviewed, i18n.F("A model read %s and agrees; no test shows it.", c.Target)
		case o.Points[0].Kind == judge.Refused:
			c.Standing, c.Detail = verdict.NotProved, o.Points[0].Text
		default:
			c.Standing, c.Detail = verdict.NotProved, i18n.F("A model read %s and disagrees: %s", c.Target, o.Points[0].Text)
		}
		return nil
	}
}
