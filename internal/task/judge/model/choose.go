package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/apikey"
	"github.com/belay/belay/internal/project/config"
)

// A Choice is what the caller would like, within the user's settings.
type Choice struct {
	// Host is the Name of the client to prefer, if any.
	Host string
	// Other asks for a client of another vendor than Host's, or without a Host
	// than that of the transport that would be chosen.
	Other bool
}

// Choose picks a transport by judge.transport. "auto" is an API if a key or an
// endpoint is set, and else an installed client. The note, for the user, says
// when Other could not be met.
func Choose(home store.Home, cfg config.Config, c Choice) (t Transport, note string, err error) {
	if _, known := hosts.Named(c.Host); c.Host != "" && !known {
		return nil, "", fmt.Errorf("%.40q is no host: name %s", c.Host, strings.Join(hosts.Names(hosts.All()), " or "))
	}
	t, err = usual(home, cfg.Judge, c.Host)
	if !c.Other || err != nil && c.Host == "" {
		return t, "", err
	}
	if c.Host == "" {
		c.Host = t.Name()
	}
	others := otherVendors(c.Host)
	if i := slices.IndexFunc(others, installed); i >= 0 {
		crossCheck := t == nil || t.Name() != others[i].Name()
		return client{host: others[i], limit: cfg.Judge.Timeout, crossCheck: crossCheck}, "", nil
	}
	if err != nil {
		return nil, "", err
	}
	missing := strings.Join(hosts.Names(others), " or ")
	return t, fmt.Sprintf("no cross-check: %s is not installed, so %s was asked", missing, t.Name()), nil
}

// usual picks the transport that the settings lead to, when no cross-check is wanted.
func usual(home store.Home, j config.Judge, prefer string) (Transport, error) {
	if h, ok := answerer(j.Transport); ok {
		if !installed(h) {
			return nil, fmt.Errorf("%s is not on PATH: install it, or change judge.transport", j.Transport)
		}
		return client{host: h, limit: j.Timeout}, nil
	}
	if j.Transport == "anthropic" || j.Transport == "openai" {
		return newAPI(home, j, j.Transport)
	}
	// An endpoint never gets the Anthropic key on a guess.
	if j.Endpoint != "" {
		return newAPI(home, j, "openai")
	}
	for _, provider := range []string{"anthropic", "openai"} {
		if key, err := apikey.Load(home, provider, ""); key != "" || err != nil {
			return newAPI(home, j, provider)
		}
	}
	if h, ok := answerer(prefer); ok && installed(h) {
		return client{host: h, limit: j.Timeout}, nil
	}
	var titles []string
	for _, h := range hosts.With[host.Answerer]() {
		if installed(h) {
			return client{host: h, limit: j.Timeout}, nil
		}
		titles = append(titles, h.Title())
	}
	return nil, fmt.Errorf("no model to ask: install %s, run belay judge key, or set judge.endpoint",
		strings.Join(titles, " or "))
}

func answerer(name string) (host.Answerer, bool) {
	h, _ := hosts.Named(name)
	answerer, ok := h.(host.Answerer)
	return answerer, ok
}

// otherVendors lists the clients whose models come from another vendor than a transport's.
func otherVendors(transport string) []host.Answerer {
	vendor := transport // an API has its vendor's name
	if h, ok := answerer(transport); ok {
		vendor = h.Vendor()
	}
	return slices.DeleteFunc(hosts.With[host.Answerer](), func(h host.Answerer) bool { return h.Vendor() == vendor })
}

func installed(h host.Answerer) bool {
	_, err := proc.LookPath(h.Name(), "", nil)
	return err == nil
}
