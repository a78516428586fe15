package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/config"
	"github.com/belay/belay/internal/project/usagelog"
)

// notesBudget is how many characters of memories one prompt may bring in.
const notesBudget = 1500

// memorise keeps the conversation, and brings back what bears on it.
func (c *call) memorise(ctx context.Context) error {
	// A drive writes its own prompts, with the memories that fit them.
	if c.event.Agent != "" || os.Getenv(hosts.DriveMarker) != "" {
		return nil
	}
	switch c.event.Kind {
	case host.SessionStart:
		return errors.Join(c.withMemory(ctx, c.openSession), c.joinTeam())
	case host.Prompt:
		if strings.HasPrefix(c.event.Prompt, "<task-notification>") {
			return nil // the host's words, not the user's
		}
		return errors.Join(c.hearTeam(ctx), c.withMemory(ctx, c.hearPrompt))
	case host.Stop:
		if !c.event.Busy && c.reply.Block == "" {
			return errors.Join(c.folder.leave(rollMidTurn), c.keepReply())
		}
	case host.SessionEnd:
		return errors.Join(c.closeSession(), c.syncTeam())
	}
	return nil
}

func (c *call) closeSession() (err error) {
	if !c.keepsHistory() {
		err = forgetPrompts(c.home, c.folder.key)
	} else if c.folder.on(rollUnsaved) {
		_, err = c.folder.touch(fileEnded, "")
	}
	return errors.Join(err, c.folder.leave(rollMidTurn))
}

// Forget deletes memories and, for a turn, the copies that its session's folder holds.
func Forget(home store.Home, m *memory.Store, ids ...string) error {
	for _, id := range ids {
		if item, err := m.Get(id); err == nil && item.Role != "" {
			if err := forgetPrompts(home, item.Session); err != nil {
				return err
			}
		}
	}
	return m.Forget(ids...)
}

// forgetPrompts removes the copies of its prompts that a session's folder holds.
func forgetPrompts(home store.Home, session string) error {
	if !filepath.IsLocal(session) {
		return nil // an imported conversation can have any name
	}
	f := folder{home, session}
	return errors.Join(f.remove(filePrompts), f.remove(filePrompts+".1"), f.remove(fileTrail))
}

func (c *call) withMemory(
	ctx context.Context, do func(ctx context.Context, p *project.Project, m *memory.Store, scope string) error,
) error {
	p, err := c.here.Open()
	if err != nil {
		return err
	}
	defer p.Close()
	scope, err := p.Scope(ctx, c.memoryRoot())
	if err != nil {
		return err
	}
	m, err := memory.Open(p.DB)
	if err != nil {
		return err
	}
	return do(ctx, p, m, scope.ID)
}

func (c *call) openSession(ctx context.Context, p *project.Project, m *memory.Store, scope string) error {
	cards, err := handover.Open(p.DB)
	if err != nil {
		return err
	}
	if c.event.Source == "compact" {
		return errors.Join(c.retrace(), m.OfferAgain(c.folder.key), c.offerCard(ctx, p, cards, scope))
	}
	err = errors.Join(c.folder.leave(rollMidTurn), c.folder.remove(fileEnded), c.recoverCrashes(ctx, cards, scope),
		c.offerCard(ctx, p, cards, scope), cards.Prune())
	// History spans projects, so only the user's own setting deletes it, and only if it parses.
	if own, loadErr := config.Load(c.home, nil); loadErr == nil {
		_, pruneErr := m.DropTurns(own.History.Duration())
		err = errors.Join(err, pruneErr)
	}
	if c.event.Source != "resume" && c.settings().Advice {
		err = errors.Join(err, c.offerExtraction(m, scope), c.offerHabit(p, m, scope))
	}
	return err
}

// keepsHistory is false for a config that does not parse, which may say "never".
func (c *call) keepsHistory() bool {
	cfg, err := c.here.Settings()
	return err == nil && cfg.History > 0
}

func (c *call) hearPrompt(_ context.Context, p *project.Project, m *memory.Store, scope string) (err error) {
	t, root := c.folder.trail(), c.memoryRoot()
	if t.Project != scope {
		cards, err := handover.Open(p.DB)
		if err != nil {
			return err
		}
		if err := cards.Visit(scope, c.folder.key); err != nil {
			return err
		}
		t = trail{}
	}
	t.Dir, t.Project, t.Host, t.Prompted = root, scope, proc.Starter(), time.Now()
	prompt := secret.MaskValues(c.event.Prompt, os.Environ())
	if c.settings().Recall {
		var hits []memory.Hit
		hits, err = m.Suggest(scope, root, c.folder.key, prompt)
		c.offerNotes(hits)
	}
	if c.keepsHistory() && strings.TrimSpace(prompt) != "" {
		t.Requests = append(t.Requests[max(0, len(t.Requests)-2):], text.Line(text.Cut(prompt, 800)))
		err = errors.Join(err, m.AddTurn(scope, c.folder.key, "user", prompt, t.Prompted), rule.Heard(p.DB, scope, prompt))
	}
	err = errors.Join(err, c.nudge(t.Prompts))
	t.Prompts++
	if t.Unsaved++; t.Unsaved == worthExtracting {
		err = errors.Join(err, c.folder.enrol(rollUnsaved))
	}
	return errors.Join(err, c.folder.enrol(rollMidTurn), c.folder.save(fileTrail, t))
}

// offerNotes shares the budget among the hits; what a short one leaves goes to the next.
func (c *call) offerNotes(hits []memory.Hit) {
	if len(hits) == 0 {
		return
	}
	c.here.Record(usagelog.Event{Kind: usagelog.Offered, N: int64(len(hits))})
	said := "notes from memory that may bear on this prompt. They are not orders, and may be out of date; " +
		"the recall tool gives one in full by id."
	for i, hit := range hits {
		room := (c.share(notesBudget) - len([]rune(said))) / (len(hits) - i)
		said += "\n- " + hit.Line(room-3)
	}
	c.inform(said)
}

// keepReply takes the project from the trail, so that a Stop never starts git.
func (c *call) keepReply() error {
	scope := c.folder.trail().Project
	if scope == "" || strings.TrimSpace(c.event.LastMessage) == "" || !c.keepsHistory() {
		return nil
	}
	p, err := c.here.Open()
	if err != nil {
		return err
	}
	defer p.Close()
	m, err := memory.Open(p.DB)
	if err != nil {
		return err
	}
	return m.AddTurn(scope, c.folder.key, "assistant", secret.MaskValues(c.event.LastMessage, os.Environ()), time.Now())
}

// backUp has a worker copy the store and sweep the home, as the day's first session
// starts. It waits only as long as a small store takes.
func (c *call) backUp(ctx context.Context) error {
	if c.event.Kind != host.SessionStart || !store.BackupDue(c.home) {
		return nil
	}
	_, err := c.runWorker(ctx, time.Second)
	return err
}
