package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/belay/belay/internal/platform/i18n"
)

// parent makes a command that only holds others.
func parent(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	return cmd
}

// enforceUsage makes cmd and all below it refuse what their usage lines do not
// allow, and show that line. A command sets Args only where a flag changes what
// it takes, or to give a better reason.
func (a *app) enforceUsage(cmd *cobra.Command) {
	check, isParent := cmd.Args, !cmd.Runnable()
	isCobras := cmd.HasParent() && cmd.Parent().Name() == "completion" // cobra's own check is in English only
	if check == nil || isParent || isCobras {
		check = fitsUsage
	}
	if isParent {
		cmd.Run = func(*cobra.Command, []string) {} // else cobra shows the help, whatever the arguments
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err := check(cmd, args)
		switch {
		case err != nil:
		case isParent && a.json:
			err = i18n.Errorf("name a command")
		case isParent:
			return pflag.ErrHelp
		default:
			return nil
		}
		return i18n.Errorf("%w; usage: %s", err, usage(cmd))
	}
	for _, sub := range cmd.Commands() {
		a.enforceUsage(sub)
	}
}

// fitsUsage counts arguments by the usage line, where [NAME] may be left out and NAME... may repeat.
func fitsUsage(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return i18n.Errorf("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
	case len(args) > 0 && len(names) > 0 && strings.Contains(names[0], "SLUG") && strings.TrimSpace(args[0]) == "":
		return i18n.Errorf("%s is missing", "SLUG") // an empty slug would mean the active task
	case len(args) <= len(names) || strings.Contains(cmd.Use, "..."):
		return nil
	case len(names) == 0 && cmd.HasSubCommands():
		return unknownCommand(cmd, args[0])
	}
	return i18n.Errorf("too many arguments")
}

// unlessFlag is fitsUsage for a command that takes any arguments beside a flag.
func unlessFlag(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if cmd.Flag(name).Value.String() != "" {
			return nil
		}
		return fitsUsage(cmd, args)
	}
}

// atMostOne is fitsUsage with a reason of its own for a second argument.
func atMostOne(why i18n.Text) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return i18n.Error{Text: why}
		}
		return fitsUsage(cmd, args)
	}
}

// namesCommand checks the arguments of help.
func namesCommand(help *cobra.Command, args []string) error {
	cmd, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 && cmd.HasSubCommands() {
		return cmd.ValidateArgs(rest)
	}
	return err
}

func unknownCommand(cmd *cobra.Command, typed string) error {
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(typed); len(near) > 0 {
		return i18n.Errorf("unknown command %q (did you mean %s?)", typed, strings.Join(near, ", "))
	}
	return i18n.Errorf("unknown command %q", typed)
}

// usage is a command with its arguments, or else with the commands that it holds.
func usage(cmd *cobra.Command) string {
	if _, takes, ok := strings.Cut(cmd.Use, " "); ok {
		return cmd.CommandPath() + " " + takes
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return strings.TrimSpace(cmd.CommandPath() + " " + strings.Join(names, "|"))
}

// flagError blames a mistyped command before the flags that were meant for it.
func flagError(cmd *cobra.Command, err error) error {
	if before := cmd.Flags().Args(); len(before) > 0 && cmd.HasSubCommands() {
		if wrong := cmd.ValidateArgs(before); wrong != nil {
			return wrong
		}
	}
	return i18n.Errorf("%w; see %s --help", flagFault(err), cmd.CommandPath())
}

// exclusive refuses any two of these flags together. Its translated error comes
// before cobra's, but the flags are still marked as exclusive for shell completion.
func exclusive(cmd *cobra.Command, flags ...string) {
	cmd.MarkFlagsMutuallyExclusive(flags...)
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		given := slices.DeleteFunc(slices.Clone(flags), func(name string) bool { return !cmd.Flags().Changed(name) })
		if len(given) > 1 {
			return i18n.Errorf("--%s and --%s cannot be given together", given[0], given[1])
		}
		if earlier == nil {
			return nil
		}
		return earlier(cmd, args)
	}
}

// notEmpty refuses a flag that is given without a value. That is most often a
// variable that was not set, and must not pass for the default.
func notEmpty(cmd *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return i18n.Errorf("--%s is empty", name)
		}
	}
	return nil
}

func atLeastOne(flag string, n int) error {
	if n < 1 {
		return i18n.Errorf("--%s must be at least 1", flag)
	}
	return nil
}

// scopeFlags gives cmd both --project and --global, so that a script need not know which is its default.
func scopeFlags(cmd *cobra.Command, global bool) (everywhere func() bool) {
	here := cmd.Flags().Bool("project", false, "hold only in this project")
	all := cmd.Flags().Bool("global", false, "hold in every project")
	exclusive(cmd, "project", "global")
	usual := cmd.Flag("project")
	if global {
		usual = cmd.Flag("global")
	}
	usual.Usage += " (the default)"
	return func() bool { return *all || global && !*here }
}
