package check

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay/internal/check/basecopy"
	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

// A Sight is how one check stands on the working tree, with no base.
type Sight struct {
	Passes bool
	// External means that no edit here can change it, and PerTest that it names its failures.
	External, PerTest bool
	// Evidence is the same text for as long as it fails in the same way.
	Evidence   string
	Unrunnable string
}

// Look runs one check by name, as a person last approved it.
func (k *Checker) Look(ctx context.Context, name string, req Request) (s Sight, err error) {
	unlock, err := k.lock(ctx, req)
	if err != nil {
		return s, err
	}
	defer unlock()
	cfg, err := k.project.Settings()
	if err != nil {
		return s, err
	}
	checks, err := k.checksNow(ctx, cfg)
	if err != nil {
		return s, err
	}
	check := named(checks, name)
	if check == nil {
		var names []string
		for _, c := range checks {
			names = append(names, c.Name)
		}
		return s, UsageError{i18n.Errorf("no check is named %q; this project has: %s", name, strings.Join(names, ", "))}
	}
	if unseen, err := k.unseen([]runner.Check{*check}); err != nil || len(unseen) > 0 {
		return Sight{Unrunnable: i18n.T("allow its command with belay approve")}, err
	}
	if s.External = isExternal(cfg, name); s.External {
		req.Sandbox = nil // it is there to reach the network
	}
	ran, err := executor{k, req}.inPlace(ctx, *check, i18n.T("looking"))
	if err != nil {
		return s, err
	}
	s.Passes, s.PerTest, s.Unrunnable, s.Evidence = ran.passes(), ran.Reported, ran.Unrunnable, ran.blind()
	for t := range ran.each {
		if t.Failed > 0 && len(s.Evidence) < 2000 {
			s.Evidence += t.Name + ": " + text.Head(t.Message, 2) + "\n"
		}
	}
	if s.Evidence == "" && !s.Passes {
		s.Evidence = fmt.Sprintf("`%s` exits with %d.\n%s", check.Command, ran.Exit, text.Tail(ran.Output, 20))
	}
	return s, nil
}

func (r *run) passes() bool {
	return r.Exit == 0 && r.blind() == "" && r.counts().Failed+len(r.Broken) == 0
}

// Snapshot records the working tree.
func (k *Checker) Snapshot(ctx context.Context) (git.Tree, error) { return k.trees.Snapshot(ctx) }

// Furnish copies this worktree's installed dependencies into a new checkout.
func (k *Checker) Furnish(ctx context.Context, root string) error {
	return basecopy.Furnish(ctx, k.project.Repo, k.trees, root)
}

// PinOf returns a commit as a baseline. HEAD must be at it.
func (k *Checker) PinOf(ctx context.Context, commit string) (git.Pin, error) {
	tree, err := k.trees.TreeOf(ctx, commit)
	if err != nil {
		return git.Pin{}, err
	}
	return k.trees.Pin(ctx, tree)
}

// SetBaseline makes pin the baseline, whatever was open.
func (k *Checker) SetBaseline(pin git.Pin) error {
	return k.update(func(s *state) {
		s.moveBaseline(pin, time.Now())
		s.Last = nil
	})
}
