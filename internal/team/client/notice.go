package client

import (
	"cmp"
	"slices"

	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/text"
)

// An acquaintance is the login with which a session last ran in a clone, and
// what has been said of it.
type acquaintance struct {
	URL, Account, Token string // the token's hash
	Told                []string
}

func (a acquaintance) is(b acquaintance) bool {
	return a.URL == b.URL && (a.Token == b.Token || a.Account != "" && a.Account == b.Account)
}

func (a acquaintance) String() string {
	return text.Line(cmp.Or(a.Account, "the account of "+EnvToken) + " at " + a.URL)
}

// Notices returns what is odd about the login at a place, each thing once: that
// it is not the usual one, that its account is empty, or that the server refuses
// it. It reads only files. A server that is merely down is not worth a word.
func (l Login) Notices(place project.Place) (said []string, err error) {
	s, path := l.Status(place), place.Home.Path("team", "seen-"+project.Key(cloneOf(place))+".json")
	now, last := acquaintance{URL: l.URL, Account: s.Account, Token: hash(l.Token)}, acquaintance{}
	known := readJSON(path, &last) == nil
	if usual, err := saved(place); !known && err == nil {
		last = acquaintance{URL: usual.URL, Account: usual.Account, Token: hash(usual.Token)}
	}
	if last.is(now) {
		now.Told = last.Told
	} else if last.URL != "" {
		said = append(said, "this project now syncs as "+now.String()+" ("+l.Source+" login), not as "+last.String()+". If that is wrong, see belay team status.")
	}
	once := func(holds bool, subject, notice string) {
		if holds && !slices.Contains(now.Told, subject) {
			said, now.Told = append(said, notice), append(now.Told, subject)
		}
	}
	once(s.Empty, "empty", "the team account "+now.String()+" is empty. If you expected memories there, check the login with belay team status.")
	once(s.Refused, "refused "+now.Token, "the team server refuses the token of "+now.String()+", so nothing syncs. Get a new one and run belay team login.")
	if known && len(said) == 0 && now.Account == last.Account && now.Token == last.Token {
		return nil, nil
	}
	return said, writeJSON(path, now)
}
