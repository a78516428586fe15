// Package teamhook syncs with the team's server as a session starts and ends, and
// passes on what that brings. No hook waits for the network.
package teamhook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/memory/memoryhook"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/project/session"
	"github.com/belay/belay/internal/team/client"
)

// fileTeam holds the time at which the session started its sync, until Hear stops waiting for it.
const fileTeam = "team"

// syncWindow is how long after a session's start a card that arrives is still offered.
const syncWindow = 2 * time.Minute

// A Handler handles one event.
type Handler struct {
	*session.Call
	Memory memoryhook.Handler
}

// Sync starts a sync at either end of a chat.
func (h Handler) Sync() error {
	switch {
	case !h.InChat():
	case h.Event.Kind == host.SessionStart:
		return h.joinTeam()
	case h.Event.Kind == host.SessionEnd:
		return h.syncTeam()
	}
	return nil
}

// joinTeam tells the user of any known trouble with the login, and starts a sync.
func (h Handler) joinTeam() error {
	l, err := client.Find(h.Here)
	if err != nil {
		if !errors.Is(err, client.ErrLoggedOut) && h.FirstTime("team login") {
			h.Tell("nothing syncs with the team: " + err.Error())
		}
		return nil
	}
	return errors.Join(h.tellOfAccount(l), h.Folder.Save(fileTeam, time.Now()), h.syncTeam())
}

func (h Handler) tellOfAccount(l client.Login) error {
	notices, err := l.Notices(h.Here)
	for _, notice := range notices {
		h.Tell(notice)
	}
	return err
}

// Hear passes on, at a prompt, what the session's first sync has found since
// the start: so "continue" finds the card that another machine left.
func (h Handler) Hear(ctx context.Context) error {
	if !h.UserPrompted() {
		return nil
	}
	var began time.Time
	if ok, err := h.Folder.Load(fileTeam, &began); err != nil {
		return errors.Join(err, h.Folder.Remove(fileTeam))
	} else if !ok {
		return nil
	}
	l, err := client.Find(h.Here)
	if err != nil {
		return h.Folder.Remove(fileTeam)
	}
	s := l.Status(h.Here)
	arrived := s.CardArrived.After(began) && s.CardArrived.Before(began.Add(syncWindow))
	err = h.tellOfAccount(l)
	if arrived || time.Since(began) > syncWindow {
		err = errors.Join(err, h.Folder.Remove(fileTeam))
	}
	if !arrived {
		return err
	}
	return errors.Join(err, h.Memory.OfferCard(ctx))
}

// syncTeam starts a sync that the hook does not wait for, if the user is logged
// in. How it went is for `belay status` to tell.
func (h Handler) syncTeam() error {
	if _, err := client.Find(h.Here); err != nil {
		return nil // without a usable login there is nothing to start
	}
	exe, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(exe, "team", "sync", "--detached", "--dir", h.Memory.Root())
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("the team sync did not start: %w", err)
	}
	return cmd.Process.Release()
}
