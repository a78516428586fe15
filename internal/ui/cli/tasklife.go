package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/lifecycle"
)

// agentSession is the session whose shell this is, or empty for a person's.
func agentSession() string {
	if id := hosts.Session(os.Environ()); id != "" {
		return project.Key(id)
	}
	return ""
}

// did reports an action that has nothing to say but that it was done.
func (a *app) did(slug string, state task.State, sentence string) error {
	return a.report(map[string]any{"slug": task.Name(slug), "state": state}, func() { a.say("%s", sentence) })
}

func (a *app) taskStart() *cobra.Command {
	return a.withTasks("start SLUG", "Make an approved task the active one",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			e, err := d.Start(ctx, args[0], agentSession())
			if err != nil {
				return err
			}
			return a.did(e.Slug, e.State, i18n.F("Started: %s\n`belay check` shows how the cases stand, and `belay task done` "+
				"seals the task.", lifecycle.Brief(e)))
		})
}

func (a *app) taskDone() *cobra.Command {
	var all bool
	var retro string
	cmd := a.withTasks("done [SLUG]", "Run everything afresh, and seal the task if each case is proved",
		func(ctx context.Context, d *lifecycle.Desk, args []string) (err error) {
			if all && (len(args) > 0 || retro != "") {
				return i18n.Errorf("--all takes no slug and no retro")
			}
			update, stop := progress()
			req, sealings := check.Request{Env: os.Environ(), Progress: update}, make([]lifecycle.Sealing, 1)
			if all {
				sealings, err = d.DoneAll(ctx, req)
			} else {
				sealings[0], err = d.Done(ctx, first(args), retro, req)
			}
			stop()
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(sealings, func(s lifecycle.Sealing) bool { return !s.Sealed }); i >= 0 {
				a.exit = 1
				if sealings[i].Result != nil {
					a.exit = max(1, exitOf(sealings[i].Result.Verdict))
				}
			}
			var value any = map[string]any{"tasks": sealings}
			if !all {
				value = sealings[0]
			}
			return a.report(value, func() { a.showSealings(sealings, retro == "") })
		})
	cmd.Long = "Run every check afresh, slow ones too, and seal the task if the verdict is a pass and each case is " +
		"proved.\n\nExit status: 0 sealed; otherwise that of `belay check`, or 1."
	cmd.Flags().BoolVar(&all, "all", false, "seal every started task that is proved")
	cmd.Flags().StringVar(&retro, "retro", "", "add `TEXT` on what was learned to the receipt")
	return cmd
}

func (t *terminal) showSealings(sealings []lifecycle.Sealing, offerRetro bool) {
	for _, s := range sealings {
		if !s.Sealed {
			t.say("%s %s", painted{red, i18n.T("Not sealed:")}, s.Why())
			if s.Result != nil {
				t.showResult(s.Result)
			}
			continue
		}
		t.speak("%s %s, with its receipt in %s", painted{green, i18n.T("DONE:")}, s.Slug, s.File)
		t.showCases(s.Result.Cases)
		if offerRetro {
			t.speak("If it taught you something: belay task retro %s 'TEXT'", s.Slug)
		}
	}
	if len(sealings) == 0 {
		t.speak("No task has been started, so there is nothing to seal.")
	}
}

func (a *app) taskBlock() *cobra.Command {
	var reason string
	cmd := a.withTasks("block SLUG REASON...", "Set a task aside, saying why",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			slug, err := d.Block(ctx, first(args), strings.Join(append(args[min(1, len(args)):], reason), " "))
			if err != nil {
				return err
			}
			return a.did(slug, task.Blocked, i18n.F("%s is blocked. `belay task start %s` goes on with it.", slug, slug))
		})
	cmd.Args = unlessFlag("reason")
	cmd.Flags().StringVar(&reason, "reason", "", "the reason as `TEXT`, if not given as arguments")
	return cmd
}

func (a *app) taskDefer() *cobra.Command {
	return a.withTasks("defer SLUG CASE...", "Move cases, by number or words, into tasks of their own",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			who, _ := approval.AtTerminal(a.home, "belay task defer") // an agent may propose it
			deferred, waits, err := d.Defer(ctx, who, args[0], args[1:])
			if err != nil {
				return err
			}
			return a.report(map[string]any{"deferred": deferred, "waits": waits}, func() {
				for _, t := range deferred {
					a.speak("Deferred to %s", t.File)
				}
				if waits {
					a.speak("It counts once a person approves the changed plan: belay approve %s", task.Name(args[0]))
				}
			})
		})
}

func (a *app) taskDrop() *cobra.Command {
	cmd := a.withTasks("drop SLUG", "Give a task up; its file is kept",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			who, err := approval.AtTerminal(a.home, "belay task drop")
			if err != nil {
				return err
			}
			if err := d.Drop(ctx, who, args[0]); err != nil {
				return err
			}
			b, err := d.Board(ctx)
			if err != nil {
				return err
			}
			if e, _ := b.Find(args[0]); e == nil {
				return a.did(args[0], task.Dropped, i18n.F("%s is no longer active. It has no usable file to put away; "+
					"if that comes back, so does the task.", task.Name(args[0])))
			}
			return a.did(args[0], task.Dropped, i18n.F("Dropped. Code that was written for it stays as it is. "+
				"`belay task reopen %s` brings the task back.", task.Name(args[0])))
		})
	cmd.Flags().Bool("yes", false, "accepted for scripts; nothing is asked, since reopen undoes a drop")
	return cmd
}

func (a *app) taskReopen() *cobra.Command {
	return a.withTasks("reopen SLUG", "Bring back a task that is done, dropped or blocked",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			if err := d.Reopen(ctx, args[0]); err != nil {
				return err
			}
			b, err := d.Board(ctx)
			if err != nil {
				return err
			}
			e, err := b.Find(args[0])
			if err != nil {
				return err
			}
			return a.did(e.Slug, e.State, i18n.F("%s is open again, and %s.", e.Slug, e.State.Word()))
		})
}

func (a *app) taskRetro() *cobra.Command {
	return a.withTasks("retro SLUG TEXT...", "Add what was learned to a finished task",
		func(ctx context.Context, d *lifecycle.Desk, args []string) error {
			if err := d.Retro(ctx, args[0], strings.Join(args[1:], " ")); err != nil {
				return err
			}
			return a.did(args[0], task.Done, i18n.T("Added to the receipt."))
		})
}

func (a *app) taskQuick() *cobra.Command {
	return a.withTasks("quick TEXT...", "Log a trivial change that needs no plan",
		func(_ context.Context, d *lifecycle.Desk, args []string) error {
			file, err := d.Quick(strings.Join(args, " "))
			if err != nil {
				return err
			}
			return a.report(map[string]string{"file": file}, func() {
				a.speak("Logged in %s. Past %d source files or %d lines, it needs a plan.",
					file, lifecycle.QuickFiles, lifecycle.QuickLines)
			})
		})
}
