package cli

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/team/client"
)

// detachedSync bounds a sync that nobody watches. The next one goes on from where it stopped.
const detachedSync = 10 * time.Minute

func (a *app) teamLogin() *cobra.Command {
	var local bool
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Save a token for a team server, from the terminal, standard input or " + client.EnvToken,
		Args: atMostOne("a token on the command line stays in the shell's history: give the address alone, and paste " +
			"the token"),
		RunE: func(cmd *cobra.Command, args []string) error {
			who, place, err := a.personHere(cmd)
			if err != nil {
				return err
			}
			before, _ := client.Find(place) // only for its address
			address, err := client.Address(cmp.Or(first(args), os.Getenv(client.EnvURL), before.URL))
			if err != nil {
				return err
			}
			token := []byte(os.Getenv(client.EnvToken))
			if len(token) == 0 {
				if token, err = a.readSecret(cmd.Context(), "token"); err != nil {
					return err
				}
			}
			l, err := client.LogIn(cmd.Context(), who, place, address, string(token), local)
			if err != nil {
				return err
			}
			return a.report(map[string]any{"url": l.URL, "account": l.Account, "local": local}, func() {
				a.speak("Logged in to %s as %s. Memories sync when a session starts or ends, or now with belay team sync.",
					l.URL, l.Account)
			})
		},
	}
	cmd.Flags().BoolVar(&local, "local", false, "use this login for this project only")
	return cmd
}

func (a *app) teamLogout() *cobra.Command {
	var local bool
	cmd := &cobra.Command{
		Use:   "logout",
		Short: "Delete the saved token; what was synced stays",
		RunE: func(cmd *cobra.Command, _ []string) error {
			who, place, err := a.personHere(cmd)
			if err != nil {
				return err
			}
			if err := client.LogOut(who, place, local); err != nil {
				return err
			}
			left := client.Describe(place)
			return a.report(map[string]any{"team": left}, func() {
				a.speak("Logged out.")
				if left != nil {
					a.speak("Another login applies here: %s", left.String())
				}
			})
		},
	}
	cmd.Flags().BoolVar(&local, "local", false, "delete this project's own login")
	return cmd
}

func (a *app) teamSync() *cobra.Command {
	var join string
	var detached, stay bool
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Exchange memories, rules and cards with the team server, and publish tasks",
		RunE: a.anywhere(func(cmd *cobra.Command, _ []string, p *project.Project) error {
			ctx := cmd.Context()
			l, err := client.Find(p.Place)
			if err != nil {
				return err
			}
			if detached {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, detachedSync)
				defer cancel()
			}
			if join != "" || stay || l.NeedsPerson(p.Place, detached) {
				who, err := a.person(cmd)
				if err == nil && join != "" {
					err = l.Join(ctx, who, p, join)
				} else if err == nil && stay {
					err = l.Stay(ctx, who, p)
				}
				if err != nil {
					return err
				}
			}
			r, err := l.Sync(ctx, p)
			if err != nil {
				return err
			}
			return a.report(r, func() { a.showSync(r) })
		}),
	}
	cmd.Flags().StringVar(&join, "join", "", "from now on, sync this project with the one that `OWNER` shares")
	cmd.Flags().BoolVar(&stay, "stay", false, "go on with the same project after the clone's remote has changed")
	cmd.MarkFlagsMutuallyExclusive("join", "stay")
	cmd.Flags().BoolVar(&detached, "detached", false, "run for a hook")
	cmd.Flag("detached").Hidden = true
	return cmd
}

func (a *app) showSync(r client.Report) {
	a.speak("Synced as %s: %d sent, %d received, %d deleted here, %s published.", r.Account, r.Sent, r.Received,
		r.Deleted, i18n.Count(r.Tasks, "%d task"))
	if r.Conflicts > 0 {
		a.speak("%s: both wordings are kept; belay memory list shows them.", i18n.Count(r.Conflicts, "%d conflict"))
	}
	if r.ReadOnly > 0 {
		a.speak("Not sent, since you may only read this project: %s.", i18n.Count(r.ReadOnly, "%d change"))
	}
	if r.OtherAccount > 0 {
		a.speak("Not sent, since they were synced with another account: %s.", i18n.Count(r.OtherAccount, "%d record"))
	}
	for _, note := range r.Notes {
		a.say("%s", text.Line(note))
	}
}

func (a *app) teamStatus() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the login, the last sync, and the projects that the server gives you",
		RunE: func(cmd *cobra.Command, _ []string) error {
			place, err := a.placeOrNone()
			if err != nil {
				return err
			}
			s := client.Describe(place)
			l, err := client.Find(place)
			if s == nil {
				return a.report(map[string]any{"team": nil, "projects": []string{}}, func() {
					a.say("%s", client.ErrLoggedOut.Error())
				})
			} else if err != nil {
				return err
			}
			me, err := l.Me(cmd.Context())
			s.Account = cmp.Or(me.Name, s.Account)
			result := map[string]any{"team": s, "projects": me.Projects}
			if err != nil {
				result["error"], a.exit = err.Error(), 1
			}
			return a.report(result, func() {
				if err != nil && s.Problem == err.Error() {
					s.Problem = "" // it is said below
				}
				a.say("%s", s.String())
				if err != nil {
					a.say("%s", err.Error())
				}
				for _, p := range me.Projects {
					name := text.Line(strings.TrimPrefix(strings.TrimPrefix(p.Key, "remote:"), "folder:"))
					if p.Owner == me.Name {
						a.speak("  %s: yours", name)
					} else {
						a.speak("  %s: %s, owned by %s", name, i18n.Among(p.Role, "role|reader", "role|writer"), text.Line(p.Owner))
					}
				}
			})
		},
	}
}

func (a *app) teamShare() *cobra.Command {
	var writer, remove bool
	cmd := &cobra.Command{
		Use:   "share NAME",
		Short: "Let another account read or write this project's memories and tasks",
		RunE: a.inProject(func(cmd *cobra.Command, args []string, p *project.Project) error {
			who, err := a.person(cmd)
			if err != nil {
				return err
			}
			l, err := client.Find(p.Place)
			if err != nil {
				return err
			}
			role, done := "reader", i18n.Text("%s can now read this project's memories and tasks.")
			if writer {
				role, done = "writer", i18n.Text("%s can now read and change this project's memories and tasks.")
			} else if remove {
				role, done = "", i18n.Text("%s is no longer a member; what they have synced stays on their machines.")
			}
			if err := l.Share(cmd.Context(), who, p, args[0], role); err != nil {
				return err
			}
			return a.report(map[string]any{"name": args[0], "role": role}, func() {
				a.speak(done, args[0])
				if !remove {
					a.speak("To join, they run this once in their clone: belay team sync --join %s", cmp.Or(l.Account, "YOUR-NAME"))
				}
			})
		}),
	}
	cmd.Flags().Bool("reader", false, "they may read (the default)")
	cmd.Flags().BoolVar(&writer, "writer", false, "they may also add, change and delete")
	cmd.Flags().BoolVar(&remove, "remove", false, "take their access away")
	exclusive(cmd, "reader", "writer", "remove")
	return cmd
}
