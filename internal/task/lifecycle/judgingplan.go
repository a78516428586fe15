package lifecycle

import (
	"context"
	"fmt"
	"slices"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/judge"
)

// suggest adds the judge's points, numbered, to the plans that wait.
func (d *Desk) suggest(ctx context.Context, b *task.Board, plans []approval.Item) error {
	for i := range plans {
		item := &plans[i]
		e, err := b.Find(item.Alias)
		if err != nil || e.State == task.Claimed {
			continue
		}
		points, err := judge.Suggestions(d.Project, e.Hash())
		if err != nil {
			return err
		} else if len(points) == 0 {
			continue
		}
		item.Detail += i18n.T("\nA second model suggests:\n")
		for n, p := range points {
			item.Detail += fmt.Sprintf("%d. %s\n", n+1, p)
		}
		item.Detail += i18n.F("Approving dismisses these. To add some to the plan, or keep them as tasks of their own: "+
			"belay approve %s --take N --defer N", e.Slug)
		item.Amend = func(who approval.Person, take, later []int) error {
			return d.amend(ctx, who, e.Task, points, take, later)
		}
	}
	return nil
}

// amend approves the plan that was shown, with the suggestions that the person chose by number.
func (d *Desk) amend(
	ctx context.Context, who approval.Person, shown *task.Task, points []judge.Point, take, later []int,
) error {
	if err := who.Present(); err != nil {
		return err
	}
	var cases []string
	chosen := slices.Concat(take, later)
	for i, n := range chosen {
		switch {
		case n < 1 || n > len(points):
			return i18n.Errorf("there is no suggestion %d; they go from 1 to %d", n, len(points))
		case slices.Contains(chosen[:i], n):
			return i18n.Errorf("suggestion %d is named twice; take it or defer it", n)
		case points[n-1].Case == "":
			return i18n.Errorf("suggestion %d has no case to add; to follow it, edit %s", n, shown.File)
		}
		cases = append(cases, points[n-1].Case)
	}
	return d.changeOne(ctx, shown.Slug, func(b *task.Board, e *task.Entry) error {
		if e.Hash() != shown.Hash() {
			return refuse("%s changed since it was shown; run belay approve again", e.File)
		}
		return d.Tasks.ApproveWith(who, b, e.Task, cases[:len(take)], cases[len(take):])
	})
}
