package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/belay/belay/internal/ui/cli"
)

// tree is belay's root command, with what cobra adds only when it runs.
func tree() *cobra.Command {
	root := cli.Tree()
	root.InitDefaultVersionFlag()
	return root
}

// inGroup returns the commands under one heading of `belay --help`.
func inGroup(root *cobra.Command, group *cobra.Group) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(root.Commands()), func(c *cobra.Command) bool {
		return c.GroupID != group.ID || c.Hidden
	})
}

func title(group *cobra.Group) string { return strings.TrimSuffix(group.Title, ":") }

// family returns cmd and all below it. The shells under `completion` are left to its usage line.
func family(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden && cmd.Name() != "completion" {
			all = append(all, family(sub)...)
		}
	}
	return all
}

// usage is the command with its arguments, such as "belay task show [SLUG]".
func usage(cmd *cobra.Command) string {
	line := cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name())
	if cmd.Name() == "completion" {
		var shells []string
		for _, sub := range cmd.Commands() {
			shells = append(shells, sub.Name())
		}
		line += " " + strings.Join(shells, "|")
	}
	return line
}

func description(cmd *cobra.Command) string {
	if cmd.Name() == "completion" {
		return "Print the script with which a shell completes commands, flags, tasks and settings."
	}
	return strings.TrimSuffix(strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short)), ".") + "."
}

func examples(cmd *cobra.Command) (lines []string) {
	for line := range strings.Lines(cmd.Example) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// An option is a flag as the manual shows it.
type option struct{ form, meaning string }

// options lists the flags that cmd itself declares.
func options(cmd *cobra.Command) (all []option) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		form := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Shorthand != "" {
			form = "-" + f.Shorthand + ", " + form
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
			meaning += " (default: " + f.DefValue + ")"
		}
		all = append(all, option{form, meaning})
	})
	return all
}
