package cli

import (
	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/ui/mcp"
)

func (a *app) mcp() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve belay's tools over MCP, on standard input and output",
		RunE:  func(cmd *cobra.Command, _ []string) error { return mcp.Serve(cmd.Context(), a.home, a.dir, version()) },
	}
}
