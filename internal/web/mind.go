package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/belay/belay/internal/handover"
	"github.com/belay/belay/internal/lang"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/rule"
	"github.com/belay/belay/internal/session"
)

// folder is where the visit's memories and rules belong.
func (v *visit) folder() string { return cmp.Or(v.root(), v.site.Dir) }

func (v *visit) openMemory(ctx context.Context) (m *memory.Store, scope string, err error) {
	s, err := v.project.Scope(ctx, v.folder())
	if err != nil {
		return nil, "", err
	}
	m, err = memory.Open(v.project.DB)
	return m, s.ID, err
}

// typed is the form's text, with the line ends that a terminal would give.
func (v *visit) typed() string { return strings.ReplaceAll(v.form.Get("text"), "\r\n", "\n") }

func (v *visit) memory(ctx context.Context) (any, error) {
	m, scope, err := v.openMemory(ctx)
	if err != nil {
		return nil, err
	}
	var page struct {
		Cards []handover.Card
		Hits  []memory.Hit
	}
	if _, page.Cards, err = v.openCards(scope); err != nil {
		return nil, err
	}
	page.Cards = slices.DeleteFunc(page.Cards, func(c handover.Card) bool { return !v.matches(c.Title(), c.String()) })
	if q := strings.TrimSpace(v.form.Get("q")); q != "" {
		page.Hits, err = m.Recall(memory.Query{Scope: scope, Root: v.folder(), Text: q, Limit: 50})
		return page, err
	}
	items, err := m.List(memory.Filter{Scope: scope, Limit: most})
	for _, item := range items {
		page.Hits = append(page.Hits, m.Seen(item, scope, v.folder()))
	}
	return page, err
}

func (v *visit) openCards(scope string) (s *handover.Store, cards []handover.Card, err error) {
	if s, err = handover.Open(v.project.DB); err == nil {
		cards, err = s.List(scope)
	}
	return s, cards, err
}

// remember saves a new memory, or one that supersedes the form's id and keeps all but its text.
func (v *visit) remember(ctx context.Context) (string, error) {
	m, scope, err := v.openMemory(ctx)
	if err != nil {
		return "", err
	}
	d := memory.Draft{Global: v.form.Get("everywhere") != ""}
	if id := v.form.Get("id"); id != "" {
		old, err := m.Within(scope).Get(id)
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
	fates, err := m.Remember(scope, v.folder(), d)
	if err != nil {
		return "", err
	}
	if fates[0].Outcome == memory.Refused {
		return "", lang.Errorf("not saved: %s", fates[0].Why)
	}
	return fates[0].String(), nil
}

func (v *visit) forget(ctx context.Context) (string, error) {
	m, scope, err := v.openMemory(ctx)
	if err != nil {
		return "", err
	}
	store, cards, err := v.openCards(scope)
	if err != nil {
		return "", err
	}
	if id := v.form.Get("id"); slices.ContainsFunc(cards, func(c handover.Card) bool { return c.ID == id }) {
		return lang.F("Forgot %s.", id), store.Retire(id)
	}
	m = m.Within(scope)
	item, err := m.Get(v.form.Get("id"))
	if err != nil {
		return "", err
	}
	return lang.F("Forgot %s.", item.ID), session.Forget(v.project.Home, m, item.ID)
}

func (v *visit) openRules(ctx context.Context) (b *rule.Book, here rule.Reach, entries []rule.Entry, err error) {
	s, err := v.project.Scope(ctx, v.folder())
	if err == nil {
		b, err = rule.Open(v.project.DB)
	}
	if here.Project = s.ID; err == nil {
		entries, err = b.List(here, false)
	}
	return b, here, entries, err
}

func (v *visit) rules(ctx context.Context) (any, error) {
	_, _, entries, err := v.openRules(ctx)
	return slices.DeleteFunc(entries, func(e rule.Entry) bool { return !v.matches(e.ID, e.Text, e.Quote, e.State) }), err
}

// addRule saves a new rule, or one that replaces the form's id and keeps its reach and its check.
func (v *visit) addRule(ctx context.Context) (string, error) {
	b, here, entries, err := v.openRules(ctx)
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
		r.Reach, r.Check, r.Never, r.Replaces = old.Reach, old.Check, old.Never, id
	} else if v.form.Get("everywhere") == "" {
		r.Reach = here
	}
	done, err := b.Add(v.site.Who, r, here.Project)
	if err != nil {
		return "", err
	}
	return "belay " + done.String(), nil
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
