package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task/judge"
	"github.com/belay/belay/internal/task/judge/model"
	"github.com/belay/belay/internal/task/lifecycle"
)

const exitNotJudged = 4

func (a *app) judge() *cobra.Command {
	var j lifecycle.Judging
	cmd := &cobra.Command{
		Use:   "judge",
		Short: "Ask a second model about a plan or a change",
		Long: "Ask a second model about what no test shows. Its answer is advice, never proof.\n" +
			"On its own, this shows what the judge has spent today.",
		RunE: a.anywhere(func(_ *cobra.Command, _ []string, p *project.Project) error {
			return a.reportJudged(p, map[string]any{}, func() {})
		}),
	}
	cmd.PersistentFlags().StringVar(&j.Host, "host", "", "prefer the client `HOST`: "+hostChoices[host.Answerer]())
	cmd.AddCommand(a.judgePlan(&j), a.judgeDiff(&j), a.judgeCheck(&j), a.judgeScore(&j), a.judgeReplay(&j), a.judgeKey())
	return cmd
}

// judging makes the body of a command that asks about this project.
func (a *app) judging(
	j *lifecycle.Judging, do func(*cobra.Command, []string, *lifecycle.Desk) error,
) func(*cobra.Command, []string) error {
	return a.inProject(func(cmd *cobra.Command, args []string, p *project.Project) error {
		if err := parseHost(j); err != nil {
			return err
		}
		d, err := lifecycle.Open(p)
		if err != nil {
			return err
		}
		return do(cmd, args, d)
	})
}

// parseHost spells --host as the hosts do.
func parseHost(j *lifecycle.Judging) error {
	if j.Host == "" {
		return nil
	}
	h, err := hosts.Parse(j.Host)
	if err == nil {
		j.Host = h.Name()
	}
	return err
}

// reportJudged is report with the day's spending added.
func (a *app) reportJudged(p *project.Project, value map[string]any, show func()) error {
	asked, err := judge.Open(p, model.Choice{})
	if err != nil {
		return err
	}
	today, err := asked.Today()
	if err != nil {
		return err
	}
	value["today"] = today
	return a.report(value, func() {
		show()
		line := fmt.Sprintf("Today: %s, %d of %d tokens", text.Count(today.Calls, "call"), today.Tokens, today.Cap)
		if today.Cost > 0 {
			line += fmt.Sprintf(", $%.2f", today.Cost)
		}
		a.say("%s", painted{dim, line + "."})
	})
}

func (a *app) reportOpinion(p *project.Project, value any, o judge.Opinion, none, after string) error {
	if !o.Judged {
		a.exit = exitNotJudged
	}
	return a.reportJudged(p, map[string]any{"opinion": value}, func() {
		if o.Judged && len(o.Points) == 0 {
			a.say("%s", none)
		}
		a.showOpinion(o)
		if o.Judged && after != "" {
			a.say("%s", after)
		}
	})
}

func (t *terminal) showOpinion(o judge.Opinion) {
	if !o.Judged {
		t.say("%s %s", painted{yellow, "Not judged:"}, o.Why)
	}
	for i, p := range o.Points {
		t.say("%d. %s", i+1, text.Line(p.String()))
	}
	if o.Dropped > 0 {
		t.say("Dropped %s that belay could not place in the project.", text.Count(o.Dropped, "point"))
	}
	if o.Note != "" {
		t.say("%s", o.Note)
	}
	if o.Cached {
		t.say("%s", painted{dim, "This is the earlier answer; nothing was spent."})
	} else if o.Usage.Tokens > 0 {
		t.say("%s", painted{dim,
			strings.TrimSuffix(fmt.Sprintf("Spent %d tokens on %s", o.Usage.Tokens, o.Model), " on ") + "."})
	}
}

func (a *app) judgePlan(j *lifecycle.Judging) *cobra.Command {
	return &cobra.Command{
		Use:   "plan [SLUG]",
		Short: "Look for cases that a plan forgot, cannot test or does not need",
		RunE: a.judging(j, func(cmd *cobra.Command, args []string, d *lifecycle.Desk) error {
			o, err := d.JudgePlan(cmd.Context(), strings.Join(args, ""), *j)
			if err != nil {
				return err
			}
			after := ""
			if len(o.Points) > 0 {
				after = "While the plan waits, belay approve lets you take, defer or dismiss each."
			}
			return a.reportOpinion(d.Project, o, o, "The model has no suggestion.", after)
		}),
	}
}

func (a *app) judgeDiff(j *lifecycle.Judging) *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use:   "diff",
		Short: "Look for the same fault elsewhere, excess, and special-cased tests",
		RunE: a.judging(j, func(cmd *cobra.Command, _ []string, d *lifecycle.Desk) error {
			if err := notEmpty(cmd, "base"); err != nil {
				return err
			}
			advice, err := d.JudgeDiff(cmd.Context(), base, *j)
			if err != nil {
				return err
			}
			after := "Ripple: the model read " + text.Count(advice.Searched, "place") + " that the search found."
			if advice.Searched == 0 {
				after = "Ripple: not assessed, since the search found no caller or look-alike."
			}
			return a.reportOpinion(d.Project, advice, advice.Opinion, "The model has no advice.", after)
		}),
	}
	cmd.Flags().StringVar(&base, "base", "", "compare with the git revision `REF`")
	return cmd
}

func (a *app) judgeCheck(j *lifecycle.Judging) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [SLUG]",
		Short: "Have a model try to refute a task's cases",
		RunE: a.judging(j, func(cmd *cobra.Command, args []string, d *lifecycle.Desk) error {
			o, err := d.Refute(cmd.Context(), strings.Join(args, ""), *j)
			if err != nil {
				return err
			}
			if len(o.Points) > 0 {
				a.exit = 1
			}
			return a.reportOpinion(d.Project, o, o, "Not refuted. That proves nothing: belay check gives the verdict.", "")
		}),
	}
	cmd.Flags().BoolVar(&j.CrossCheck, "cross-check", false, "ask the other vendor's client")
	return cmd
}

func (a *app) judgeScore(j *lifecycle.Judging) *cobra.Command {
	return &cobra.Command{
		Use:   "score [SLUG...]",
		Short: "Grade finished tasks against the plans that they had",
		RunE: a.judging(j, func(cmd *cobra.Command, args []string, d *lifecycle.Desk) error {
			scores, err := d.Score(cmd.Context(), args, *j)
			if err != nil {
				return err
			}
			for _, s := range scores {
				if !s.Judged {
					a.exit = exitNotJudged
				}
			}
			return a.reportJudged(d.Project, map[string]any{"scores": scores}, func() {
				if len(scores) == 0 {
					a.say("No task is finished yet.")
				}
				for _, s := range scores {
					a.say("%s: %s", painted{bold, s.Slug}, s.Grade)
					a.showOpinion(s.Opinion)
				}
			})
		}),
	}
}

func (a *app) judgeReplay(j *lifecycle.Judging) *cobra.Command {
	var samples int
	var examples bool
	cmd := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Ask recorded questions again, and exit 1 if an outcome flips",
		RunE: a.anywhere(func(cmd *cobra.Command, args []string, p *project.Project) error {
			if samples < 1 || samples > 15 {
				return i18n.Errorf("--samples takes a number from 1 to 15")
			}
			if err := parseHost(j); err != nil {
				return err
			}
			asked, err := judge.Open(p, model.Choice{Host: j.Host})
			if err != nil {
				return err
			}
			records, err := a.records(asked, args, examples)
			if err != nil {
				return err
			} else if len(records) == 0 {
				return i18n.Errorf("there is nothing to replay; record with `belay config --user judge.record true`, or try " +
					"--examples")
			}
			var all []judge.Replayed
			flipped, unjudged := 0, 0
			for _, record := range records {
				r := asked.Replay(cmd.Context(), record, samples)
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				all = append(all, r)
				if r.Flipped {
					flipped++
					a.aside().say("%s %s: was %s, is %s", painted{red, "Flipped"}, text.Line(r.Name), r.Expect, r.Got)
				} else if r.Got == "" {
					unjudged++
					a.aside().say("%s %s: %s", painted{yellow, "Not judged"}, text.Line(r.Name), r.Why)
				}
			}
			if flipped > 0 {
				a.exit = 1
			} else if unjudged > 0 {
				a.exit = exitNotJudged
			}
			return a.reportJudged(p, map[string]any{"replayed": all}, func() {
				a.say("%d the same, %d flipped, %d not judged.", len(all)-flipped-unjudged, flipped, unjudged)
			})
		}),
	}
	cmd.Flags().IntVar(&samples, "samples", 1, "ask up to `N` times, and go by the majority")
	cmd.Flags().BoolVar(&examples, "examples", false, "replay belay's own model-labelled examples")
	return cmd
}

func (a *app) records(asked *judge.Judge, args []string, examples bool) ([]judge.Record, error) {
	switch {
	case examples && len(args) > 0:
		return nil, i18n.Errorf("give a file or --examples, not both")
	case examples:
		return judge.ParseRecords("the examples", judge.Examples)
	case len(args) == 0:
		return asked.Recorded()
	}
	file := a.fromDir(args[0])
	if info, err := os.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > 64<<20) {
		return nil, i18n.Errorf("%s is not a file of at most 64 MB", args[0])
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return judge.ParseRecords(args[0], text.Decode(data))
}
