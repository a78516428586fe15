// Package client is belay's side of a team server: the login, and the sync that
// keeps this machine's memories, rules and cards in step with it.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
)

// The environment's login.
const (
	EnvURL   = "BELAY_TEAM_URL"
	EnvToken = "BELAY_TEAM_TOKEN"
)

// Where a login comes from, the strongest first.
const (
	FromEnvironment = "environment"
	FromProject     = "project"
	FromGlobal      = "global"
)

// ErrLoggedOut means that no login applies here.
var ErrLoggedOut error = i18n.Error{Text: "not logged in to a team server; run belay team login URL"}

// A Login is a server and a token for it.
type Login struct {
	URL     string `json:"url"`
	Token   string `json:"token"`
	Account string `json:"account"` // as the server said at login
	Source  string `json:"-"`
}

func loginPath(place project.Place, local bool) (string, error) {
	if !local {
		return place.Home.Path("team", "login.json"), nil
	}
	if place.Repo == nil {
		return "", i18n.Errorf("--local needs a git repository; run this in one, or leave it out")
	}
	return place.Home.Path("team", "login-"+place.Clone()+".json"), nil
}

// Find returns the login that applies at a place, without the network or the
// database. A saved token only ever goes to the address that it was saved with.
func Find(place project.Place) (l Login, err error) {
	l, err = saved(place)
	if token := strings.TrimSpace(os.Getenv(EnvToken)); token != "" {
		l = Login{URL: cmp.Or(os.Getenv(EnvURL), l.URL), Token: token, Source: FromEnvironment}
		if l.URL == "" {
			return l, i18n.Errorf("%s is set, but %s is not; set it to the server's address", EnvToken, EnvURL)
		}
	} else if err != nil {
		return l, err
	}
	l.URL, err = Address(l.URL)
	return l, err
}

func saved(place project.Place) (Login, error) {
	for _, source := range []string{FromProject, FromGlobal} {
		path, err := loginPath(place, source == FromProject)
		if err != nil {
			continue
		}
		l := Login{Source: source}
		if err := readJSON(path, &l); err == nil {
			return l, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			// Falling back would send this project to another account.
			return Login{}, i18n.Errorf("cannot read %s; run belay team login again: %w", path, err)
		}
	}
	return Login{}, ErrLoggedOut
}

// Address tidies a server's address, and refuses one that would expose the token.
func Address(raw string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || !isPlainAddress(u) {
		return "", i18n.Errorf("give the server's address as https://HOST[:PORT], with no password or query")
	}
	host := strings.ToLower(u.Hostname())
	if ip, _ := netip.ParseAddr(host); u.Scheme == "http" && host != "localhost" && !ip.IsLoopback() {
		return "", i18n.Errorf("plain HTTP would show the token to the network; use https://%s", u.Host)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

func isPlainAddress(u *url.URL) bool {
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	hasExtras := u.User != nil || u.RawQuery != "" || u.Fragment != ""
	return isHTTP && u.Hostname() != "" && !hasExtras
}

// LogIn checks a token with the server and saves it, for one clone if local.
func LogIn(
	ctx context.Context, who approval.Person, place project.Place, address, token string, local bool,
) (l Login, err error) {
	path, err := loginPath(place, local)
	if err = errors.Join(who.Present(), err); err != nil {
		return l, err
	}
	if l.URL, err = Address(address); err != nil {
		return l, err
	}
	l.Token = strings.TrimSpace(strings.TrimPrefix(token, "\ufeff"))
	if l.Token == "" || strings.ContainsFunc(l.Token, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' }) {
		return l, i18n.Errorf("that is no token; give only the word that belay team token create printed")
	}
	me, err := l.Me(ctx)
	if err != nil {
		return l, err
	}
	l.Account = me.Name
	s := l.Status(place)
	s.Empty, s.Refused = me.Empty, false
	return l, errors.Join(writeJSON(path, l), writeJSON(l.statusPath(place), s))
}

// LogOut deletes a saved login. What was synced stays.
func LogOut(who approval.Person, place project.Place, local bool) error {
	path, err := loginPath(place, local)
	if err = errors.Join(who.Present(), err); err != nil {
		return err
	}
	if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return i18n.Errorf("no such login is saved; belay team status shows which applies, and --local names a project's own")
	}
	return err
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return store.WriteFile(path, data, 0o600)
}
