package memoryhook

import (
	"errors"
	"slices"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/session"
)

const fileEnded = "ended" // the host ended the session, and has not resumed it

// worthExtracting is how many prompts make a session worth going through.
const worthExtracting = 20

// Saved notes that the caller's session has stored what it learnt so far.
func Saved(who session.Caller, p *project.Project) error { return clearUnsaved(who.Folder(p.Home)) }

func clearUnsaved(f session.Folder) error {
	t := f.Trail()
	if t.Unsaved == 0 {
		return nil
	}
	t.Unsaved = 0
	return errors.Join(f.Leave(session.RollUnsaved), f.SaveTrail(t))
}

// offerExtraction names the latest long session that ended with nothing saved.
// Each is offered once, and only the user's yes saves anything.
func (h Handler) offerExtraction(m *memory.Store, scope string) error {
	for _, s := range slices.Backward(pastSessions(h.Home, scope, session.RollUnsaved)) {
		over := s.folder.Has(fileEnded) || s.folder.HostGone()
		if s.folder.Key == h.Folder.Key || !over || !s.folder.Claim(session.RollUnsaved) {
			continue
		}
		id := memory.SessionPrefix + s.folder.Key
		if kept, err := m.Conversation(scope, id); err != nil {
			return err
		} else if kept == "" {
			continue // history is off, or was deleted
		}
		what := i18n.F("a session of %s ended with %d prompts and no wrap-up.", s.Prompted.Local().Format(time.DateOnly),
			s.Unsaved)
		h.Tell(i18n.F("%s To keep what it learned, say \"wrap up the last session\".", what))
		h.Inform(what + " Only if the user asks to wrap that one up, read it with belay's recall tool (ids: " + id +
			") and follow the belay-remember skill.")
		return clearUnsaved(s.folder)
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
// model is not told, since nothing has checked that a person wrote the stored prompts.
func (h Handler) offerHabit(p *project.Project, m *memory.Store, scope string) error {
	book, err := rule.Open(p.DB)
	if err != nil {
		return err
	}
	habit, ok, err := book.Offer(scope, func() ([]rule.Habit, error) { return Habits(m, book, scope) })
	if ok {
		h.Tell(habit.String())
	}
	return err
}
