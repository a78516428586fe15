package client

import (
	"cmp"
	"slices"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

// A seenLogin is the login with which a session last ran in a clone. Told lists
// the notices that the user has had about it.
type seenLogin struct {
	URL, Account, Token string // the token's hash
	Told                []string
}

func (a seenLogin) is(b seenLogin) bool {
	return a.URL == b.URL && (a.Token == b.Token || a.Account != "" && a.Account == b.Account)
}

func (a seenLogin) String() string {
	return text.Line(i18n.F("%s at %s", cmp.Or(a.Account, i18n.F("the account of %s", EnvToken)), a.URL))
}

// Notices returns what is odd about the login at a place, each thing once: that
// it is not the usual one, that its account is empty, that the server refuses it,
// or that someone has begun or ceased to share the project. It uses only files.
// A server that is merely down gives no notice.
//
// Only a hook may call it, since it also vouches for the login: see [Login.NeedsPerson].
func (l Login) Notices(place project.Place) (said []string, err error) {
	if err := l.noteHooked(place); err != nil {
		return nil, err
	}
	s, path := l.Status(place), place.Home.Path("team", "seen-"+project.Key(cloneOf(place))+".json")
	now, last := seenLogin{URL: l.URL, Account: s.Account, Token: hash(l.Token)}, seenLogin{}
	known := readJSON(path, &last) == nil
	if usual, err := saved(place); !known && err == nil {
		last = seenLogin{URL: usual.URL, Account: usual.Account, Token: hash(usual.Token)}
	}
	if last.is(now) {
		now.Told = last.Told
	} else if last.URL != "" {
		said = append(said, i18n.F("this project now syncs as %s (%s login), not as %s. If that is wrong, see belay "+
			"team status.", now, sourceWord(l.Source), last))
	}
	first := func(subject string) bool {
		if slices.Contains(now.Told, subject) {
			return false
		}
		now.Told = append(now.Told, subject)
		return true
	}
	if s.Empty && first("empty") {
		said = append(said,
			i18n.F("the team account %s is empty. If you expected memories there, check the login with belay team status.", now))
	}
	if s.Refused && first("refused "+now.Token) {
		said = append(said,
			i18n.F("the team server refuses the token of %s, so nothing syncs. Get a new one and run belay team login.", now))
	}
	if s.ShutOut && first("shut out since "+s.Synced.UTC().String()) {
		said = append(said, text.Line(s.Problem))
	}
	for _, owner := range s.Offers {
		if first("offer " + owner) {
			said = append(said, offer(owner))
		}
	}
	if known && len(said) == 0 && now.Account == last.Account && now.Token == last.Token {
		return nil, nil
	}
	return said, writeJSON(path, now)
}
