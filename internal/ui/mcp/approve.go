package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/ui/overview"
)

type approveInput struct {
	IDs []string `json:"ids,omitempty" jsonschema:"ids or task slugs; by default all that waits"`
}

func addApprove(s *server) {
	add(s, tool{name: "approve", title: "Ask the user to approve",
		description: "Show the user what waits for approval (plans, changed tests, manual cases) in one dialog, which " +
			"only the user can answer.",
	}, approve)
}

func approve(ctx context.Context, c *call, in approveInput) (string, error) {
	waiting, err := overview.Inbox(ctx, c.project)
	if err != nil {
		return "", err
	}
	chosen, err := overview.Choose(waiting, in.IDs)
	if err != nil {
		return "", err
	}
	if len(waiting) == 0 {
		return "Nothing waits for the user.", nil
	}
	if len(chosen) == 0 {
		return "These are asked for only by id:\n" + listItems(waiting), nil
	}
	who, err := approval.InDialog(c.project.Home, c.witness)
	if err != nil {
		return "", unapproved(err, chosen)
	}
	accepted, err := ask(ctx, c, chosen)
	if err != nil {
		return "", unapproved(err, chosen)
	}
	granted, err := overview.AsShown(ctx, c.project, accepted...)
	if err != nil {
		return "", err
	}
	for _, item := range granted {
		if err := item.Grant(who); err != nil {
			return "", err
		}
	}
	if len(granted) == 0 {
		return "", errors.New("nothing was approved: what was shown has changed since; call approve again")
	}
	said := "The user approved:\n" + listItems(granted)
	if waiting, err = overview.Inbox(ctx, c.project); len(waiting) > 0 {
		said += "Still waiting, for another dialog or for `belay approve` in the user's terminal:\n" + listItems(waiting)
	}
	return said + "The status tool gives the next step.", err
}

func unapproved(why error, items []approval.Item) error {
	command := []string{"belay approve"}
	for _, item := range items[:min(len(items), maxItems)] {
		command = append(command, item.ID)
	}
	return fmt.Errorf("nothing was approved: %w.\n%sAsk the user what to change, or to run this in a terminal of "+
		"their own: %s", why, listItems(items), strings.Join(command, " "))
}

func listItems(items []approval.Item) (said string) {
	for _, item := range items[:min(len(items), maxItems)] {
		said += text.Cut(heading(item, item.Kind), 200) + "\n"
	}
	if len(items) > maxItems {
		said += fmt.Sprintf("and %d more\n", len(items)-maxItems)
	}
	return said
}

func heading(item approval.Item, kind string) string {
	return text.Line(strings.TrimSpace(item.ID+" "+kind+" "+item.Alias) + ": " +
		strings.TrimSuffix(item.Title, " ("+item.Alias+")"))
}
