package hook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/setup"
)

// SurveyFlag is the hidden flag of doctor that runs [setup.Survey] for a host.
const SurveyFlag = "survey"

// upkeep tells the user, as a session starts, of a set-up that an upgrade left
// behind, of a move that did, and of trims. The model hears of none.
func (c *call) upkeep(ctx context.Context) error {
	if c.event.Kind != host.SessionStart || c.event.Source == "compact" || os.Getenv(hosts.DriveMarker) != "" {
		return nil
	}
	line, err := setup.Outdated(c.home, c.host)
	if line != "" {
		c.tell(line)
	}
	if c.here.Repo != nil && !watched(c.here) {
		return errors.Join(err, c.tellOfMove(ctx))
	}
	if !watched(c.here) || !c.settings().Notices {
		return err
	}
	return errors.Join(err, c.offerTrims(ctx))
}

// tellOfMove speaks once after a trusted clone has moved, since trust goes by the path.
func (c *call) tellOfMove(ctx context.Context) error {
	p, err := c.here.Open()
	if err != nil {
		return err
	}
	defer p.Close()
	if _, err := p.Scope(ctx, c.here.Repo.Root); err != nil {
		return err
	}
	from, err := p.TakeMove()
	if from != "" {
		c.tell(i18n.F("this project has moved from %s, so its checks are off until you run `belay init` here. "+
			"Its memories and rules came along.", text.Line(from)))
	}
	return err
}

func (c *call) offerTrims(ctx context.Context) error {
	due, err := setup.SurveyDue(c.here)
	if due && err == nil {
		err = c.survey(ctx)
	}
	line, takeErr := setup.TakeOffer(c.here)
	if line != "" {
		c.tell(line)
	}
	return errors.Join(err, takeErr)
}

// survey waits a second at most; the next session gets the offer of a slower one.
func (c *call) survey(ctx context.Context) error {
	exe, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(exe, "doctor", "--"+SurveyFlag, c.host.Name())
	cmd.Dir = c.here.Repo.Root
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, done := context.WithTimeout(ctx, time.Second)
	go func() {
		_ = cmd.Wait() // doctor reports what keeps a survey from working
		done()
	}()
	<-ctx.Done()
	return nil
}

// share is the part of a budget that belay takes: half beside another harness
// that talks to the model.
func (c *call) share(budget int) int {
	if c.settings().GiveWay && setup.Crowded(c.here, c.host) {
		return budget / 2
	}
	return budget
}
