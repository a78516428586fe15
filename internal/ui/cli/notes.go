package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/task/notes"
)

func (a *app) notes() *cobra.Command {
	return parent("notes", "Keep decisions, a glossary, a map and an agenda in the repository",
		parent("decision", "Record choices and their reasons", a.decisionAdd(), a.decisionList(), a.decisionShow(),
			a.decisionRetire()),
		parent("term", "Keep the project's glossary", a.termAdd(), a.termList(), a.termShow()),
		parent("map", "Keep the map of the code in step with it", a.mapStatus(), a.mapStamp()),
		parent("agenda", "Queue the questions that a person must decide", a.agendaShow(), a.agendaAdd(), a.agendaAnswer()))
}

// withNotes makes a command that works on the project's notes.
func (a *app) withNotes(
	use, short string, do func(ctx context.Context, b *notes.Book, args []string) error,
) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		place, err := a.place()
		if err != nil {
			return err
		}
		return do(cmd.Context(), notes.Open(place), args)
	}}
}

// reportText is report for an answer of plain text, unless err is set.
func (a *app) reportText(value any, said string, err error) error {
	if err != nil {
		return err
	}
	return a.report(value, func() { a.say("%s", said) })
}

func eachLine[T fmt.Stringer](all []T, none string) string {
	if len(all) == 0 {
		return none
	}
	lines := make([]string, len(all))
	for i, one := range all {
		lines[i] = text.Line(one.String())
	}
	return strings.Join(lines, "\n")
}

func (a *app) decisionAdd() *cobra.Command {
	var body string
	cmd := a.withNotes("add TITLE...", "Record a decision", func(_ context.Context, b *notes.Book, args []string) error {
		if body == "-" {
			piped, err := io.ReadAll(io.LimitReader(a.in, notes.MaxSize+1))
			if err != nil {
				return err
			}
			body = string(piped)
			if len(body) > notes.MaxSize {
				return i18n.Errorf("the body is over 1 MB; shorten it")
			}
		}
		d, added, err := b.AddDecision(notes.Decision{Title: strings.Join(args, " "), Body: body})
		return a.reportText(map[string]any{"decision": d, "added": added}, notes.Added(added, "decision "+d.ID, d.File), err)
	})
	cmd.Flags().StringVar(&body, "body", "", "the reasons and the options turned down, as `TEXT`, or - for standard input")
	return cmd
}

func (a *app) decisionList() *cobra.Command {
	var all bool
	cmd := a.withNotes("list", "List the decisions that hold", func(_ context.Context, b *notes.Book, _ []string) error {
		found, err := b.Decisions()
		found = slices.DeleteFunc(found, func(d notes.Decision) bool { return !all && !d.Active() })
		return errors.Join(a.reportText(map[string]any{"decisions": found},
			eachLine(found, "No decision holds. Add one with: belay notes decision add TITLE"), nil), err)
	})
	cmd.Flags().BoolVar(&all, "all", false, "list retired ones too")
	return cmd
}

func (a *app) decisionShow() *cobra.Command {
	return a.withNotes("show ID", "Show a decision in full", func(_ context.Context, b *notes.Book, args []string) error {
		d, err := b.Decision(args[0])
		return a.reportText(d, d.Detail(), err)
	})
}

func (a *app) decisionRetire() *cobra.Command {
	var reason, successor string
	cmd := a.withNotes("retire ID", "Stop offering a decision; its file stays",
		func(_ context.Context, b *notes.Book, args []string) error {
			d, err := b.Retire(args[0], reason, successor)
			return a.reportText(d, d.String(), err)
		})
	cmd.Flags().StringVar(&reason, "reason", "", "why it no longer holds, as `TEXT`")
	cmd.Flags().StringVar(&successor, "successor", "", "the `ID` of the decision that replaces it")
	return cmd
}

func (a *app) termAdd() *cobra.Command {
	var avoid []string
	cmd := a.withNotes("add NAME DEFINITION", "Define a term",
		func(_ context.Context, b *notes.Book, args []string) error {
			added, err := b.AddTerm(notes.Term{Name: args[0], Definition: args[1], Avoid: avoid})
			return a.reportText(map[string]any{"added": added}, notes.Added(added, text.Line(args[0]), notes.GlossaryFile), err)
		})
	cmd.Flags().StringArrayVar(&avoid, "avoid", nil, "a `WORD` not to use for it; may be repeated")
	return cmd
}

func (a *app) termList() *cobra.Command {
	return a.withNotes("list", "List the terms", func(_ context.Context, b *notes.Book, _ []string) error {
		terms, err := b.Terms()
		return a.reportText(map[string]any{"terms": terms},
			eachLine(terms, "There are no terms yet. Add one with: belay notes term add NAME DEFINITION"), err)
	})
}

func (a *app) termShow() *cobra.Command {
	return a.withNotes("show NAME...", "Show a term, by its name or a word to avoid",
		func(_ context.Context, b *notes.Book, args []string) error {
			terms, err := b.Term(strings.Join(args, " "))
			return a.reportText(map[string]any{"terms": terms}, eachLine(terms, ""), err)
		})
}

func (a *app) mapStatus() *cobra.Command {
	return a.withNotes("status", "List the parts that changes have touched",
		func(ctx context.Context, b *notes.Book, _ []string) error {
			s, err := b.Map(ctx)
			return a.reportText(s, s.String(), err)
		})
}

func (a *app) mapStamp() *cobra.Command {
	var covers []string
	cmd := a.withNotes("stamp PART", "Record that a part describes the current commit",
		func(ctx context.Context, b *notes.Book, args []string) error {
			commit, err := b.Stamp(ctx, args[0], covers)
			return a.reportText(map[string]any{"part": args[0], "commit": commit},
				fmt.Sprintf("Stamped %s with %.12s.", args[0], commit), err)
		})
	cmd.Args = atMostOne("give one part, and put each glob in quotes after its own --covers")
	cmd.Flags().StringArrayVar(&covers, "covers", nil,
		"a folder or `GLOB` that the part is about, from the project's root; may be repeated")
	return cmd
}

func (a *app) agendaShow() *cobra.Command {
	return a.withNotes("show", "Show the agenda, with each question's number",
		func(_ context.Context, b *notes.Book, _ []string) error {
			agenda, err := b.Agenda()
			if err != nil {
				return err
			}
			return a.reportText(agenda, agenda.String(), nil)
		})
}

func (a *app) agendaAdd() *cobra.Command {
	return a.withNotes("add destination|open|vague|out TEXT...", "Put something on the agenda",
		func(_ context.Context, b *notes.Book, args []string) error {
			added, err := b.Ask(args[0], strings.Join(args[1:], " "))
			return a.reportText(map[string]any{"added": added}, notes.Added(added, "it", notes.AgendaFile), err)
		})
}

func (a *app) agendaAnswer() *cobra.Command {
	var build bool
	cmd := &cobra.Command{Use: "answer N TEXT...", Short: "Answer a question, which makes it a decision",
		RunE: a.inProject(func(cmd *cobra.Command, args []string, p *project.Project) (err error) {
			r := notes.Reply{Text: strings.Join(args[1:], " ")}
			if r.Number, err = notes.QuestionNumber(args[0]); err != nil {
				return i18n.Errorf("%q is not a question's number; see belay notes agenda show", args[0])
			}
			if r.By, err = a.person(cmd); err != nil {
				return err
			}
			if build {
				r.FileTask = lifecycle.Filer(cmd.Context(), p)
			}
			done, err := notes.Open(p.Place).Answer(r)
			return a.reportText(done, done.String(), err)
		})}
	cmd.Flags().BoolVar(&build, "task", false, "also file a planned task to carry it out")
	return cmd
}
