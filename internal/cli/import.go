package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/approval"
	"github.com/belay/belay/internal/archive"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/lang"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/migrate"
	"github.com/belay/belay/internal/project"
)

func (a *app) importFile() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{Use: "import PATH", Short: "Bring in an export, your own facts, or the data of forge, gbc, floop or forgen", Args: cobra.ExactArgs(1),
		RunE: a.anywhere(func(cmd *cobra.Command, args []string, p *project.Project) error {
			path := a.fromDir(args[0])
			plan, err := migrate.Read(cmd.Context(), p, a.dir, path)
			if errors.Is(err, migrate.ErrOtherFormat) {
				return a.importLines(cmd, p, path, yes)
			} else if err != nil {
				return err
			}
			who, ok, err := a.agreeToImport(cmd, plan.Preview(), plan.NeedsPerson(), yes || len(plan.New()) == 0)
			if !ok {
				return err
			}
			if err := plan.Apply(cmd.Context(), who); err != nil {
				return err
			}
			done := plan.Result()
			if done.Failed+done.Unreadable > 0 {
				a.exit = 1
			}
			return a.report(done, func() {
				for _, line := range done.Lines() {
					a.say("%s", line)
				}
			})
		})}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

// agreeToImport shows a preview and asks.
func (a *app) agreeToImport(cmd *cobra.Command, preview []string, needsPerson, yes bool) (who approval.Person, ok bool, err error) {
	for _, line := range preview {
		a.aside().say("%s", line)
	}
	if needsPerson {
		if who, err = a.person(cmd); err != nil {
			return who, false, err
		}
	}
	if ok, err = a.confirm(cmd.Context(), yes, lang.T("Import this?")); err == nil && !ok {
		a.exit = 1
		a.aside().speak("Nothing was imported.")
	}
	return who, ok && err == nil, err
}

func (a *app) importLines(cmd *cobra.Command, p *project.Project, path string, yes bool) error {
	plan, err := archive.Read(cmd.Context(), p, a.dir, path)
	if err != nil {
		return err
	}
	own, err := config.Load(a.home, nil)
	if err != nil {
		return err
	}
	who, ok, err := a.agreeToImport(cmd, plan.Preview(own.History.Duration()), plan.NeedsPerson(), yes)
	if !ok {
		return err
	}
	done, err := plan.Apply(p, who)
	if err != nil {
		return err
	}
	return a.report(done, func() {
		a.speak("Imported: %d added, %d updated, %d already here, %d with a secret masked.", done.Added, done.Updated, done.Skipped, done.Masked)
		if done.Forgotten > 0 {
			a.say("%s", memory.LeftOut(done.Forgotten))
		}
		if done.Cards+done.Rules > 0 {
			a.speak("Cards, rules and profile are merged with yours.")
		}
	})
}
