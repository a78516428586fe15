package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/memory/memoryhook"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/task/notes"
)

const notesActions = "decide|decisions|retire|define|lookup|map|stamp|agenda|ask|answer"

type notesInput struct {
	Action    string   `json:"action"`
	Title     string   `json:"title,omitempty"`
	Text      string   `json:"text,omitempty"`
	ID        string   `json:"id,omitempty"`
	Successor string   `json:"successor,omitempty"`
	Avoid     []string `json:"avoid,omitempty"`
	Covers    []string `json:"covers,omitempty"`
	Section   string   `json:"section,omitempty"`
	Task      bool     `json:"task,omitempty"`
	Quote     string   `json:"quote,omitempty"`
}

func addNotes(s *server) {
	add(s, tool{name: "notes", title: "Project notes",
		description: "Decisions, glossary, map, agenda. action: " + notesActions + ". lookup before planning."}, doNotes)
}

func doNotes(ctx context.Context, c *call, in notesInput) (string, error) {
	b := notes.Open(c.project.Place)
	switch action := strings.ToLower(strings.TrimSpace(in.Action)); action {
	case "decide":
		d, added, err := b.AddDecision(notes.Decision{Title: in.Title, Body: in.Text})
		return notes.Added(added, "decision "+d.ID, d.File), err
	case "decisions":
		return listDecisions(b, in.ID)
	case "retire":
		d, err := b.Retire(in.ID, in.Text, in.Successor)
		return d.String(), needs(err, "id, and text (the reason) or successor")
	case "define":
		added, err := b.AddTerm(notes.Term{Name: in.Title, Definition: in.Text, Avoid: in.Avoid})
		return notes.Added(added, in.Title, notes.GlossaryFile), needs(err, "title (the term), text and avoid")
	case "lookup":
		if query := strings.TrimSpace(in.Title + " " + in.Text + " " + in.ID); query != "" {
			return cmp.Or(strings.TrimSpace(fittingNotes(c, query, 12)), "No decision or term fits."), nil
		}
		return listTerms(b)
	case "map":
		s, err := b.Map(ctx)
		return s.String(), err
	case "stamp":
		commit, err := b.Stamp(ctx, cmp.Or(in.Title, in.ID), in.Covers)
		return fmt.Sprintf("Stamped with %.12s.", commit), needs(err, "title (the part) and covers")
	case "ask":
		if _, err := b.Ask(cmp.Or(in.Section, notes.Undecided), cmp.Or(in.Text, in.Title)); err != nil {
			return "", err
		}
		fallthrough
	case "agenda":
		agenda, err := b.Agenda()
		if err != nil {
			return "", err
		}
		return agenda.String(), nil
	case "answer":
		return answerQuestion(ctx, c, b, in)
	default:
		return "", fmt.Errorf("unknown action %q: use %s", action, notesActions)
	}
}

// needs adds an action's fields to its error, since the schema, which every
// request pays for, does not describe them.
func needs(err error, fields string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (this action takes %s)", err, fields)
}

// unread is a line about files that could not be read, for an answer that goes on without them.
func unread(err error) string {
	if err == nil {
		return ""
	}
	return "\nNot read: " + err.Error()
}

func listDecisions(b *notes.Book, id string) (string, error) {
	if id != "" {
		d, err := b.Decision(id)
		return d.Detail(), err
	}
	all, err := b.Decisions()
	var lines []string
	for _, d := range all {
		if d.Active() {
			lines = append(lines, d.String())
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "No decision holds.") + unread(err), nil
}

func listTerms(b *notes.Book) (string, error) {
	terms, err := b.Terms()
	var lines []string
	for _, t := range terms {
		lines = append(lines, t.String())
	}
	return cmp.Or(strings.Join(lines, "\n"), "The glossary is empty."), err
}

// fittingNotes lists the decisions and terms that fit a text, each after a line break.
func fittingNotes(c *call, query string, limit int) (said string) {
	hits, err := notes.Open(c.project.Place).Lookup(query, limit)
	for _, hit := range hits {
		said += "\n- " + hit.Line(280)
	}
	return said + unread(err)
}

// noteInFull returns the active decision of that id, if there is one.
func noteInFull(c *call, id string) (string, bool) {
	if c.project.Repo == nil {
		return "", false
	}
	d, err := notes.Open(c.project.Place).Decision(id)
	return d.Detail(), err == nil && d.Active()
}

func answerQuestion(ctx context.Context, c *call, b *notes.Book, in notesInput) (_ string, err error) {
	var r notes.Reply
	if r.Number, err = notes.QuestionNumber(in.ID); err != nil || in.Quote == "" {
		return "", errors.New("answer needs id (the question's number), text, and quote (the user's exact words)")
	}
	if r.Quote, err = memoryhook.Answered(c.caller, c.project, in.Quote); err != nil {
		return "", fmt.Errorf("%w. Only the user answers; they can also run: belay notes agenda answer %d TEXT",
			err, r.Number)
	}
	if r.Text = cmp.Or(in.Text, r.Quote); in.Task {
		r.FileTask = lifecycle.Filer(ctx, c.project)
	}
	done, err := b.Answer(r)
	return done.String(), err
}
