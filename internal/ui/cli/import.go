package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/export"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/setup/importer"
)

func (a *app) importFile() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{Use: "import PATH",
		Short: "Bring in an export, your own facts, or the data of forge, gbc, floop or forgen",
		RunE: a.anywhere(func(cmd *cobra.Command, args []string, p *project.Project) error {
			return a.importPath(cmd, p, a.fromDir(args[0]), yes)
		})}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

func (a *app) importPath(cmd *cobra.Command, p *project.Project, path string, yes bool) error {
	plan, err := importer.Read(cmd.Context(), p, a.dir, path)
	if errors.Is(err, importer.ErrOtherFormat) {
		return a.importLines(cmd, p, path, yes)
	} else if err != nil {
		return err
	}
	who, err := a.agreeToImport(cmd, plan.Preview(), plan.NeedsPerson(), yes || len(plan.New()) == 0)
	if err != nil {
		return err
	}
	if err := plan.Apply(cmd.Context(), who); err != nil {
		return err
	}
	done := plan.Result()
	if done.Failed+done.Unreadable > 0 {
		a.exit = 1
	}
	return a.report(done, func() { a.sayAll(done.Lines()) })
}

// agreeToImport shows a preview and asks.
func (a *app) agreeToImport(
	cmd *cobra.Command, preview []string, needsPerson, yes bool,
) (who approval.Person, err error) {
	a.aside().sayAll(preview)
	if needsPerson {
		if who, err = a.person(cmd); err != nil {
			return who, err
		}
	}
	return who, a.agree(cmd.Context(), yes, i18n.T("Import this?"))
}

func (a *app) importLines(cmd *cobra.Command, p *project.Project, path string, yes bool) error {
	own, err := config.Load(a.home, nil)
	if err != nil {
		return err
	}
	plan, err := export.Read(cmd.Context(), p, a.dir, path, own.History.Duration())
	if err != nil {
		return err
	}
	defer plan.Close()
	who, err := a.agreeToImport(cmd, plan.Preview(), plan.NeedsPerson(), yes)
	if err != nil {
		return err
	}
	done, err := plan.Apply(cmd.Context(), p, who)
	if err != nil {
		return err
	}
	return a.report(done, func() {
		a.speak("Imported: %d added, %d updated, %d already here, %d with a secret masked.", done.Added, done.Updated,
			done.Skipped, done.Masked)
		if done.Forgotten > 0 {
			a.say("%s", memory.LeftOut(done.Forgotten))
		}
		if done.Cards+done.Rules > 0 {
			a.speak("Cards, rules and profile are merged with yours.")
		}
	})
}

// offerImport names the old tools' data, and with ask offers to run belay import on it.
func (a *app) offerImport(cmd *cobra.Command, ask bool) {
	out := a.aside()
	user, _ := os.UserHomeDir() // without one, only the project is looked at
	for _, path := range importer.Find(a.rootOrNone(), user) {
		out.speak("%s holds another tool's data. To bring it in: belay import %s", path, text.ShellQuote(path))
		if !ask {
			continue
		}
		if ok, _ := a.confirm(cmd.Context(), false, i18n.T("Preview that import now?")); !ok { // no answer is a no
			continue
		}
		err := a.anywhere(func(cmd *cobra.Command, _ []string, p *project.Project) error {
			return a.importPath(cmd, p, path, false)
		})(cmd, nil)
		a.exit = 0 // the set-up is complete either way
		if errors.Is(err, errDeclined) {
			out.speak("Nothing was imported.")
		} else if err != nil {
			out.speak("The import failed: %s", err.Error())
		}
	}
}
