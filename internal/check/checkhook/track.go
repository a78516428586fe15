package checkhook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/turn"
)

// track journals the start or end of a tool call that could write, in each
// watched worktree that it may reach.
func (h Handler) track(ctx context.Context) (err error) {
	tool := h.Event.Tool
	reach := reachOf(tool, h.Event.Cwd)
	if !reach.writes {
		return nil
	}
	defer func() {
		if err != nil {
			_ = h.SetMark(session.MarkUntracked, "") // at worst the user has only the notice
		}
	}()
	e := turn.Entry{Session: h.Folder.Key, Call: project.Key(tool.ID), Step: turn.StepStart, Anywhere: reach.anywhere,
		Lingers: h.lingers(reach)}
	if h.Event.Kind == host.AfterTool {
		e.Step, e.Listed = turn.StepEnd, tool.Background && !reach.background
	}
	for _, place := range h.placesOf(reach) {
		resumes := h.Event.Kind == host.BeforeTool && h.resumes(place)
		first, touchErr := h.Folder.Touch(session.FileWrote+place.Worktree(), place.Repo.Root)
		switch err = errors.Join(err, touchErr); {
		case resumes:
			err = errors.Join(err, h.noteFiles(ctx, place, turn.StepResume))
		case first && h.Event.Kind == host.BeforeTool && h.Folder.Has(session.FilePrompted):
			err = errors.Join(err, h.beginWriting(ctx, place))
		}
		if e.Listed {
			_, touchErr = h.Folder.Touch(fileJob+place.Worktree(), place.Repo.Root)
			err = errors.Join(err, touchErr)
		}
		e.Files = stamps(place.Repo.Root, reach.paths)
		e.At = time.Now().UnixNano()
		err = errors.Join(err, turn.Append(place, e))
	}
	if reach.astray || reach.anywhere && h.Here.Repo == nil {
		e.Files, e.At = nil, time.Now().UnixNano()
		err = errors.Join(err, turn.AppendStray(h.Home, e))
	}
	return err
}

// resumes reports whether a prompt has come since the session last wrote to a worktree,
// and no check: a host sends no Stop for a turn that the user interrupts.
func (h Handler) resumes(place project.Place) bool {
	wrote, err := os.Stat(h.Folder.Path(session.FileWrote + place.Worktree()))
	if err != nil {
		return false
	}
	prompted, err := os.Stat(h.Folder.Path(session.FilePrompted))
	return err == nil && prompted.ModTime().After(wrote.ModTime())
}

// lingers is activity.Entry's Lingers. A call without an end was refused or interrupted,
// except in a host whose agent can leave a program running and type into it later.
func (h Handler) lingers(r reach) bool {
	tool := h.Event.Tool
	if h.Event.Kind == host.BeforeTool {
		return r.background || tool.Kind == host.Shell && host.LimitsOf(h.Host).BlindInput
	}
	return r.background || tool.Background
}

// refusesOpenEdits is activity.Entry's Refused. In Codex a patch that fails halfway has no end either.
func (h Handler) refusesOpenEdits() bool { return !host.LimitsOf(h.Host).SilentFailure }

// placesOf finds the watched worktrees among the call's folder and its paths.
func (h Handler) placesOf(r reach) (places []project.Place) {
	add := func(place project.Place) {
		known := place.Repo == nil ||
			slices.ContainsFunc(places, func(p project.Place) bool { return p.Repo.Root == place.Repo.Root })
		if !known && session.Watched(place) {
			places = append(places, place)
		}
	}
	if r.anywhere {
		add(h.Here)
	}
	var located []string
	for _, path := range r.paths {
		// A worktree can lie inside another, so even a path under this one is looked up.
		if dir, ok := nearestFolder(path); ok && dir == h.Event.Cwd {
			add(h.Here)
		} else if ok && !slices.Contains(located, dir) {
			located = append(located, dir)
			if place, err := project.Locate(h.Home, dir); err == nil {
				add(place)
			}
		}
	}
	return places
}

func nearestFolder(path string) (string, bool) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return path, true
		}
	}
	return "", false
}

// stamps gives the time of the last change of each path inside root, and zero
// for one that does not exist.
func stamps(root string, paths []string) map[string]int64 {
	found := map[string]int64{}
	for _, path := range paths {
		if dir, ok := nearestFolder(filepath.Dir(path)); ok {
			if resolved, err := filepath.EvalSymlinks(dir); err == nil {
				path = resolved + path[len(dir):]
			}
		}
		rel, inside := strings.CutPrefix(path, root+string(filepath.Separator))
		if !inside {
			continue
		}
		found[filepath.ToSlash(rel)] = 0
		if info, err := os.Lstat(path); err == nil {
			found[filepath.ToSlash(rel)] = store.ChangedAt(info).UnixNano()
		}
	}
	return found
}
