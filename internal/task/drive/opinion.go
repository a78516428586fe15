package drive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/task/lifecycle"
)

func (d *driver) judging() lifecycle.Judging {
	return lifecycle.Judging{Host: d.host.Name(), CrossCheck: d.run.Settings.CrossCheck}
}

// criticise has the judge read each new plan. What it suggests shows in the approval.
func (d *driver) criticise(ctx context.Context) error {
	if d.run.Settings.NoJudge {
		return nil
	}
	for _, slug := range d.run.Filed {
		if w := d.limit(false); w != nil {
			return w
		}
		opinion, err := d.main.JudgePlan(ctx, slug, d.judging())
		if err != nil {
			return err
		}
		_ = d.spend(opinion.Usage) // going over the budget is caught before the next call
		if !opinion.Judged {
			d.tell(Event{Task: slug, Step: "judge", Text: i18n.F("the plan is not judged: %s", opinion.Why)})
		}
		for _, point := range opinion.Points {
			d.tell(Event{Task: slug, Step: "judge", Text: point.Text})
		}
	}
	return nil
}

// secondOpinion lets the checker try to refute work that has passed. It can send
// the work back twice. Work can pass without its opinion, and never passes because of it.
func (w *worker) secondOpinion(ctx context.Context, result *verdict.Result) error {
	var risks []string
	for _, f := range result.Findings {
		if f.Kind == verdict.Flaky {
			risks = append(risks, i18n.F("%s is flaky", f.Name()))
		}
	}
	red := slices.DeleteFunc(slices.Clone(result.Findings), func(f verdict.Finding) bool {
		return f.Kind != verdict.Preexisting
	})
	if len(red) > 0 {
		risks = append(risks, i18n.F("failing before the task, and still: %s", verdict.Brief(red)))
	}
	if !w.run.Settings.NoJudge {
		if err := w.step(w.job, "checker", ""); err != nil {
			return err
		}
		opinion, err := w.desk.Refute(ctx, w.job.Slug, w.judging())
		if err != nil {
			return err
		}
		_ = w.spend(opinion.Usage) // finished work may still land, even over the budget
		if len(opinion.Points) > 0 {
			var points strings.Builder
			for _, p := range opinion.Points {
				fmt.Fprintf(&points, "- %s:%d: %s\n", p.File, p.Line, p.Text)
			}
			if err := w.update(func(*Run) { w.job.Refuted++ }); err != nil {
				return err
			}
			if w.job.Refuted >= maxRefutations {
				return w.giveUp(NeedsPerson, i18n.T("the tests pass, but the checker has refuted the work twice"), points.String())
			}
			w.tell(Event{Task: w.job.Slug, Step: "refuted", Text: opinion.Points[0].Text})
			return w.fail(i18n.F("The tests pass, but a second model refutes the work. Mend what it has right:\n%s",
				points.String()), []string{"refuted"}, "refuted "+string(result.Tree))
		}
		if !opinion.Judged {
			risks = append(risks, i18n.F("the checker gave no opinion: %s", opinion.Why))
		}
		if opinion.Note != "" {
			risks = append(risks, opinion.Note)
		}
	}
	return w.update(func(*Run) { w.job.Cleared, w.job.Risks = true, risks })
}
