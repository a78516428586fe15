package checkhook

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/project/session"
)

// A Checked worktree is what the worker hands back.
type Checked struct {
	Root, Worktree string
	Tree           git.Tree
	Open           []verdict.Finding
	Quiet          bool // the user has turned notices off
	// Told has the hashes of the reviews that the user has heard of.
	Told []string
	// Unplanned is the source that changed with no task, and Plan the gate's setting.
	Unplanned []string
	Plan      string
	// Advice is what the judge has to tell the user.
	Advice string
	// Note says why the active task was left out.
	Note string

	// Untidy is why old snapshots could not be expired.
	Untidy error `json:"-"`
}

// maxFindings bounds what is passed on; `belay check` shows the rest.
const maxFindings = 200

// RunChecks is the worker's job. It checks every worktree that the session wrote to, and
// leaves the results in the session's folder.
func (h Handler) RunChecks(ctx context.Context) error {
	var results []Checked
	var tidying []error
	var complete []project.Place
	started, places := time.Now(), h.written()
	for _, place := range places {
		own := Checked{Root: place.Repo.Root, Worktree: place.Worktree()}
		var result *verdict.Result
		err := check.With(place, func(k *check.Checker) error { return k.Keeper.BeforeStopCheck(ctx) })
		if err == nil {
			result, err = h.Tasks.Check(ctx, place, &own)
		}
		if err != nil {
			result = verdict.NoEvidence(err)
		}
		tidying = append(tidying, own.Untidy)
		if !result.Early { // else the next Stop completes the check, even if the agent changes nothing
			complete = append(complete, place)
		}
		open := result.Open()
		own.Tree, own.Note, own.Open = result.Tree, result.Note, open[:min(len(open), maxFindings)]
		results = append(results, own)
	}
	if err := h.Folder.Save(fileResults, results); err != nil {
		return err
	}
	// Only now, so that the next Stop makes up for results that were never saved.
	for _, place := range complete {
		if info, err := os.Stat(h.Folder.Path(session.FileWrote + place.Worktree())); err == nil &&
			info.ModTime().Before(started) {
			_ = h.Folder.Remove(session.FileWrote + place.Worktree()) // if it stays, the next Stop checks once more
		}
	}
	return errors.Join(tidying...)
}

// written lists the watched worktrees that the session may have changed since
// they were last checked for it.
func (h Handler) written() []project.Place { return h.placesIn(session.FileWrote) }

// placesIn lists the watched worktrees whose roots a kind of file holds.
func (h Handler) placesIn(prefix string) (places []project.Place) {
	for _, name := range h.Folder.Matching(prefix) {
		root, _ := os.ReadFile(h.Folder.Path(name))
		if place, err := project.Locate(h.Home, string(root)); err == nil && place.Repo.Root == string(root) &&
			session.Watched(place) {
			places = append(places, place)
		}
	}
	return places
}
