package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/apikey"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/setup"
)

func (a *app) config() *cobra.Command {
	var user, unset bool
	cmd := &cobra.Command{
		Use:   "config [KEY [VALUE]]",
		Short: "Show or change settings",
		Example: "  belay config\n  belay config test 'make test'\n  belay config checks.lint.run 'npm run lint'\n" +
			"  belay config --user notices false",
		RunE: func(cmd *cobra.Command, args []string) error {
			place, err := a.place()
			if unset && len(args) != 1 {
				return i18n.Errorf("--unset takes one key")
			}
			if !unset && len(args) < 2 {
				if user || err != nil {
					place = project.Place{Home: a.home}
				}
				return a.showConfig(place, args)
			}
			if err != nil && !user {
				return err
			}
			who, err := a.person(cmd)
			if err != nil {
				return err
			}
			apikey.Settle(a.home)
			change := setup.Change{Key: args[0], User: user}
			if !unset {
				change.Value = &args[1]
			}
			path, waits, err := setup.Configure(place, who, change)
			if err != nil {
				return err
			}
			return a.report(map[string]any{"file": path, "waits": waits}, func() {
				a.speak("Saved in %s", path)
				if waits {
					a.speak("The file holds other changes that nobody has approved, so hooks ignore it until you run belay approve.")
				}
			})
		},
	}
	cmd.Flags().BoolVar(&user, "user", false, "use your own config, for all projects, instead of this project's")
	cmd.Flags().BoolVar(&unset, "unset", false, "remove the key")
	return cmd
}

func (a *app) showConfig(place project.Place, keys []string) (err error) {
	var content []byte
	if place.Repo != nil {
		if content, err = place.ConfigText(); err != nil {
			return err
		}
	}
	settings, err := config.List(a.home, content)
	if err != nil {
		return err
	}
	if len(keys) == 0 {
		return a.report(map[string]any{"settings": settings}, func() {
			for _, s := range settings {
				a.say("%s = %s  %s", s.Key, text.Line(s.Value), painted{dim, "# " + s.From() + "; " + s.Help})
			}
		})
	}
	i := slices.IndexFunc(settings, func(s config.Setting) bool { return strings.EqualFold(s.Key, keys[0]) })
	if i < 0 {
		return i18n.Errorf("no setting is named %q; `belay config` lists them", keys[0])
	}
	return a.report(settings[i], func() { a.say("%s", settings[i].Value) })
}
