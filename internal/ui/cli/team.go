package cli

import (
	"cmp"
	"log/slog"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/memory/embedding"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/db"
	"github.com/belay/belay/internal/team/server"
)

const databaseVariable = "BELAY_TEAM_DATABASE"

func (a *app) team() *cobra.Command {
	return parent("team", "Share memory and tasks across machines and people",
		a.teamServe(), a.teamToken(), a.teamLogin(), a.teamLogout(), a.teamSync(), a.teamStatus(), a.teamShare())
}

// onTeamDatabase gives cmd the --database flag, and a body that runs with it open.
func (a *app) onTeamDatabase(
	cmd *cobra.Command, do func(cmd *cobra.Command, args []string, d *db.DB) error,
) *cobra.Command {
	address := cmd.Flags().String("database", "",
		"a postgres:// `URL` or sqlite:PATH (default $"+databaseVariable+", or team.db in belay's home)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		where := cmp.Or(*address, os.Getenv(databaseVariable))
		if path, ok := strings.CutPrefix(where, "sqlite:"); ok {
			where = "sqlite:" + a.fromDir(path)
		}
		d, err := db.Open(cmd.Context(), a.home, where)
		if err != nil {
			return err
		}
		defer d.Close()
		return do(cmd, args, d)
	}
	return cmd
}

func (a *app) teamServe() *cobra.Command {
	var (
		options           server.Options
		listen, cert, key string
	)
	cmd := &cobra.Command{Use: "serve", Short: "Run the team server"}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:7420", "the `HOST:PORT` to answer at; port 0 picks a free one")
	cmd.Flags().StringVar(&cert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	cmd.Flags().StringVar(&key, "tls-key", "", "the PEM `FILE` with the certificate's key")
	cmd.Flags().Int64Var(&options.MaxBody, "max-body", api.MaxBody, "the most `BYTES` in one request")
	cmd.Flags().Float64Var(&options.Rate, "rate", 100, "requests a second for each account; 0 is no limit")
	cmd.Flags().IntVar(&options.Burst, "burst", 500, "requests that an account may send at once")
	return a.onTeamDatabase(cmd, func(cmd *cobra.Command, _ []string, d *db.DB) error {
		if options.MaxBody < 1 || options.Burst < 1 || options.Rate < 0 || math.IsNaN(options.Rate) {
			return i18n.Errorf("--max-body and --burst must be at least 1, and --rate at least 0")
		}
		options.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
		slog.SetDefault(options.Log)
		var err error
		if options.Meaning, err = embedding.Model(a.home); err != nil {
			return err
		} else if options.Meaning != nil {
			slog.Info("recall sends memories to the endpoint in embeddings.endpoint", "model", options.Meaning.Model)
		}
		s, err := server.New(cmd.Context(), d, options)
		if err != nil {
			return err
		}
		listener, url, err := server.Listen(listen, a.fromDir(cert), a.fromDir(key))
		if err != nil {
			return err
		}
		defer listener.Close()
		if err := a.report(map[string]string{"url": url}, func() { a.say("Serving at %s", url) }); err != nil {
			return err
		}
		return s.Serve(cmd.Context(), listener)
	})
}

func (a *app) teamToken() *cobra.Command {
	token := parent("token", "Create, list and revoke the server's tokens")
	add := func(use, short string, do func(*cobra.Command, []string, *account.Store) error) {
		cmd := &cobra.Command{Use: use, Short: short}
		token.AddCommand(a.onTeamDatabase(cmd, func(cmd *cobra.Command, args []string, d *db.DB) error {
			accounts, err := account.Open(cmd.Context(), d)
			if err != nil {
				return err
			}
			return do(cmd, args, accounts)
		}))
	}
	add("create NAME", "Print a new token for an account, and make the account if it is new",
		func(cmd *cobra.Command, args []string, accounts *account.Store) error {
			t, err := accounts.CreateToken(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.report(t, func() {
				a.say("%s", t.Secret) // alone, for a pipe into belay team login
				(&terminal{out: os.Stderr}).speak("This token of %s is shown only now. Log in with: "+
					"belay team login URL", t.Account)
			})
		})
	add("list", "List the tokens, without their secrets",
		func(cmd *cobra.Command, _ []string, accounts *account.Store) error {
			tokens, err := accounts.Tokens(cmd.Context())
			if err != nil {
				return err
			}
			return a.report(map[string]any{"tokens": tokens}, func() {
				if len(tokens) == 0 {
					a.say("No tokens. Make one with `belay team token create NAME`.")
				}
				for _, t := range tokens {
					a.say("%s  %s  %s", t.ID, t.Created.Format(time.DateOnly), t.Account)
				}
			})
		})
	add("revoke ID|NAME", "End one token, or all of an account's",
		func(cmd *cobra.Command, args []string, accounts *account.Store) error {
			n, err := accounts.Revoke(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.report(map[string]int64{"revoked": n}, func() { a.say("Tokens revoked: %d", n) })
		})
	return token
}
