package cli

import (
	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/store"
)

// checkFormats keeps a command away from folders that a newer belay has written.
func (a *app) checkFormats(cmd *cobra.Command) error {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	switch cmd.Name() {
	case "help", "completion", cobra.ShellCompRequestCmd, "demo":
		return nil
	case "mcp": // it refuses each call, since a host hides why a server did not start
		return nil
	case "pause", "resume", "uninstall": // they leave the project's folder alone
	default:
		if place, err := a.place(); err == nil {
			if err := place.CheckFormat(); err != nil {
				return err
			}
		}
	}
	return store.CheckFormat(a.home.Path())
}
