package client

import (
	"cmp"
	"errors"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
)

// A Status is the login at a place, and how its last sync there went.
type Status struct {
	URL     string    `json:"url"`
	Account string    `json:"account"`
	Source  string    `json:"source"`
	Synced  time.Time `json:"synced,omitzero"`
	Problem string    `json:"problem,omitempty"`
	Empty   bool      `json:"empty,omitempty"`   // the account held nothing
	Refused bool      `json:"refused,omitempty"` // the server did not know the token
	// ShutOut is set when the project that this clone synced with is no longer given to the account.
	ShutOut bool `json:"shut_out,omitempty"`
	// Offers are as in the last Report.
	Offers []string `json:"offers,omitempty"`
	// CardArrived is when a sync last brought a hand-over card.
	CardArrived time.Time `json:"card_arrived,omitzero"`
}

func cloneOf(place project.Place) string {
	if place.Repo == nil {
		return ""
	}
	return place.Clone()
}

func (l Login) statusPath(place project.Place) string {
	return place.Home.Path("team", "last-"+l.keyAt(place)+".json")
}

func (l Login) keyAt(place project.Place) string {
	return project.Key(l.URL + " " + l.Token + " " + cloneOf(place))
}

// Describe reads only files. It returns nil where nobody is logged in.
func Describe(place project.Place) *Status {
	l, err := Find(place)
	if errors.Is(err, ErrLoggedOut) {
		return nil
	} else if err != nil {
		return &Status{Problem: err.Error()}
	}
	s := l.Status(place)
	return &s
}

// Status reads how the last sync at a place went.
func (l Login) Status(place project.Place) (s Status) {
	_ = readJSON(l.statusPath(place), &s) // none before the first sync
	s.URL, s.Source, s.Account = l.URL, l.Source, cmp.Or(l.Account, s.Account)
	return s
}

func (s Status) String() string {
	if s.URL == "" {
		return s.Problem
	}
	said := i18n.F("%s at %s (%s login), ", cmp.Or(s.Account, EnvToken), s.URL, sourceWord(s.Source))
	if s.Synced.IsZero() {
		said += i18n.T("not synced yet")
	} else {
		said += i18n.F("synced %s", i18n.When(s.Synced))
	}
	if s.Empty {
		said += i18n.T("; the account is empty")
	}
	if s.Problem != "" {
		return said + i18n.F("; the last try failed: %s", s.Problem)
	}
	for _, owner := range s.Offers {
		said += "; " + offer(owner)
	}
	return said
}

func sourceWord(source string) string {
	return i18n.Among(source, "login|environment", "login|project", "login|global")
}
