package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/team/client"
)

// fileTeam holds when the session started its sync, while it watches for what that brings.
const fileTeam = "team"

// syncWindow is how long after a session's start an arriving card is still its opening.
const syncWindow = 2 * time.Minute

// joinTeam says what is known to be odd about the login, and starts a sync.
func (c *call) joinTeam() error {
	l, err := client.Find(c.here)
	if err != nil {
		if !errors.Is(err, client.ErrLoggedOut) && c.firstTime("team login") {
			c.tell("nothing syncs with the team: " + err.Error())
		}
		return nil
	}
	return errors.Join(c.tellOfAccount(l), c.folder.save(fileTeam, time.Now()), c.syncTeam())
}

func (c *call) tellOfAccount(l client.Login) error {
	notices, err := l.Notices(c.here)
	for _, notice := range notices {
		c.tell(notice)
	}
	return err
}

// hearTeam passes on, at a prompt, what the session's first sync has found since
// the start: so "continue" finds the card that another machine left.
func (c *call) hearTeam(ctx context.Context) error {
	var began time.Time
	if ok, err := loadJSON(c.folder.path(fileTeam), &began); err != nil {
		return errors.Join(err, c.folder.remove(fileTeam))
	} else if !ok {
		return nil
	}
	l, err := client.Find(c.here)
	if err != nil {
		return c.folder.remove(fileTeam)
	}
	s := l.Status(c.here)
	arrived := s.CardArrived.After(began) && s.CardArrived.Before(began.Add(syncWindow))
	if err = c.tellOfAccount(l); arrived || time.Since(began) > syncWindow {
		err = errors.Join(err, c.folder.remove(fileTeam))
	}
	if !arrived {
		return err
	}
	return errors.Join(err,
		c.withMemory(ctx, func(ctx context.Context, p *project.Project, _ *memory.Store, scope string) error {
			cards, err := handover.Open(p.DB)
			if err != nil {
				return err
			}
			return c.offerCard(ctx, p, cards, scope)
		}))
}

// syncTeam starts a sync that the hook does not wait for, if the user is logged
// in. How it went is for `belay status` to tell.
func (c *call) syncTeam() error {
	if _, err := client.Find(c.here); err != nil {
		return nil //nolint:nilerr // without a usable login there is nothing to start
	}
	exe, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(exe, "team", "sync", "--detached", "--dir", c.memoryRoot())
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("the team sync did not start: %w", err)
	}
	return cmd.Process.Release()
}
