package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/belay/belay/internal/project/apikey"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/project/config"
)

func (a *app) judgeKey() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "key anthropic|openai|embeddings",
		Short: "Save an API key for the judge or for recall by meaning, from the terminal or standard input",
		Args: atMostOne("a key on the command line stays in the shell's history: give the provider alone, and " +
			"paste the key"),
		RunE: func(cmd *cobra.Command, args []string) error {
			provider := strings.ToLower(first(args))
			path, err := apikey.File(a.home, provider)
			if err != nil {
				return err
			}
			who, err := a.person(cmd)
			if err != nil {
				return err
			}
			done := "The judge has no key for " + provider + " now."
			if remove {
				err = apikey.Remove(a.home, who, provider)
			} else {
				done, err = a.saveKey(cmd.Context(), who, provider)
				done = "Saved the key in " + path + ". " + done
			}
			if err != nil {
				return err
			}
			return a.report(map[string]any{"provider": provider, "saved": !remove}, func() { a.say("%s", done) })
		},
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "delete the key")
	return cmd
}

// saveKey reads a key and saves it for the endpoint that is set now. It says where the key will go.
func (a *app) saveKey(ctx context.Context, who approval.Person, provider string) (use string, err error) {
	cfg, err := config.Load(a.home, nil)
	if err != nil {
		return "", err
	}
	key, err := a.readSecret(ctx, "key")
	if err != nil {
		return "", err
	}
	user, endpoint := "the judge", apikey.Endpoint(cfg, provider)
	if provider == "embeddings" {
		user = "recall"
	}
	server := cmp.Or(apikey.Server(provider, endpoint), "the endpoint that you set next")
	return "Only " + user + " uses it, and only at " + server + ".",
		apikey.Save(a.home, who, provider, endpoint, string(key))
}

// readSecret reads without echo from a terminal, and otherwise to the end of the input.
func (a *app) readSecret(ctx context.Context, what string) ([]byte, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.in, apikey.MaxSize+1)) }
	fd := int(os.Stdin.Fd())
	if state, err := term.GetState(fd); err == nil {
		defer func() { // also after Ctrl-C, when the read has not ended
			_ = term.Restore(fd, state)
			fmt.Fprintln(os.Stderr)
		}()
		fmt.Fprintf(os.Stderr, "Paste the %s, which will not show, and press Enter: ", what)
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	var key []byte
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		return key, err
	}
}
