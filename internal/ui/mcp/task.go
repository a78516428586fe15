package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/drive"
	"github.com/belay/belay/internal/task/lifecycle"
	"github.com/belay/belay/internal/ui/overview"
)

type taskInput struct {
	Action string   `json:"action" jsonschema:"add, show, list, start, next, done, block, defer, reopen, quick or retro"`
	Slug   string   `json:"slug,omitempty" jsonschema:"the task; by default the active one"`
	Plan   string   `json:"plan,omitempty"`
	Text   string   `json:"text,omitempty"`
	Cases  []string `json:"cases,omitempty" jsonschema:"defer: each case's number or words, as a string"`
	All    bool     `json:"all,omitempty" jsonschema:"done: every started task"`
}

func addTask(s *server) {
	add(s, tool{name: "task", title: "Plan and finish tasks",
		description: "Work on tasks: add a plan, start it once approved (next: the next of all approved), done to prove " +
			"and seal it, block if you cannot finish, defer cases, quick to log a trivial change that needs no plan.",
		fields: map[string]string{
			"plan": "add: Markdown with a # title, ## Goal and ## Cases. A case is a list item that ends in " +
				"::test NAME (new test), ::keeps NAME, ::changes NAME, ::check NAME, ::file PATH or ::manual",
			"text": "block: the reason; quick: the change; retro or done: what was learned",
		},
	}, doTask)
}

func doTask(ctx context.Context, c *call, in taskInput) (string, error) {
	d, err := lifecycle.Open(c.project)
	if err != nil {
		return "", err
	}
	switch action := strings.ToLower(strings.TrimSpace(in.Action)); action {
	case "add":
		said, err := addPlan(ctx, d, in.Plan)
		if fitting := fittingNotes(c, in.Plan, 5); fitting != "" {
			said += "\nFrom the project's notes; tell the user if the plan goes against one:" + fitting
		}
		return said, err
	case "list":
		return listTasks(ctx, d)
	case "show":
		return showTask(ctx, d, in.Slug)
	case "start":
		e, err := d.Start(ctx, in.Slug, c.session())
		if err != nil {
			return "", err
		}
		return "Started: " + lifecycle.Brief(e) +
			"\nThe check tool shows how the cases stand, and task (done) seals the task.", nil
	case "next":
		return drive.Next(ctx, d, c.session())
	case "done":
		return sealTasks(ctx, c, d, in)
	case "block":
		slug, err := d.Block(ctx, in.Slug, in.Text)
		return slug + " is blocked. Tell the user why; task (start) goes on with it.", err
	case "defer":
		return deferCases(ctx, d, in)
	case "reopen":
		if err := d.Reopen(ctx, in.Slug); err != nil {
			return "", err
		}
		return showTask(ctx, d, in.Slug)
	case "quick":
		file, err := d.Quick(in.Text)
		return fmt.Sprintf("Logged in %s. Past %d source files or %d lines, it needs a plan.", file, lifecycle.QuickFiles,
			lifecycle.QuickLines), err
	case "retro":
		return "Added to the receipt.", d.Retro(ctx, in.Slug, in.Text)
	default:
		return "",
			fmt.Errorf("unknown action %q: use add, show, list, start, next, done, block, defer, reopen, quick or retro", action)
	}
}

func addPlan(ctx context.Context, d *lifecycle.Desk, plan string) (string, error) {
	if strings.TrimSpace(plan) == "" {
		return "", errors.New("add needs plan: Markdown with a title and cases")
	}
	t, err := d.Add(ctx, "plan", []byte(plan))
	if err != nil {
		return "", err
	}
	said := fmt.Sprintf("Added %s (%s), with %s.\n", t.Slug, t.File, text.Count(len(t.Cases), "case"))
	return said + planWarnings(t) + "Add any other plans, then ask the user with the approve tool.", nil
}

func planWarnings(t *task.Task) (said string) {
	for _, warning := range t.Warnings {
		said += fmt.Sprintln("Note:", warning)
	}
	return said
}

func listTasks(ctx context.Context, d *lifecycle.Desk) (string, error) {
	b, err := d.Board(ctx)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, problem := range b.Problems {
		lines = append(lines, "error: "+problem.Error())
	}
	open, closed := overview.Listed(b)
	for _, e := range append(open, closed...) {
		lines = append(lines, string(e.State)+" "+text.Line(overview.LineOf(e).String()))
	}
	if len(lines) == 0 {
		return "There are no tasks yet; task (add) files a plan.", nil
	}
	return text.Head(strings.Join(lines, "\n"), 100), nil
}

func showTask(ctx context.Context, d *lifecycle.Desk, slug string) (string, error) {
	b, err := d.Board(ctx)
	if err != nil {
		return "", err
	}
	e, err := lifecycle.Find(b, slug)
	if err != nil {
		return "", err
	}
	said := fmt.Sprintf("%s: %s (%s)\n", overview.LineOf(e), e.State, e.File)
	if e.Changed {
		said += "The plan has changed since it was approved; ask again with the approve tool.\n"
	}
	standing := e.Receipt
	if e.State != task.Done {
		standing = listCases(overview.Cases(e))
	}
	return said + planWarnings(e.Task) + "\n" + e.Text() + "\n" + standing, nil
}

func sealTasks(ctx context.Context, c *call, d *lifecycle.Desk, in taskInput) (string, error) {
	if in.All && in.Slug+in.Text != "" {
		return "", errors.New("all takes no slug and no text")
	}
	req, err := c.checks(ctx)
	if err != nil {
		return "", err
	}
	sealings := make([]lifecycle.Sealing, 1)
	if in.All {
		sealings, err = d.DoneAll(ctx, req)
	} else {
		sealings[0], err = d.Done(ctx, in.Slug, in.Text, req)
	}
	if err != nil {
		return "", err
	}
	if len(sealings) == 0 {
		return "No task has been started, so there is nothing to seal.", nil
	}
	said, refused := "", false
	for _, s := range sealings {
		if s.Sealed {
			said += fmt.Sprintf("DONE: %s, with its receipt in %s\n%s", s.Slug, s.File, listCases(s.Result.Cases))
			continue
		}
		said, refused = said+"Not sealed: "+s.Why()+"\n", true
		if s.Result != nil {
			said += describe(s.Result) + "\n"
		}
	}
	if refused {
		return "", &lifecycle.Refusal{Reason: strings.TrimSpace(said)}
	}
	return said + "If it taught you something, task (retro) records it. The status tool gives the next step.", nil
}

func deferCases(ctx context.Context, d *lifecycle.Desk, in taskInput) (said string, err error) {
	if len(in.Cases) == 0 {
		return "", errors.New("defer needs cases, each by its number or words")
	}
	deferred, waits, err := d.Defer(ctx, approval.Person{}, in.Slug, in.Cases)
	for _, t := range deferred {
		said += "Deferred to " + t.File + "\n"
	}
	if waits {
		said += "It counts once the user accepts the changed plan; ask with the approve tool."
	}
	return said, err
}
