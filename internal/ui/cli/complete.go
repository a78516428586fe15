package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/task"
)

// addCompletion has the shell complete the arguments of cmd and all below it.
func (a *app) addCompletion(cmd *cobra.Command) {
	if cmd.HasParent() && cmd.ValidArgs == nil && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = a.complete
	}
	if cmd.Flags().Lookup("host") != nil {
		_ = cmd.RegisterFlagCompletionFunc("host", completeHost) // fails only for a flag that has one
	}
	for _, sub := range cmd.Commands() {
		a.addCompletion(sub)
	}
}

// complete picks its offers by the argument's name in the usage line. It opens no database
// and writes nothing, and offers nothing where it cannot read.
func (a *app) complete(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	a.dir, _ = filepath.Abs(a.dir) // cobra reads -C only after the root has run
	var offers []string
	switch name := argumentName(cmd.Use, len(args)); {
	case strings.HasPrefix(name, "FILE"), name == "PATH":
		return nil, cobra.ShellCompDirectiveDefault
	case name == "KEY":
		offers = a.settingKeys()
	case name == "SLUG" && slices.Contains([]string{"show", "reopen"}, cmd.Name()):
		offers = a.slugs(task.OpenFolder, task.DoneFolder, task.DroppedFolder)
	case name == "SLUG" && slices.Contains([]string{"retro", "score"}, cmd.Name()):
		offers = a.slugs(task.DoneFolder)
	case name == "SLUG", name == "ID" && cmd.Name() == "approve":
		offers = a.slugs(task.OpenFolder)
	case strings.Contains(name, "|") && name == strings.ToLower(name):
		offers = strings.Split(name, "|")
	}
	return slices.DeleteFunc(offers, func(offer string) bool {
		return !strings.HasPrefix(offer, typed) || slices.Contains(args, offer)
	}), cobra.ShellCompDirectiveNoFileComp
}

// argumentName gives "SLUG" for argument 0 of "show [SLUG]", and "" past the last.
func argumentName(use string, n int) string {
	names := strings.Fields(use)[1:]
	if last := len(names) - 1; last >= 0 && n > last && strings.Contains(names[last], "...") {
		n = last
	}
	if n >= len(names) {
		return ""
	}
	return strings.Trim(names[n], "[].")
}

func completeHost(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, h := range hosts.All() {
		names = append(names, h.Name())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) slugs(folders ...task.Folder) (slugs []string) {
	place, err := a.place()
	if err != nil {
		return nil
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(place.Repo.Root, string(folder)))
		for _, entry := range entries {
			// Anyone can name a file in a repository, and the shell must not expand it.
			slug := task.Name(entry.Name())
			if strings.EqualFold(filepath.Ext(entry.Name()), ".md") && text.ShellQuote(slug) == slug {
				slugs = append(slugs, slug)
			}
		}
	}
	return slugs
}

func (a *app) settingKeys() (keys []string) {
	var content []byte
	if place, err := a.place(); err == nil {
		content, _ = place.ConfigText()
	}
	settings, _ := config.List(a.home, content)
	for _, s := range settings {
		keys = append(keys, cobra.CompletionWithDesc(s.Key, s.Help))
	}
	return keys
}
