package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/guard/warn"
	"github.com/belay/belay/internal/platform/i18n"

	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/usagelog"
)

// GuardSetting is how the guard sees a folder; place is the worktree that holds
// it, if any. A project's stop rules count at once, and its allow rules only
// once a person has approved them.
func GuardSetting(place project.Place, dir string, cfg *config.Config) guard.Setting {
	home, _ := os.UserHomeDir()
	s := guard.Setting{
		Dir: dir, Project: dir, Home: home, Getenv: os.Getenv, Environ: os.Environ,
		Rules: guard.Patterns{Allow: cfg.GuardAllow, Stop: cfg.GuardStop},
		Protected: func() []string {
			paths := []string{string(place.Home)}
			for _, h := range hosts.All() {
				if file, err := h.HookFile(); err == nil {
					paths = append(paths, file)
				}
				if truster, ok := h.(host.Truster); ok {
					file, _ := truster.TrustFile()
					paths = append(paths, file)
				}
			}
			return paths
		},
	}
	// A home folder that is kept in git is still no project.
	if place.Repo == nil || place.Repo.Root == home {
		s.Project = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), dir)
		return s
	}
	s.Project = place.Repo.Root
	if onDisk, _ := place.ConfigText(); config.Mentions(onDisk, "guard") {
		own, _ := config.Alone(onDisk) // a check reports a config that does not parse
		s.Rules.Stop = append(own.GuardStop, s.Rules.Stop...)
	}
	return s
}

func (c *call) guardSetting() guard.Setting {
	s := GuardSetting(c.here, c.event.Cwd, c.toolSettings())
	s.BlindInput = host.LimitsOf(c.host).BlindInput
	s.Session = &ledger{path: c.folder.path(fileLedger), prompted: c.folder.promptedAt}
	if began, err := strconv.ParseInt(os.Getenv(hosts.DriveMarker), 10, 64); err == nil && c.here.Repo != nil {
		s.Session = driven{s.Session, c.here.Repo.Root, time.Unix(0, began)}
	}
	return s
}

// assess judges a tool call; ok is false for a tool that the guard has no view on.
func (c *call) assess(ctx context.Context) (d guard.Decision, ok bool) {
	switch tool := c.event.Tool; tool.Kind {
	case host.Shell:
		return guard.Command(ctx, c.guardSetting(), tool.Command), true
	case host.PowerShell:
		return guard.PowerShell(ctx, c.guardSetting(), tool.Command), true
	case host.Edit, host.Read:
		return guard.Files(ctx, c.guardSetting(), tool), true
	}
	return d, false
}

// guardUnrecorded is the guard for a home that belay must not write to, so no stop can be lifted.
func (c *call) guardUnrecorded(ctx context.Context) {
	if c.event.Kind == host.AfterTool && !c.event.Tool.Failed {
		c.reply.Output, _ = warn.Mask(c.event.Tool, os.Environ())
	}
	if c.event.Kind != host.BeforeTool {
		return
	}
	switch d, ok := c.assess(ctx); {
	case !ok || d.Level == guard.Pass:
	case d.Level == guard.Ask && !host.LimitsOf(c.host).CannotAsk:
		c.reply.Ask = d.Reason()
	default:
		c.reply.Deny = d.Reason()
	}
}

// guard stops a tool call that would do harm, and records it.
func (c *call) guard(ctx context.Context) (err error) {
	d, ok := c.assess(ctx)
	if !ok {
		return nil
	}
	tool := c.event.Tool
	shown, exact := tool.Command, tool.Command
	if tool.Kind == host.Edit || tool.Kind == host.Read {
		shown, exact = tool.Name, string(tool.Input)
		for _, file := range tool.Files {
			shown += " " + file.Path
		}
	}
	if c.writes = d.Writes; d.Level != guard.Pass {
		dir, _ := filepath.EvalSymlinks(c.event.Cwd)
		err = c.stopCall(guard.NewStop(d, c.host.Name(), cmp.Or(dir, c.event.Cwd), shown, exact))
	}
	if c.reply.Deny == "" && tool.Kind != host.Read {
		err = errors.Join(err,
			c.startInLedger(d, strings.Contains(tool.Command, "git ") && !strings.Contains(tool.Command, "git status")))
	}
	return err
}

func (c *call) stopCall(stop guard.Stop) (err error) {
	escalator, escalates := c.host.(host.Escalator)
	switch {
	case stop.UseLift(c.home):
		c.here.Record(usagelog.Event{Kind: usagelog.Lifted, ID: stop.ID()})
		if escalates {
			err = stop.NoteTry(c.home, c.event)
		}
		return errors.Join(err, stop.Record(c.home, guard.Lifted))
	case escalates && stop.UseRetry(c.home, escalator, c.event):
		return stop.Record(c.home, guard.Lifted)
	case stop.Level == guard.Ask && !host.LimitsOf(c.host).CannotAsk:
		c.reply.Ask = stop.Reason()
		c.recordAsked(stop.ID())
		return stop.Record(c.home, guard.Asked)
	}
	c.reply.Deny = i18n.F("%s Do not do the same in another way.", stop.Reason())
	if stop.Liftable() {
		c.reply.Deny += i18n.F(" If the user wants exactly this, they can allow it once with `belay approve %s` in a "+
			"terminal of their own; then repeat it unchanged.", stop.ID())
	}
	c.here.Record(usagelog.Event{Kind: usagelog.Guarded, ID: stop.ID()})
	return stop.Record(c.home, guard.Denied)
}
