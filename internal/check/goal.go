package check

import (
	"context"
	"slices"

	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// A Goal is a task, as far as a verdict needs to know it.
type Goal struct {
	Name, File string
	Cases      []verdict.Case
	// Base is the code on which a ::test must fail. Unlike the baseline, it stays
	// where it is for the length of the task.
	Base git.Pin
	// Session, Unapproved and Unreadable are compare.Task's.
	Session, Unapproved, Unreadable string
	// Read, if set, may settle a ::file case that would else wait for a person.
	Read func(ctx context.Context, tree git.Tree, c *verdict.Case) error
}

// task gathers the goal's change, and what people or the judge say of the cases that no run can prove.
func (g *gatherer) task(ctx context.Context, e *compare.Evidence) (_ *compare.Task, err error) {
	goal := g.req.Goal
	task := &compare.Task{Name: goal.Name, File: goal.File, Edits: e.Edits,
		Session: goal.Session, Unapproved: goal.Unapproved, Unreadable: goal.Unreadable}
	if goal.Unreadable != "" {
		return task, nil
	}
	if task.Base, err = g.Keeper.Follow(ctx, g.began.State, goal.Base); err != nil {
		return nil, err
	}
	if task.Base != e.Base {
		if task.Edits, err = g.edits(ctx, task.Base, e.Current, e.Plan); err != nil {
			return nil, err
		}
	}
	task.Cases = slices.Clone(goal.Cases)
	for i, c := range task.Cases {
		if compare.NeedsReader(c) {
			if err := g.read(ctx, e.Current, &task.Cases[i], task.Hash(c)); err != nil {
				return nil, err
			}
		}
	}
	return task, nil
}

func (g *gatherer) read(ctx context.Context, tree git.Tree, c *verdict.Case, hash string) error {
	confirmed, err := g.book.Has(approvedFinding, hash)
	if err != nil || confirmed {
		c.Standing, c.Detail = verdict.Reviewed, i18n.T("A person confirmed this.")
		return err
	}
	c.Standing, c.Detail = verdict.Waiting, i18n.T("A person must confirm this.")
	if c.Binding != "file" {
		return nil
	}
	if c.Target != "" {
		c.Detail = i18n.F("A person must confirm this, by reading %s.", c.Target)
	}
	// Only an approved plan may spend tokens.
	if goal := g.req.Goal; goal.Read != nil && goal.Unapproved == "" {
		return goal.Read(ctx, tree, c)
	}
	return nil
}
