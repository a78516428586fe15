// Package hook is what happens on a host's event. [Serve] decodes one payload,
// asks the features in turn, and encodes their reply.
//
// Tool events are the hot path: they write only by appending to a journal or
// touching a file, and read the database only before an edit of source.
package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/git"
)

// A call is one event being handled.
type call struct {
	host    host.Host
	event   host.Event
	payload []byte
	home    store.Home
	// here is the worktree of the event's folder; its Repo is nil outside one.
	here   project.Place
	folder folder
	reply  host.Reply
	config *config.Config
	// toolConfig may hold only the settings that toolSettings names.
	toolConfig *config.Config
	// writes are the files that the tool is about to change, as far as the guard saw.
	writes []string
}

// hook answers one event. A fault of belay's own never stops the agent: the
// user is told of it, and the event goes on as if belay had no opinion.
func hook(ctx context.Context, h host.Host, payload []byte) ([]byte, error) {
	if hosts.Off() {
		return nil, nil
	}
	began := time.Now()
	c, err := newCall(h, payload)
	if err != nil {
		return nil, err
	}
	if c.here.Is(project.Paused) {
		return nil, nil
	}
	if err := store.CheckFormat(c.home.Path()); err != nil {
		c.guardUnrecorded(ctx)
		c.report(i18n.Errorf("only the guard works: %w", err))
	} else {
		c.report(c.handle(ctx))
		c.recordTime(began)
	}
	return h.Encode(c.event, c.reply), nil
}

func newCall(h host.Host, payload []byte) (c *call, err error) {
	c = &call{host: h, payload: payload}
	if c.event, err = h.Decode(payload); err != nil {
		return nil, err
	}
	if c.home, err = store.FindHome(); err != nil {
		return nil, err
	}
	c.folder = folder{c.home, project.Key(c.event.Session)}
	if c.here, err = project.Locate(c.home, c.event.Cwd); err != nil {
		c.here.Repo = nil
		if !errors.Is(err, git.ErrNoRepo) && c.event.Kind == host.SessionStart {
			c.tell("cannot read this repository: " + err.Error())
		}
	}
	return c, nil
}

func (c *call) handle(ctx context.Context) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	switch c.event.Kind {
	case host.BeforeTool:
		if err = errors.Join(c.guard(ctx), c.checkCall()); c.reply.Deny != "" {
			return err // the call will not run
		}
		err = errors.Join(err, c.noteCaller())
	case host.AfterTool:
		c.recordAnswer()
		c.maskOutput()
		err = c.endInLedger()
	case host.Prompt:
		if len(c.payload) < smallPayload {
			// Its few megabytes of garbage are not worth a collection just before the exit.
			debug.SetGCPercent(400)
		}
	case host.SessionStart:
		proc.HugePages()
		_, err = c.here.Settings()
	}
	err = errors.Join(err, c.rules(ctx))
	if c.event.Kind != host.BeforeTool && c.settings().Advice {
		err = errors.Join(err, c.advise(ctx))
	}
	// An agent that a check started must not wait for that same check.
	if os.Getenv(hosts.CheckMarker) != "" {
		return err
	}
	return errors.Join(err, c.watch(ctx), c.memorise(ctx), c.backUp(ctx))
}

// settings returns the config, or the defaults if it does not parse; the user
// hears of that when a session starts.
func (c *call) settings() *config.Config {
	if c.config == nil {
		cfg, _ := c.here.Settings()
		c.config = &cfg
	}
	return c.config
}

// toolSettings gives the settings that every tool call needs, the guard's rules and
// stats, without parsing configs that name neither.
func (c *call) toolSettings() *config.Config {
	if c.toolConfig == nil {
		if c.toolConfig = (&config.Config{Stats: true}); c.config != nil || c.here.Sets("guard", "stats") {
			c.toolConfig = c.settings()
		}
	}
	return c.toolConfig
}

// watch keeps the verdict on the worktrees that the session writes to.
func (c *call) watch(ctx context.Context) error {
	switch c.event.Kind {
	case host.SessionStart, host.SubagentStart:
		return c.start(ctx)
	case host.Prompt:
		return errors.Join(c.prompt(), c.deliverLate())
	case host.BeforeTool:
		err := c.gate()
		if c.reply.Deny != "" {
			return err
		}
		return errors.Join(err, c.track(ctx), c.deliverLate())
	case host.AfterTool:
		return errors.Join(c.track(ctx), c.deliverLate())
	case host.Stop:
		return c.stop(ctx)
	case host.SessionEnd:
		_, err := c.endCalls()
		return err
	}
	return nil
}

// tell adds a line for the user.
func (c *call) tell(line string) { c.reply.Notice = joinLines(c.reply.Notice, "belay: "+line) }

// inform adds a paragraph for the model.
func (c *call) inform(paragraph string) {
	c.reply.Context = joinLines(c.reply.Context, "belay: "+paragraph)
}

func joinLines(a, b string) string { return strings.TrimSpace(a + "\n" + b) }

// watched reports whether hooks keep a verdict on place.
func watched(place project.Place) bool {
	return place.Repo != nil && place.Is(project.Trusted) && !place.Is(project.Paused)
}
