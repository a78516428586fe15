package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/memory/memoryhook"
	"github.com/belay/belay/internal/memory/rule"
)

type ruleInput struct {
	Action     string      `json:"action,omitempty" jsonschema:"record (default), list or profile"`
	Text       string      `json:"text,omitempty"`
	Quote      string      `json:"quote,omitempty" jsonschema:"the user's exact words"`
	Scope      string      `json:"scope,omitempty" jsonschema:"session, always or never"`
	Everywhere bool        `json:"everywhere,omitempty" jsonschema:"only if the user says all projects"`
	Replaces   string      `json:"replaces,omitempty" jsonschema:"a rule's id"`
	Category   string      `json:"category,omitempty" jsonschema:"workflow, code, voice, safety, identity or preference"`
	Confidence string      `json:"confidence,omitempty" jsonschema:"low if the user is unsure"`
	Lean       string      `json:"lean,omitempty" jsonschema:"profile facet to move, as verbosity-"`
	Check      *rule.Check `json:"check,omitempty"`
}

func addRule(s *server) {
	add(s, tool{name: "rule", title: "Record a correction", anywhere: true,
		description: "Record the user's correction as a one-sentence rule.",
		fields: map[string]string{
			"check": "to enforce it. kind: command (npm install|i), path (glob), line or reply (regex); " +
				"bad examples match, good do not",
		},
	}, doRule)
}

func doRule(ctx context.Context, c *call, in ruleInput) (string, error) {
	at, err := memoryhook.Reach(ctx, c.caller, c.project)
	if err != nil {
		return "", err
	}
	book, err := rule.Open(c.project.DB)
	if err != nil {
		return "", err
	}
	switch action := strings.ToLower(strings.TrimSpace(in.Action)); action {
	case "", "record":
		return recordRule(c, at, in)
	case "list":
		entries, err := book.List(at, false)
		var said strings.Builder
		for _, e := range entries {
			if e.Active() {
				fmt.Fprintf(&said, "%s: %s\n", e.Line().Group, e.Line().Text)
			}
		}
		return cmp.Or(said.String(), "No rule holds here."), err
	case "profile":
		profile, err := book.Profile()
		return profile.View().String(), err
	default:
		return "", fmt.Errorf("unknown action %q: use record, list or profile", action)
	}
}

func recordRule(c *call, at rule.Reach, in ruleInput) (string, error) {
	r := rule.Rule{Text: in.Text, Quote: in.Quote, Check: in.Check, Replaces: in.Replaces, Category: in.Category,
		Confidence: in.Confidence}
	if !in.Everywhere {
		r.Project = at.Project
	}
	switch strings.ToLower(strings.TrimSpace(in.Scope)) {
	case "session":
		r.Reach = at
	case "always":
	case "never":
		r.Never = true
	default:
		return "", errors.New("scope is session (for now), always (from now on) or never (a prohibition, from now on)")
	}
	done, err := memoryhook.Correct(c.caller, c.project, at, r, in.Lean)
	if err != nil {
		return "", err
	}
	if c.traits().ShowsNotices {
		return "Follow this from now on. You need not repeat this notice, which the user is shown:\nbelay: " +
			done.String(), nil
	}
	return "Follow this from now on, and pass this notice on to the user:\nbelay: " + done.String(), nil
}
