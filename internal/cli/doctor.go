package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/setup"
)

func (a *app) doctor() *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong with the set-up, each problem with its fix",
		Long:  "Look at the hooks, the MCP server, the skills, this project's checks and belay's store.\n\nExit status: 0 all is well, 1 warnings, 2 errors.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			problems := []setup.Problem{}
			if fix {
				who, err := a.person(cmd)
				if err != nil {
					return err
				}
				restored, err := setup.MendStore(a.home, who)
				if err != nil {
					return err
				}
				problems = append(problems, restored...)
				if err := setup.Mend(a.home, who); err != nil && restored == nil {
					return err
				} else if err != nil {
					return fmt.Errorf("%s\n%w", restored[0].What, err)
				}
			}
			problems = append(problems, setup.Diagnose(cmd.Context(), a.home, a.dir)...)
			for _, p := range problems {
				if a.exit = max(a.exit, 1); p.Severity == setup.Error {
					a.exit = 2
				}
			}
			return a.report(map[string]any{"problems": problems}, func() {
				for _, p := range problems {
					a.say("%s %s\n    fix: %s", painted{map[string]string{setup.Error: red, setup.Warning: yellow}[p.Severity], p.Severity + ":"}, p.What, p.Fix)
				}
				if len(problems) == 0 {
					a.say("%s", painted{green, "No problems found."})
				}
			})
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "first restore a damaged store, install the hooks, the MCP server and the skills again, and trust the hooks, for each host on PATH")
	return cmd
}
