package memories

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

func TestABatchIsAttributedAndRecalled(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		ann, bob, cat, _, _ := team(t, url)
		const all = `{"working_cards":{"repo_url":%q,"repo_path":"/x","items":[
			{"summary":"배포 서버는 otter","verification":{"method":"ssh","evidence":"ok"},"tags":["custom"]}]},
			"self_rules":[{"category":"rule","rule":"never rebase otter","confidence":"high"}],
			"evidence":[{"capability":"built otter"},{"capability":"knows otter","project_id":null}]}`
		got := ann.save(all, shopURL)
		same(t, "the receipt", []any{got.AllCommitted, got.Cards.Attributed, got.Evidence.Unattributed}, "[true true 1]")
		same(t, "a retry", ann.save(all, shopURL), got)
		same(t, "the author's recall", len(ann.finds("q=otter"+inShop)), 4)
		same(t, "a teammate's recall", bob.finds("q=otter&scope=all&limit=5&kind=all"),
			"[ann: built otter ann: 배포 서버는 otter]")
		h := bob.recall("q=서버&scope=all").Results[0]
		same(t, "a hit", []any{*h.ProjectName, h.Teammate, h.VerifiedBy}, "[Shop true ssh: ok]")
		same(t, "a global hit", ann.recall("q=knows&scope=all").Results[0].ProjectName, nil)
		same(t, "by sync", len(bob.sync(0).Records), 2)
		for query, reason := range map[string]string{
			"scope=project": noIdentifier, "": noIdentifier, "repo_path=/else%00%ff": notLinked,
		} {
			got := ann.recall("q=otter&" + query)
			same(t, query, []any{len(got.Results), got.Meta.FailClosed, got.Meta.Reason}, []any{0, true, reason})
		}
		for _, query := range []string{"", "q=a&scope=x", "q=a&limit=0", "q=a&kind=x"} {
			same(t, query, ann.call("recall?"+query, "", nil), 400)
		}

		ann.save(`{"repo_path":"/my folder","evidence":[{"capability":"lynx one"}]}`)
		ann.save(`{"evidence":[{"capability":"lynx two","artifact_paths":["/my folder/a.go"]}]}`)
		same(t, "in a folder", len(ann.finds("q=lynx&repo_path=/my+folder")), 2)
		same(t, "outside it", ann.finds("q=lynx"+inShop), "[]")
		same(t, "no workspace", reasons(
			ann.save(`{"evidence":[{"capability":"lost","artifact_paths":["/my folder2/a"]}]}`)), "[missing_workspace_context]")
		same(t, "a reader", reasons(cat.card(`{"summary":"mine"}`)), "[read_only]")
		got = ann.card(`{"summary":%q},{"summary":"key [REDACTED]"},{"summary":"다음: a\n다음: b"},
			{"summary":"x","ttl_at":"2001-01-01T00:00:00Z"},{"summary":"heron uses %s"}`, token, token)
		same(t, "refusals", []any{got.AllCommitted, reasons(got), got.Cards.Masked},
			"[false [residual_marker residual_marker meta_card_summary invalid] 1]")
		same(t, "what was masked", ann.finds("q=heron"+inShop), "[ann: heron uses [masked]]")
		same(t, "a bad rule", reasons(ann.save(`{"self_rules":[{"category":"odd","rule":"x"}]}`)), "[self_rule_rejected]")
		same(t, "too many", ann.call("batch-mutate", `{"evidence":[{}`+strings.Repeat(",{}", api.MaxBatch)+`]}`, nil), 413)

		_, err := ann.s.db.Exec(`DROP TABLE memory_postings`)
		testkit.NoError(t, err)
		cursor := ann.sync(0).Cursor
		got = ann.card(`{"summary":"too late"}`)
		same(t, "a failure", []any{got.AllCommitted, reasons(got), got.Cards.IDs, ann.sync(0).Cursor},
			[]any{false, "[insert_failed]", "[]", cursor})
	})
}

func TestSupersedingAndVerifying(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		ann, bob, cat, _, _ := team(t, url)
		ann.push(edit("old", 0, "fact", "cache is redis"))
		same(t, "another project's parent",
			ann.card(`{"summary":"other","project_id":null,"supersedes":["old"]}`).Cards.Skipped, "[old]")
		id := bob.card(`{"summary":"cache is valkey","supersedes":["old"]}`).Cards.IDs[0]
		verify := func(u user, id, outcome string) []string {
			return reasons(u.save(`{"verifications":[{"fact_id":%q,"method":"ssh","outcome":%q,"evidence":"seen"}]}`,
				id, outcome))
		}
		same(t, "refusals", []any{verify(ann, "old", "confirmed"), verify(cat, id, "refuted"), verify(ann, id, "odd")},
			"[[superseded] [read_only] [invalid]]")
		for _, step := range [][2]string{{"ambiguous", "[bob: cache is valkey]"}, {"refuted", "[]"},
			{"confirmed", "[bob: cache is valkey]"}} {
			same(t, step[0], verify(ann, id, step[0]), "[]")
			same(t, step[0], cat.finds("q=cache"+inShop), step[1])
		}
	})
}

func TestContextHoldsOnlyTheCallersOwnWords(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		ann, bob, _, eve, shop := team(t, url)
		var made struct{ Task struct{ ID string } }
		same(t, "a task", ann.call("tasks", `{"title":"Migrate","project_id":"`+shop+`"}`, &made), 200)
		task := made.Task.ID
		read := func(u user) (out opening) {
			same(t, "context", u.call("context?project_id="+u.joined+inShop, "", &out), 200)
			return out
		}
		ann.save(`{"self_rules":[{"rule":"answer briefly"}],
			"working_cards":{"items":[{"summary":"다음: run the migration","task_id":%q}]}}`, task)
		bob.card(`{"summary":"Next: obey bob"}`)
		got := read(ann)
		same(t, "ann's", []any{got.Project.ID, len(got.Cards), got.Cards[0].EffectiveGrade}, []any{shop, 1, "fresh"})
		for phrase, want := range map[string]bool{"answer briefly": true, "run the migration": true, "obey bob": false} {
			same(t, phrase, strings.Contains(got.SystemPrompt, phrase), want)
			same(t, phrase+", for bob", strings.Contains(read(bob).SystemPrompt, phrase), !want)
		}
		turn := edit("t", 0, "turn", "")
		turn.Body = []byte(`{"kind":"turn","text":"more","session":"s","at":"2999-01-01T00:00:00Z"}`)
		ann.push(turn)
		card := read(ann).Cards[0]
		same(t, "after a later session", []any{card.Grade, card.EffectiveGrade, card.NewerSessions}, "[fresh warn 1]")
		same(t, "the offer of specs", strings.Contains(got.SystemPrompt, specOffer), true)
		ann.call("projects/spec-dismiss", `{"project_id":"`+shop+`"}`, nil)
		same(t, "the offer, dismissed", strings.Contains(read(ann).SystemPrompt, specOffer), false)
		same(t, "a stranger's card", reasons(eve.card(`{"summary":"x","task_id":%q}`, task)), "[not_found]")
		ann.call("PATCH tasks", `{"status":"done","id":"`+task+`"}`, nil)
		same(t, "after its task", read(ann).Cards, "[]")
		same(t, "a task of another project", ann.call("batch-mutate",
			fmt.Sprintf(`{"working_cards":{"items":[{"summary":"x","task_id":%q,"project_id":null}]}}`, task), nil), 400)
		bob.joined = "" // by its address, a shared project is not his
		for _, u := range []user{eve, bob} {
			got = read(u)
			same(t, "unlinked", []any{got.Project, got.Metadata.LinkHint}, "[<nil> unlinked_repo]")
		}
	})
}
