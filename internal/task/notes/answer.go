package notes

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// A Reply answers a question of the agenda.
type Reply struct {
	Number int
	Text   string
	// Quote is the user's own words, which the caller has found in their prompts.
	// Without it, By must be present.
	Quote string
	By    approval.Person
	// FileTask, if set, files a plan and returns the task's name.
	FileTask func(plan []byte) (slug string, err error)
}

// QuestionNumber reads a question's number, also as the agenda shows it.
func QuestionNumber(typed string) (int, error) { return strconv.Atoi(strings.Trim(typed, "[].# ")) }

// Answered says what an answer led to.
type Answered struct {
	Decision Decision `json:"decision"`
	Task     string   `json:"task,omitempty"`
	Left     int      `json:"left"`              // questions, open or vague
	KeptIn   string   `json:"kept_in,omitempty"` // the decision file with the rest of a closed agenda
}

func (a Answered) String() string {
	said := "Decided: " + a.Decision.String() + "\n"
	if a.Task != "" {
		said += "Planned the task " + a.Task + "; sharpen its cases before it is approved.\n"
	}
	if a.Left > 0 {
		return said + text.Count(a.Left, "question") + " left."
	}
	said += "Nothing is open, so " + AgendaFile + " is gone."
	if a.KeptIn != "" {
		said += " The rest of it is in " + a.KeptIn + "."
	}
	return said
}

// Answer keeps a reply as a decision and moves its question to Decided. The last
// answer removes the agenda. The agenda changes last, so after a failure the
// question is still open and can be answered again.
func (b *Book) Answer(r Reply) (done Answered, err error) {
	if r.Quote == "" {
		if err := r.By.Present(); err != nil {
			return done, err
		}
	}
	if r.Text = oneLine(r.Text); r.Text == "" {
		return done, errors.New("give the answer")
	}
	err = b.locked(func() error {
		a, err := b.Agenda()
		if err != nil {
			return err
		}
		at := slices.IndexFunc(a.Items, func(i Item) bool { return i.waits() && i.Number == r.Number })
		if at < 0 {
			return fmt.Errorf("no open question has the number %d; see belay notes agenda show", r.Number)
		}
		question, body := a.Items[at], "Answer: "+r.Text
		if r.Quote != "" {
			body += "\n\nThe user wrote: “" + oneLine(r.Quote) + "”"
		}
		if done.Decision, _, err = b.addDecision(Decision{Title: question.Text, Body: body}); err != nil {
			return err
		}
		if r.FileTask != nil {
			if done.Task, err = r.FileTask(plan(done.Decision, r.Text)); err != nil {
				return fmt.Errorf("the question is still open, since its task could not be filed: %w", err)
			}
		}
		a.pin()
		a.lines = slices.Delete(a.lines, question.from, question.to)
		a = parseAgenda(a.content())
		for _, item := range a.Items {
			if item.waits() {
				done.Left++
			}
		}
		if done.Left == 0 {
			done.KeptIn, err = b.closeAgenda(a)
			return err
		}
		return b.write(AgendaFile,
			a.with(Decided, fmt.Sprintf("[%d] %s — %s (decision %s)", r.Number, question.Text, r.Text, done.Decision.ID)))
	})
	return done, err
}

// plan makes a task of a decision. Its one case is for a person to judge, since
// only planning can name tests.
func plan(d Decision, answer string) []byte {
	unbound := strings.NewReplacer("::", ": :", "<!--", "<!-")
	return fmt.Appendf(nil, "# %s\n\n## Goal\nCarry out decision %s. The question was: %s\n\nThe answer: %s\n\n"+
		"## Cases\n- The project does what decision %[2]s says ::manual\n",
		unbound.Replace(text.Cut(d.Title+" "+answer, 120)), d.ID, unbound.Replace(d.Title), unbound.Replace(answer))
}

// closeAgenda removes the file. Whatever it holds besides its headings and the
// answers that are decisions already is first kept as one more decision.
func (b *Book) closeAgenda(a *Agenda) (keptIn string, err error) {
	all, _ := b.Decisions() // an answer whose decision cannot be read is kept again
	title := ""
	for _, item := range slices.Backward(a.Items) {
		if item.Section == Destination {
			title = item.Text
		}
		if item.Section == Decided &&
			slices.ContainsFunc(all, func(d Decision) bool { return strings.HasSuffix(item.Text, "(decision "+d.ID+")") }) {
			a.lines = slices.Delete(a.lines, item.from, item.to)
		}
	}
	if a.hasOwnText() {
		d, _, err := b.addDecision(Decision{Title: "Agenda: " + text.Cut(cmp.Or(title, "closed"), 120), Body: a.content()})
		if err != nil {
			return "", err
		}
		keptIn = d.File
	}
	return keptIn, os.Remove(b.path(AgendaFile))
}

// hasOwnText reports whether the agenda holds more than the headings of an empty one.
func (a *Agenda) hasOwnText() bool {
	for i, line := range readLines(a.content())[:len(a.lines)] {
		knownHeading := a.lines[i] == "# Agenda" || line.Level > 0 && sectionOf(line.Text) >= 0
		if !knownHeading && strings.TrimSpace(a.lines[i]) != "" {
			return true
		}
	}
	return false
}
