package client

import (
	"cmp"
	"errors"
	"time"

	"github.com/belay/belay/internal/project"
)

// A Status is the login at a place, and how its last sync there went.
type Status struct {
	URL     string    `json:"url"`
	Account string    `json:"account"`
	Source  string    `json:"source"`
	Synced  time.Time `json:"synced,omitzero"`
	Problem string    `json:"problem,omitempty"`
}

func (l Login) statusPath(place project.Place) string {
	clone := ""
	if place.Repo != nil {
		clone = place.Clone()
	}
	return place.Home.Path("team", "last-"+project.Key(l.URL+" "+l.Token+" "+clone)+".json")
}

// Describe reads only files. It returns nil where nobody is logged in.
func Describe(place project.Place) *Status {
	l, err := Find(place)
	if errors.Is(err, ErrLoggedOut) {
		return nil
	} else if err != nil {
		return &Status{Problem: err.Error()}
	}
	s := l.status(place)
	return &s
}

func (l Login) status(place project.Place) (s Status) {
	_ = readJSON(l.statusPath(place), &s) // none before the first sync
	s.URL, s.Source, s.Account = l.URL, l.Source, cmp.Or(l.Account, s.Account)
	return s
}

func (s Status) String() string {
	if s.URL == "" {
		return s.Problem
	}
	said := cmp.Or(s.Account, EnvToken) + " at " + s.URL + " (" + s.Source + " login), "
	if s.Synced.IsZero() {
		said += "not synced yet"
	} else {
		said += "synced " + s.Synced.Local().Format("Jan 2 15:04")
	}
	if s.Problem != "" {
		said += "; the last try failed: " + s.Problem
	}
	return said
}
