package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/ui/overview"
)

func (a *app) task() *cobra.Command {
	return parent("task", "Plan work as cases, and prove each before it is done",
		a.taskAdd(), a.taskList(), a.taskShow(), a.taskStart(), a.taskDone(), a.taskBlock(), a.taskDefer(), a.taskDrop(),
		a.taskReopen(), a.taskRetro(), a.taskQuick())
}

// withTasks makes a command that works on the project's tasks.
func (a *app) withTasks(
	use, short string, do func(ctx context.Context, d *lifecycle.Desk, args []string) error,
) *cobra.Command {
	return &cobra.Command{Use: use, Short: short,
		RunE: a.inProject(func(cmd *cobra.Command, args []string, p *project.Project) error {
			d, err := lifecycle.Open(p)
			if err != nil {
				return err
			}
			return do(cmd.Context(), d, args)
		})}
}

func first(args []string) string { return strings.Join(args[:min(1, len(args))], "") }

func (a *app) taskAdd() *cobra.Command {
	var from string
	cmd := a.withTasks("add FILE|-", "File a plan as a task, named after its title",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			if from != "" {
				return a.addFrom(ctx, d, append([]string{from}, args...)) // the shell may have expanded the glob
			}
			name, path := args[0], a.fromDir(args[0])
			var content []byte
			var err error
			if name == "-" {
				name = "stdin"
				content, err = io.ReadAll(io.LimitReader(a.in, task.MaxSize+1))
			} else {
				content, err = lifecycle.ReadPlan(os.DirFS(filepath.Dir(path)), filepath.Base(path))
				if fault, ok := errors.AsType[*fs.PathError](err); ok {
					fault.Path = name
				}
			}
			if err != nil {
				return err
			}
			t, err := d.Add(ctx, name, content)
			if err != nil {
				return err
			}
			return a.report(t, func() {
				a.speak("Added %s, with %s.", t.File, i18n.Count(len(t.Cases), "%d case"))
				for _, warning := range t.Warnings {
					a.say("%s %s", painted{yellow, i18n.T("note:")}, warning)
				}
				a.speak("A person approves it with: belay approve %s", t.Slug)
			})
		})
	cmd.Args = unlessFlag("from")
	cmd.Example = "  belay task add plan.md\n  belay task add --from 'docs/specs/*.md'"
	cmd.Flags().StringVar(&from, "from", "",
		"make one task of each document that `GLOB` matches; a rerun adds only new ones")
	return cmd
}

func (a *app) addFrom(ctx context.Context, d *lifecycle.Desk, globs []string) error {
	all := []lifecycle.Sourced{}
	for _, glob := range globs {
		tasks, err := d.AddFrom(ctx, a.dir, glob)
		if err != nil {
			return err
		}
		all = append(all, tasks...)
	}
	return a.report(map[string]any{"tasks": all}, func() {
		for _, t := range all {
			switch {
			case t.New:
				a.speak("added %s, from %s", t.Slug, t.Source)
			case t.Revised:
				a.speak("kept  %s, from %s, which has changed; edit the task or add a follow-up", t.Slug, t.Source)
			default:
				a.speak("kept  %s, from %s", t.Slug, t.Source)
			}
		}
	})
}

// stateWidth is the width of the column of states.
func stateWidth() int { return max(9, text.Width(task.Claimed.Word())) }

func (a *app) taskList() *cobra.Command {
	return a.withTasks("list", "List every task with its state",
		func(ctx context.Context, d *lifecycle.Desk, _ []string) error {
			b, err := d.Board(ctx)
			if err != nil {
				return err
			}
			if len(b.Problems) > 0 {
				a.exit = 1
			}
			return a.report(b, func() {
				open, closed := overview.Listed(b)
				for _, e := range open {
					a.say("%s %s", painted{bold, text.Pad(e.State.Word(), stateWidth())}, text.Line(overview.LineOf(e).String()))
				}
				for _, e := range closed {
					a.say("%s", painted{dim,
						fmt.Sprintf("%s %s: %s", text.Pad(e.State.Word(), stateWidth()), e.Slug, text.Line(e.Title))})
				}
				for _, problem := range b.Problems {
					a.say("%s %s", painted{red, i18n.T("error:")}, problem.Error())
				}
				if len(b.Entries)+len(b.Problems) == 0 {
					a.speak("There are no tasks yet. Ask your agent to plan one, or run: belay task add FILE")
				}
			})
		})
}

func (a *app) taskShow() *cobra.Command {
	return a.withTasks("show [SLUG]", "Show a task, and how each case stands",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			b, err := d.Board(ctx)
			if err != nil {
				return err
			}
			e, err := lifecycle.Find(b, first(args))
			if err != nil {
				return err
			}
			return a.report(e, func() {
				a.say("%s (%s)\n\n%s", painted{bold, e.Slug + ": " + e.State.Word()}, e.File, e.Text())
				if e.State == task.Done {
					a.say("%s", e.Receipt)
				} else {
					a.showCases(overview.Cases(e))
				}
				if e.Reason != "" {
					a.speak("Blocked: %s", e.Reason)
				}
				if len(e.Waits) > 0 {
					a.speak("It waits for %s.", strings.Join(e.Waits, ", "))
				}
				if e.Changed {
					a.speak("The plan has changed since it was approved; belay approve shows how.")
				}
				if e.Elsewhere {
					a.speak("It was finished in another clone; its receipt informs, and proves nothing here.")
				}
				for _, warning := range e.Warnings {
					a.say("%s %s", painted{yellow, i18n.T("note:")}, warning)
				}
			})
		})
}
