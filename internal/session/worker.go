package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/belay/belay/internal/activity"
	"github.com/belay/belay/internal/git"
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/proc"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/verdict"
	"github.com/belay/belay/internal/work"
)

// WorkerCommand is the hidden command that runs the checks for a Stop.
const WorkerCommand = "hook-worker"

// A checked worktree is what the worker hands back.
type checked struct {
	Root, Worktree string
	Tree           git.Tree
	Open           []verdict.Finding
	Quiet          bool // the user has turned notices off
	// Unplanned is the source that changed with no task, and Plan the gate's setting.
	Unplanned []string
	Plan      string
	// Advice is what the judge has to tell the user.
	Advice string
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
	cmd.Stdin = bytes.NewReader(c.payload)
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return false, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		if err != nil {
			return true, fmt.Errorf("the work is not checked: the checks' process failed (%w); run belay check", err)
		}
		return true, nil
	case <-time.After(wait):
		return false, nil
	case <-ctx.Done():
		return false, nil
	}
}

// runChecks checks every worktree that the session of a Stop payload wrote to, and
// leaves the results in the session's folder. For a SessionStart it backs up the store.
func runChecks(ctx context.Context, h host.Host, payload []byte) error {
	c, err := newCall(h, payload)
	if err != nil {
		return err
	}
	if c.event.Kind == host.SessionStart {
		return store.Backup(c.home)
	}
	var results []checked
	places := c.written()
	for _, place := range places {
		started := time.Now()
		own := checked{Root: place.Repo.Root, Worktree: place.Worktree()}
		result, err := c.check(ctx, place, &own)
		if err != nil {
			result = verdict.NoEvidence(err)
		}
		open := result.Open()
		own.Tree, own.Open = result.Tree, open[:min(len(open), mostFindings)]
		results = append(results, own)
		if info, err := os.Stat(c.folder.path(fileWrote + place.Worktree())); err == nil && info.ModTime().Before(started) {
			_ = c.folder.remove(fileWrote + place.Worktree()) // if it stays, the next Stop checks once more
		}
	}
	if err := c.folder.save(fileResults, results); err != nil {
		return err
	}
	return c.tidy(ctx, places)
}

func (c *call) check(ctx context.Context, place project.Place, own *checked) (result *verdict.Result, err error) {
	req := verdict.Request{Hosted: true, Quick: true, Env: c.host.Credentials(os.Environ())}
	if req.Sandbox, err = c.host.Sandbox(c.event); err != nil {
		return nil, err
	}
	req.History = func() (verdict.History, error) { return activity.Read(place) }
	cfg, err := place.Settings()
	if err != nil {
		return nil, err
	}
	own.Quiet, own.Plan = !cfg.Notices, cfg.Plan
	err = work.With(place, func(d *work.Desk) error {
		if result, err = d.Check(ctx, req, c.folder.key); err == nil && cfg.Plan != "off" {
			own.Unplanned, err = c.unplanned(ctx, d, result)
		}
		// Work that is about to be sent back is not worth the tokens or the wait.
		if err == nil && cfg.Judge.OnStop && !slices.ContainsFunc(result.Open(), verdict.Finding.Blocks) {
			own.Advice = d.AdviseOnStop(ctx, work.Judging{Host: c.host.Name()})
		}
		return err
	})
	return result, err
}

// tidy expires old snapshots, about once a day.
func (c *call) tidy(ctx context.Context, places []project.Place) (err error) {
	for _, place := range places {
		mark := place.Path("tidied")
		info, statErr := os.Stat(mark)
		if statErr == nil && time.Since(info.ModTime()) < 24*time.Hour {
			continue
		}
		err = errors.Join(err, os.WriteFile(mark, nil, 0o600))
		if statErr == nil {
			err = errors.Join(err, work.With(place, func(d *work.Desk) error { return d.Tidy(ctx) }))
		}
	}
	return err
}

// written lists the watched worktrees that the session may have changed since
// they were last checked for it.
func (c *call) written() (places []project.Place) {
	for _, name := range c.folder.matching(fileWrote) {
		root, _ := os.ReadFile(c.folder.path(name))
		if place, err := project.Locate(c.home, string(root)); err == nil && place.Repo.Root == string(root) && watched(place) {
			places = append(places, place)
		}
	}
	return places
}
