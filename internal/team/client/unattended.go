package client

import (
	"errors"
	"io/fs"
	"os"

	"github.com/belay/belay/internal/project"
)

// NeedsPerson reports whether only a person may start a sync with l at a place.
//
// An agent can set the login in its own shell's environment, and so choose the
// server that reads the memories and sends rules. It can also claim to run for a
// hook. So an unattended sync may use the environment's login only if a real hook
// has already seen that login here, and belay is not paused.
func (l Login) NeedsPerson(place project.Place, forHook bool) bool {
	if l.Source != FromEnvironment {
		return false
	}
	_, err := os.Stat(l.hookedPath(place))
	return !forHook || err != nil || place.Is(project.Paused)
}

// noteHooked records that a session's hook has l at a place.
func (l Login) noteHooked(place project.Place) error {
	if _, err := os.Stat(l.hookedPath(place)); l.Source != FromEnvironment || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return writeJSON(l.hookedPath(place), l.URL)
}

func (l Login) hookedPath(place project.Place) string {
	return place.Home.Path("team", "hooked-"+l.keyAt(place)+".json")
}
