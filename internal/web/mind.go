package web

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/belay/belay/internal/handover"
	"github.com/belay/belay/internal/lang"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/mind"
	"github.com/belay/belay/internal/rule"
)

func (v *visit) mind(ctx context.Context) (mind.Mind, error) {
	return mind.Open(ctx, v.project, v.site.Dir)
}

// typed is the form's text, with the line ends that a terminal would give.
func (v *visit) typed() string { return strings.ReplaceAll(v.form.Get("text"), "\r\n", "\n") }

func (v *visit) memory(ctx context.Context) (any, error) {
	m, err := v.mind(ctx)
	if err != nil {
		return nil, err
	}
	var page struct {
		Cards []handover.Card
		found
	}
	if page.Cards, err = m.Cards.List(m.Scope); err != nil {
		return nil, err
	}
	page.Cards = slices.DeleteFunc(page.Cards, func(c handover.Card) bool { return !v.matches(c.Title(), c.String()) })
	if q := strings.TrimSpace(v.form.Get("q")); q != "" {
		page.found, err = v.site.searches.find(ctx, m, q)
		return page, err
	}
	items, err := m.List(memory.Filter{Scope: m.Scope, Limit: most})
	for _, item := range items {
		page.Hits = append(page.Hits, m.Seen(item, m.Scope, m.Root))
	}
	return page, err
}

// remember saves a new memory, or one that supersedes the form's id and keeps all but its text.
func (v *visit) remember(ctx context.Context) (string, error) {
	m, err := v.mind(ctx)
	if err != nil {
		return "", err
	}
	d := memory.Draft{Global: v.form.Get("everywhere") != ""}
	if id := v.form.Get("id"); id != "" {
		old, err := m.Within(m.Scope).Get(id)
		switch {
		case err != nil:
			return "", err
		case old.Status != memory.Active:
			return "", lang.Errorf("not saved: this memory is %s by now", old.Status.Word())
		case old.Text == v.typed():
			return lang.T("Nothing changed."), nil
		}
		d = memory.Draft{Kind: old.Kind, Keywords: old.Keywords, Files: slices.Sorted(maps.Keys(old.Files)), Global: old.Project == "", Supersedes: old.ID, Expires: old.Expires}
	}
	d.Text = v.typed()
	fate, err := m.Save(d)
	return fate.String(), err
}

func (v *visit) forget(ctx context.Context) (string, error) {
	m, err := v.mind(ctx)
	if err != nil {
		return "", err
	}
	id := v.form.Get("id")
	return lang.F("Forgot %s.", id), m.Delete(false, id)
}

func (v *visit) openRules(ctx context.Context) (b mind.Rules, entries []rule.Entry, err error) {
	if b, err = mind.OpenRules(ctx, v.project, v.site.Dir); err == nil {
		entries, err = b.List(b.Here, false)
	}
	return b, entries, err
}

func (v *visit) rules(ctx context.Context) (any, error) {
	_, entries, err := v.openRules(ctx)
	return slices.DeleteFunc(entries, func(e rule.Entry) bool { return !v.matches(e.ID, e.Text, e.Quote, e.State) }), err
}

// addRule saves a new rule, or one that replaces the form's id and keeps its reach, category and check.
func (v *visit) addRule(ctx context.Context) (string, error) {
	b, entries, err := v.openRules(ctx)
	if err != nil {
		return "", err
	}
	r := rule.Rule{Text: v.typed()}
	if id := v.form.Get("id"); id != "" {
		i := slices.IndexFunc(entries, func(e rule.Entry) bool { return e.ID == id && e.State == "active" })
		if i < 0 {
			return "", lang.Errorf("not saved: that rule is no longer active")
		}
		old := entries[i]
		if old.Text == r.Text {
			return lang.T("Nothing changed."), nil
		}
		r.Reach, r.Check, r.Never, r.Category, r.Replaces = old.Reach, old.Check, old.Never, old.Category, id
	} else if v.form.Get("everywhere") == "" {
		r.Reach = b.Here
	}
	done, err := b.Save(v.site.Who, r)
	if err != nil {
		return "", err
	}
	return lang.Among("belay", "subject|belay") + " " + done.String(), nil
}

func (v *visit) switchRule(context.Context) (string, error) {
	b, err := rule.Open(v.project.DB)
	if err != nil {
		return "", err
	}
	off := v.form.Get("off") != ""
	r, err := b.Suppress(v.site.Who, v.form.Get("id"), off)
	if off {
		return lang.F("Suppressed: %s", r.Text), err
	}
	return lang.F("Activated: %s", r.Text), err
}
