package hook

import (
	"errors"
	"slices"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/project"
)

const fileEnded = "ended" // the host ended the session, and has not resumed it

// worthExtracting is how many prompts make a session worth going through.
const worthExtracting = 20

// Saved notes that the caller's session has stored what it learnt so far.
func (who Caller) Saved(p *project.Project) error { return who.folder(p).clearUnsaved() }

func (f folder) clearUnsaved() error {
	t := f.trail()
	if t.Unsaved == 0 {
		return nil
	}
	t.Unsaved = 0
	return errors.Join(f.leave(rollUnsaved), f.save(fileTrail, t))
}

// offerExtraction names the latest long session that ended with nothing saved.
// Each is offered once, and only the user's yes saves anything.
func (c *call) offerExtraction(m *memory.Store, scope string) error {
	for _, s := range slices.Backward(pastSessions(c.home, scope, rollUnsaved)) {
		over := s.has(fileEnded) || s.Host != 0 && !proc.Running(s.Host)
		if s.key == c.folder.key || !over || !s.claim(rollUnsaved) {
			continue
		}
		id := memory.SessionPrefix + s.key
		if kept, err := m.Conversation(scope, id); err != nil {
			return err
		} else if kept == "" {
			continue // history is off, or was deleted
		}
		what := i18n.F("a session of %s ended with %d prompts and no wrap-up.", s.Prompted.Local().Format(time.DateOnly),
			s.Unsaved)
		c.tell(i18n.F("%s To keep what it learned, say \"wrap up the last session\".", what))
		c.inform(what + " Only if the user asks to wrap that one up, read it with belay's recall tool (ids: " + id +
			") and follow the belay-remember skill.")
		return s.clearUnsaved()
	}
	return nil
}

// Habits lists what the user keeps telling agents in a project, and no rule says.
func Habits(m *memory.Store, book *rule.Book, scope string) ([]rule.Habit, error) {
	var prompts []rule.Prompt
	if err := m.Prompts(scope, func(session, text string) {
		prompts = append(prompts, rule.Prompt{Session: session, Text: text})
	}); err != nil {
		return nil, err
	}
	return book.Habits(scope, prompts)
}

// offerHabit tells the user of at most one habit, and of each only once. The
// model hears nothing: who wrote a kept prompt has not been checked.
func (c *call) offerHabit(p *project.Project, m *memory.Store, scope string) error {
	book, err := rule.Open(p.DB)
	if err != nil {
		return err
	}
	habit, ok, err := book.Offer(scope, func() ([]rule.Habit, error) { return Habits(m, book, scope) })
	if ok {
		c.tell(habit.String())
	}
	return err
}
