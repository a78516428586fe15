package task

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/project/approval"
)

// Approve records that a person agrees to the plan as it is.
func (s *Store) Approve(who approval.Person, t *Task) error {
	return s.book.Record(who, planKind+t.Slug, t.Hash(), secret.Mask(t.Plan()))
}

// ApproveWith adds cases to a plan and approves the result; each case in later
// becomes a planned task of its own. The caller holds Lock.
func (s *Store) ApproveWith(who approval.Person, b *Board, t *Task, cases, later []string) error {
	if err := who.Present(); err != nil {
		return err
	}
	last := t.Cases[len(t.Cases)-1]
	first := t.lines[last.Line-1]
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	lines := slices.Clone(t.lines)
	for i, c := range cases {
		lines = slices.Insert(lines, last.last+i, indent+"- "+c)
	}
	amended, err := Parse(t.File, []byte(strings.Join(lines, "\n")))
	if err != nil {
		return err
	}
	for _, c := range later {
		title, _, _ := strings.Cut(c, " ::")
		content := fmt.Appendf(nil,
			"---\ndeferred_from: %s\n---\n# %s\n\n## Goal\nSuggested for \"%s\".\n\n## Cases\n- %s\n", t.Slug, title, t.Title, c)
		if _, err := s.Add(b, t.File+" (deferred)", content); err != nil {
			return err
		}
	}
	if len(cases) > 0 {
		if err := s.write(t.File, amended.Text()); err != nil {
			return err
		}
	}
	return s.Approve(who, amended)
}

// Approver says how the plan was approved, for a receipt.
func (s *Store) Approver(t *Task) (string, error) { return s.book.How(planKind+t.Slug, t.Hash()) }

// Waiting lists the plans that a person has not approved as they are, and the
// tasks that are only claimed to be done. An item's Alias is the task's slug.
func (s *Store) Waiting(b *Board) (items []approval.Item, err error) {
	unusable := map[string]bool{}
	for _, problem := range b.Problems {
		unusable[problem.File] = true
	}
	for _, e := range b.With(Planned, Blocked, Claimed) {
		item := approval.Item{ID: approval.ID(e.Hash()), Alias: e.Slug, Kind: "plan", Title: e.Title + " (" + e.Slug + ")",
			Grant: func(who approval.Person) error { return s.Approve(who, e.Task) }}
		emptyPlan := len(e.Cases) == 0 && e.State != Claimed
		onlyBlocked := e.State == Blocked && !e.Changed
		switch {
		case unusable[e.File] || emptyPlan || onlyBlocked:
			continue
		case e.State == Claimed:
			item.ID, item.Kind, item.Deliberate = approval.ID(approval.Hash(e.File, e.Hash())), "claimed", true
			item.Detail = i18n.F("%s was sealed in another clone or moved by hand, so nothing here proves it. "+
				"Approve to take it as it stands;\nto go on with the task instead, run: belay task reopen %s", e.File, e.Slug)
			item.Grant = func(who approval.Person) error { return s.acceptClaim(who, e.Task) }
		case e.Changed:
			_, was, err := s.book.Latest(planKind + e.Slug)
			if err != nil {
				return nil, err
			}
			item.Kind, item.Detail = "changed plan", udiff.Unified("approved", e.File, was, secret.Mask(e.Plan()))
		default:
			item.Detail = strings.Join(slices.Concat([]string{e.Text()}, e.Warnings), "\n")
		}
		items = append(items, item)
	}
	return items, nil
}

func (s *Store) acceptClaim(who approval.Person, t *Task) error {
	if err := who.Present(); err != nil {
		return err
	}
	if t.folder() == DoneFolder {
		if err := s.recordSeal(t, "A person took this task as done, without proof."); err != nil {
			return err
		}
	}
	return s.forget(t.Slug)
}

func (s *Store) forget(slug string) error {
	return s.Update(slug, func(p *Progress) { *p = Progress{} })
}
