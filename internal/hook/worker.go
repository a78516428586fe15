package hook

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/internal/task/lifecycle"
)

// WorkerCommand is the hidden command that runs the checks for a Stop.
const WorkerCommand = "hook-worker"

// A checked worktree is what the worker hands back.
type checked struct {
	Root, Worktree string
	Tree           git.Tree
	Open           []check.Finding
	Quiet          bool // the user has turned notices off
	// Unplanned is the source that changed with no task, and Plan the gate's setting.
	Unplanned []string
	Plan      string
	// Advice is what the judge has to tell the user.
	Advice string
	// Note says why the active task was left out.
	Note string

	untidy error // why old snapshots could not be expired
}

// mostFindings bounds what is passed on; `belay check` shows the rest.
const mostFindings = 200

// runWorker starts the checks in a process that outlives this hook, and waits
// for it at most wait.
func (c *call) runWorker(ctx context.Context, wait time.Duration) (finished bool, err error) {
	exe, err := os.Executable()
	if err != nil {
		return false, err
	}
	cmd := exec.Command(exe, WorkerCommand, c.host.Name())
	var said bytes.Buffer // the worker prints only as it ends, so it can outlive the pipe
	cmd.Stdin, cmd.Stderr = bytes.NewReader(c.payload), &said
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return false, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		if cause, ok := strings.CutPrefix(said.String(), "belay: "); ok && err != nil {
			return true, errors.New(strings.TrimSpace(cause))
		} else if err != nil {
			return true, i18n.Errorf("belay's worker process failed (%w)", err)
		}
		return true, nil
	case <-time.After(wait):
		return false, nil
	case <-ctx.Done():
		return false, nil
	}
}

// runChecks checks every worktree that the session of a Stop payload wrote to, and
// leaves the results in the session's folder. For a SessionStart it does the
// daily sweep and backup.
func runChecks(ctx context.Context, h host.Host, payload []byte) error {
	c, err := newCall(h, payload)
	if err != nil {
		return err
	}
	if c.event.Kind == host.SessionStart {
		return c.keepHouse()
	}
	var results []checked
	var tidying []error
	started, places := time.Now(), c.written()
	for _, place := range places {
		own := checked{Root: place.Repo.Root, Worktree: place.Worktree()}
		result, err := c.check(ctx, place, &own)
		if err != nil {
			result = check.NoEvidence(err)
		}
		tidying = append(tidying, own.untidy)
		open := result.Open()
		own.Tree, own.Note, own.Open = result.Tree, result.Note, open[:min(len(open), mostFindings)]
		results = append(results, own)
	}
	if err := c.folder.save(fileResults, results); err != nil {
		return err
	}
	// Only now, so that the next Stop makes up for results that were never saved.
	for _, place := range places {
		if info, err := os.Stat(c.folder.path(fileWrote + place.Worktree())); err == nil && info.ModTime().Before(started) {
			_ = c.folder.remove(fileWrote + place.Worktree()) // if it stays, the next Stop checks once more
		}
	}
	return errors.Join(tidying...)
}

func (c *call) check(ctx context.Context, place project.Place, own *checked) (result *check.Result, err error) {
	req, err := lifecycle.Hosted(place, c.host, c.event)
	if err != nil {
		return nil, err
	}
	req.Quick = true
	cfg, err := place.Settings()
	if err != nil {
		return nil, err
	}
	own.Quiet, own.Plan = !cfg.Notices, cfg.Plan
	err = lifecycle.With(place, func(d *lifecycle.Desk) error {
		if result, err = d.Check(ctx, req, c.folder.key); err == nil && cfg.Plan != "off" {
			own.Unplanned, err = c.unplanned(ctx, d, result)
		}
		// Work that is about to be sent back is not worth the tokens or the wait.
		if err == nil && cfg.Judge.OnStop && !slices.ContainsFunc(result.Open(), check.Finding.Blocks) {
			own.Advice = d.AdviseOnStop(ctx, lifecycle.Judging{Host: c.host.Name()})
		}
		if err == nil {
			own.untidy = d.Tidy(ctx)
		}
		return err
	})
	return result, err
}

// written lists the watched worktrees that the session may have changed since
// they were last checked for it.
func (c *call) written() []project.Place { return c.placesIn(fileWrote) }

// placesIn lists the watched worktrees whose roots a kind of file holds.
func (c *call) placesIn(prefix string) (places []project.Place) {
	for _, name := range c.folder.matching(prefix) {
		root, _ := os.ReadFile(c.folder.path(name))
		if place, err := project.Locate(c.home, string(root)); err == nil && place.Repo.Root == string(root) &&
			watched(place) {
			places = append(places, place)
		}
	}
	return places
}
