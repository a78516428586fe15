// Package overview gathers from the features where a project stands: what waits
// for a person, and the one next step.
package overview

import (
	"context"
	"slices"
	"strings"

	"github.com/belay/belay/internal/approval"
	"github.com/belay/belay/internal/guard"
	"github.com/belay/belay/internal/lang"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/work"
)

// Inbox lists all that waits for a person. Its items can be granted while p is
// open. Outside a repository, only the guard's stops wait.
func Inbox(ctx context.Context, p *project.Project) ([]approval.Item, error) {
	if p.Repo == nil {
		return guard.Waiting(p.Home, "")
	}
	d, err := work.Open(p)
	if err != nil {
		return nil, err
	}
	b, err := d.Board(ctx)
	if err != nil {
		return nil, err
	}
	stops, err := guard.Waiting(d.Project.Home, d.Project.Repo.Root)
	if err != nil {
		return nil, err
	}
	items, err := d.Waiting(ctx, b, true)
	return append(stops, items...), err
}

// Choose picks the items with these ids or aliases, or with none all that are not deliberate.
func Choose(items []approval.Item, ids []string) (chosen []approval.Item, err error) {
	if len(ids) == 0 {
		return slices.DeleteFunc(slices.Clone(items), func(item approval.Item) bool { return item.Deliberate }), nil
	}
	for _, id := range ids {
		i := slices.IndexFunc(items, func(item approval.Item) bool {
			return strings.EqualFold(item.ID, id) || item.Alias != "" && item.Alias == task.Name(id)
		})
		if i < 0 {
			return nil, lang.Errorf("nothing named %q waits; it may have changed since it was listed, so run belay approve again", id)
		}
		chosen = append(chosen, items[i])
	}
	return chosen, nil
}
