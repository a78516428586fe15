// Command belay holds the rope while a coding agent works.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/belay/belay/internal/hook"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/ui/cli"
	"github.com/belay/belay/internal/ui/statusline"
)

func main() {
	i18n.FollowUser(config.UserLanguage)
	// Hosts call `hook` around every tool, so it goes first, before the command
	// tree is built. It exits 2, which a host takes as "block the agent", only to wake one.
	if isHook(os.Args[1:]) {
		err := hook.Serve(context.Background(), os.Args[1], os.Args[2], os.Stdin, os.Stdout)
		if wake, ok := errors.AsType[hook.Wake](err); ok {
			fmt.Fprintln(os.Stderr, wake.Reason)
			os.Exit(2)
		} else if err != nil {
			fmt.Fprintln(os.Stderr, "belay:", err)
			os.Exit(1)
		}
		return
	}
	// Claude Code redraws its status line after every message.
	if o, ok := statusline.Parse(os.Args[1:]); ok {
		statusline.Print(context.Background(), o, os.Stdin, os.Stdout)
		return
	}
	os.Exit(cli.Run(os.Args[1:]))
}

// isHook is true of `hook HOST` and its worker. `hook --help` is left to the command tree.
func isHook(args []string) bool {
	if len(args) != 2 || args[1] == "" || args[1][0] == '-' {
		return false
	}
	return args[0] == "hook" || args[0] == session.WorkerCommand
}
