package actions_test

import (
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/memory/actions"
	"github.com/belay/belay/internal/memory/handover"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/approval"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/task/taskhook"
	"github.com/belay/belay/test/testkit"
)

func open(t *testing.T) (*project.Project, actions.Mind) {
	r := testkit.NewRepo(t)
	r.Commit(testkit.Files{"db.go": "package db\n"})
	p := testkit.Must(testkit.Must(project.Locate(store.Home(filepath.Join(r.Home, ".belay")), r.Dir)).Open())
	t.Cleanup(func() { _ = p.Close() })
	return p, testkit.Must(actions.Open(t.Context(), p, r.Dir))
}

func TestACardTakesOnlyItsOwnSessionsTask(t *testing.T) {
	p, m := open(t)
	for holder, want := range map[string]string{"": "fee", "mine": "fee", "other": ""} {
		if err := testkit.Must(task.Open(p)).Update("fee", func(p *task.Progress) {
			p.Current, p.Session = true, holder
		}); err != nil {
			t.Fatal(err)
		}
		slug := testkit.Must(taskhook.ActiveFor(p, "mine"))
		card := testkit.Must(m.SaveCard(t.Context(),
			handover.Card{Session: "mine", Task: slug, Next: "Round the fee in fee.go"}))
		if card.Task != want || card.Branch != "main" || card.Project != m.Scope {
			t.Errorf("held by %q: %+v", holder, card)
		}
	}
}

func TestARewordedMemoryKeepsAllButItsEvidence(t *testing.T) {
	_, m := open(t)
	id := testkit.Must(m.Save(memory.Draft{Text: "Staging is on port 6543", Kind: memory.Note,
		Keywords: []string{"database"},
		Files:    []string{"db.go"}, Expires: time.Now().Add(time.Hour), How: "ran psql"})).ID
	old := testkit.Must(m.Get(id))
	if _, changed, err := m.Reword(id, old.Text); changed || err != nil {
		t.Error("the same text:", changed, err)
	}
	fate, changed, err := m.Reword(id, "Staging has moved to port 7000")
	if !changed || err != nil {
		t.Fatal(changed, err)
	}
	kept := func(it memory.Item) []any {
		return []any{it.Kind, it.Keywords, it.Files, it.Project, it.Expires.Unix()}
	}
	if now := testkit.Must(m.Get(fate.ID)); !reflect.DeepEqual(kept(now), kept(old)) || now.How != "" ||
		now.Supersedes != id {
		t.Errorf("%+v became %+v", old, now)
	}
	if _, changed, err := m.Reword(id, "Staging is gone"); changed || err == nil {
		t.Error("a superseded memory was reworded")
	}
}

func TestARewordedRuleKeepsItsCheck(t *testing.T) {
	p, m := open(t)
	b, who := testkit.Must(actions.OpenRules(t.Context(), p, m.Root)), testkit.Must(approval.AtTerminal(p.Home, "test"))
	old := testkit.Must(b.Save(who, rule.Rule{Text: "Use pnpm", Reach: b.Here, Never: true, Category: "workflow",
		Check: &rule.Check{Kind: rule.OnCommand, Pattern: "npm install", Bad: []string{"npm install"},
			Good: []string{"pnpm install"}}})).Rule
	if _, changed, err := b.Reworded(b.Here, old.ID, old.Text); changed || err != nil {
		t.Error("the same text:", changed, err)
	}
	r, changed, err := b.Reworded(b.Here, old.ID, "Never install with npm")
	want := rule.Rule{Text: "Never install with npm", Reach: b.Here, Never: true, Category: "workflow",
		Check: old.Check, Replaces: old.ID}
	if !changed || err != nil || !reflect.DeepEqual(r, want) {
		t.Fatalf("%+v, %v, %v", r, changed, err)
	}
	testkit.Must(b.Save(who, r))
	if _, changed, err := b.Reworded(b.Here, old.ID, "Use yarn"); changed || err == nil {
		t.Error("a replaced rule was reworded")
	}
}
