package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/setup"
	"github.com/belay/belay/internal/ui/statusline"
)

func (a *app) statusLine() *cobra.Command {
	var o statusline.Options
	cmd := &cobra.Command{
		Use:   "statusline",
		Short: "Print belay's line for Claude Code's status bar",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.json {
				return i18n.Errorf("the status line is text; belay status --json has the same facts")
			}
			if err := os.Chdir(a.dir); err != nil {
				return err
			}
			statusline.Print(cmd.Context(), o, os.Stdin, os.Stdout)
			return nil
		},
	}
	cmd.Flags().BoolVar(&o.Full, "full", false, "add a line with model, branch, context, cost and quota")
	cmd.Flags().StringVar(&o.Under, "under", "", "print the output of your own status line `COMMAND` first")
	cmd.Flags().String("replaces", "", "the `COMMAND` to put back on removal; it is not run")
	cmd.AddCommand(a.installStatusLine(), a.removeStatusLine())
	return cmd
}

func (a *app) installStatusLine() *cobra.Command {
	var full bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Show the line in Claude Code, under your own",
		RunE: func(cmd *cobra.Command, _ []string) error {
			who, err := a.person(cmd)
			if err != nil {
				return err
			}
			file, err := setup.InstallStatusLine(a.home, who, full)
			if err != nil {
				return err
			}
			return a.report(map[string]any{"file": file, "full": full}, func() {
				a.speak("The status line is in %s. To put back what was there: belay statusline remove", file)
			})
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "show model, branch, context, cost and quota in place of your own line")
	return cmd
}

func (a *app) removeStatusLine() *cobra.Command {
	return &cobra.Command{
		Use:     "remove",
		Aliases: []string{"uninstall"},
		Short:   "Put back the status line that was there before",
		RunE: func(cmd *cobra.Command, _ []string) error {
			who, err := a.person(cmd)
			if err != nil {
				return err
			}
			removed, err := setup.RemoveStatusLine(a.home, who)
			if err != nil {
				return err
			}
			return a.report(map[string]bool{"removed": removed}, func() {
				if removed {
					a.speak("The status line is as it was before.")
				} else {
					a.speak("belay's status line was not installed.")
				}
			})
		},
	}
}
