package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/apikey"
	"github.com/belay/belay/internal/project/config"
)

// A Choice is what the caller would like, within the user's settings.
type Choice struct {
	// Host is the client to prefer: "", "claude" or "codex".
	Host string
	// Other asks for the client that Host is not. Without a Host, it is the
	// client of another vendor than the one that would be chosen.
	Other bool
}

// Choose picks a transport by judge.transport. "auto" is an API if a key or an
// endpoint is set, and else an installed client. The note, for the user, says
// when Other could not be met.
func Choose(home store.Home, cfg config.Config, c Choice) (t Transport, note string, err error) {
	if !slices.Contains([]string{"", "claude", "codex"}, c.Host) {
		return nil, "", fmt.Errorf("%.40q is no host: name claude or codex", c.Host)
	}
	t, err = usual(home, cfg.Judge, c.Host)
	if !c.Other || err != nil && c.Host == "" {
		return t, "", err
	}
	if c.Host == "" {
		c.Host = t.Name()
	}
	other := otherClient(c.Host)
	if installed(other) {
		return client{name: other, limit: cfg.Judge.Timeout, guest: t == nil || t.Name() != other}, "", nil
	}
	if err != nil {
		return nil, "", err
	}
	return t, fmt.Sprintf("no cross-check: %s is not installed, so %s was asked", other, t.Name()), nil
}

func usual(home store.Home, j config.Judge, prefer string) (Transport, error) {
	switch j.Transport {
	case "claude", "codex":
		if !installed(j.Transport) {
			return nil, fmt.Errorf("%s is not on PATH: install it, or change judge.transport", j.Transport)
		}
		return client{name: j.Transport, limit: j.Timeout}, nil
	case "anthropic", "openai":
		return newAPI(home, j, j.Transport)
	}
	// An endpoint never gets the Anthropic key on a guess.
	if j.Endpoint != "" {
		return newAPI(home, j, "openai")
	}
	for _, provider := range []string{"anthropic", "openai"} {
		if key, err := apikey.Load(home, provider); key != "" || err != nil {
			return newAPI(home, j, provider)
		}
	}
	prefer = cmp.Or(prefer, "claude")
	for _, name := range []string{prefer, otherClient(prefer)} {
		if installed(name) {
			return client{name: name, limit: j.Timeout}, nil
		}
	}
	return nil, errors.New("no model to ask: install Claude Code or Codex, run belay judge key, or set judge.endpoint")
}

func otherClient(transport string) string {
	if transport == "claude" || transport == "anthropic" {
		return "codex"
	}
	return "claude"
}

func installed(program string) bool {
	_, err := proc.LookPath(program, "", nil)
	return err == nil
}
