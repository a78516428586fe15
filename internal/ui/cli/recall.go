package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/actions"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/task/notes"
)

func (a *app) remember() *cobra.Command {
	var d memory.Draft
	var expires string
	var everywhere func() bool
	cmd := a.withMemory("remember TEXT...", "Save something for later sessions",
		func(_ *cobra.Command, m actions.Mind, args []string) (err error) {
			if d.Expires, err = memory.ParseExpiry(expires); err != nil {
				return err
			}
			d.Text, d.Global = strings.Join(args, " "), everywhere()
			for i, file := range d.Files {
				d.Files[i] = a.fromDir(file)
			}
			fate, err := m.Save(d)
			if err != nil {
				return err
			}
			return a.report(fate, func() { a.say("%s", fate.String()) })
		})
	flags := cmd.Flags()
	everywhere = scopeFlags(cmd, false)
	flags.StringVar((*string)(&d.Kind), "kind", "", "its `KIND`: fact (the default), solution, note or preference")
	flags.StringSliceVar(&d.Keywords, "keywords", nil, "further `WORDS` to find it by, separated by commas")
	flags.StringArrayVar(&d.Files, "file", nil, "a `FILE` that it depends on; may be repeated")
	flags.StringVar(&expires, "expires", "", "`WHEN` it stops holding: 2027-03-01, or 30d")
	flags.StringVar(&d.How, "verified-by", "", "the `EVIDENCE` that it is true, such as a command and its result")
	flags.StringVar(&d.Supersedes, "supersedes", "", "the `ID` of the memory that it corrects")
	return cmd
}

func (a *app) recall() *cobra.Command {
	var q memory.Query
	cmd := a.withMemory("recall QUERY...", "Search memories and past conversations",
		func(cmd *cobra.Command, m actions.Mind, args []string) error {
			if err := atLeastOne("limit", q.Limit); err != nil {
				return err
			}
			q.Text = strings.Join(args, " ")
			hits, warning, err := m.Search(cmd.Context(), hosts.Session(os.Environ()), q)
			if err != nil {
				return err
			}
			noted, unread := notes.Open(m.Place).Lookup(q.Text, q.Limit)
			found := map[string]any{"results": hits, "notes": noted}
			if warning != "" {
				found["warning"] = warning
			}
			if unread != nil {
				found["unread"] = unread.Error()
			}
			return a.report(found, func() {
				if warning != "" {
					a.say("%s %s", painted{yellow, i18n.T("note:")}, warning)
				}
				if unread != nil {
					a.say("%s %s", painted{yellow, i18n.T("note:")}, unread.Error())
				}
				for _, hit := range noted {
					a.say("%s\n  %s", painted{dim, hit.File}, hit.Line(600))
				}
				for _, hit := range hits {
					a.say("%s\n%s", painted{dim, hit.Label()}, text.Indent(text.Cut(hit.Text, 600), "  "))
				}
				if len(hits)+len(noted) == 0 {
					a.speak("Nothing matches.")
				}
			})
		})
	cmd.Flags().IntVar(&q.Limit, "limit", 5, "show at most `N` results")
	cmd.Flags().BoolVar(&q.All, "all", false, "search other projects too")
	return cmd
}

// escapeQuery lets a query of recall begin with a dash, as "--force fails" does:
// whatever is not one of the command's flags moves behind "--".
func escapeQuery(root *cobra.Command, args []string) []string {
	at := slices.Index(args, "recall")
	if at < 0 || slices.Contains(args[:at], "--") {
		return args
	}
	if cmd, _, err := root.Find(args[:at+1]); err != nil || cmd.Name() != "recall" {
		return args
	}
	flags, words := slices.Clone(args[:at+1]), []string{"--"}
	for i := at + 1; i < len(args); i++ {
		switch name, _, joined := strings.Cut(args[i], "="); name {
		case "--":
			return slices.Concat(flags, words, args[i+1:])
		case "--limit", "--dir", "-C":
			flags = append(flags, args[i])
			if !joined && i+1 < len(args) {
				i++
				flags = append(flags, args[i])
			}
		case "--all", "--json", "--help", "-h":
			flags = append(flags, args[i])
		default:
			words = append(words, args[i])
		}
	}
	return append(flags, words...)
}
