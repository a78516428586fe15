package memories

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/internal/team/wire"
	"github.com/belay/belay/test/testkit"
)

func TestSyncRules(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		ann, bob, cat, _, _ := team(t, url)
		first := ann.push(edit("a", 0, "fact", "staging port 81"))
		same(t, "a repeat", ann.push(edit("a", 0, "fact", "staging port 81")), first)
		same(t, "an edit", bob.push(edit("a", first.Version, "fact", "staging port 82")).Outcome, wire.Applied)
		late := edit("a", first.Version, "fact", "staging port 83")
		lost := ann.push(late)
		same(t, "a late edit", lost.Outcome+lost.Kept, wire.Conflict+wire.ConflictID("a", late.Body))
		same(t, "a repeated conflict", ann.push(late), lost)
		same(t, "both sides", cat.finds("q=staging"+inShop), "[ann: staging port 83 bob: staging port 82]")
		for _, ch := range []wire.Change{edit("b", 0, "fact", "mine"), {Type: wire.Memory, ID: "a", Deleted: true}} {
			same(t, "a reader", cat.push(ch).Outcome, wire.Refused)
		}
		for _, ch := range []wire.Change{edit("", 0, "fact", "x"), edit("b", 0, "odd", "x"), edit("b", 0, "fact", " "),
			{Type: "odd", ID: "b", Deleted: true},
			{Type: wire.Memory, ID: "b", Body: []byte("[]")}, edit("b", 0, "fact", strings.Repeat("x", memory.MaxText+1))} {
			same(t, "malformed", ann.push(ch).Outcome, wire.Refused)
		}

		for _, id := range []string{"a", lost.Kept, "never stored"} {
			gone := ann.push(wire.Change{Type: wire.Memory, ID: id, Deleted: true, Body: late.Body})
			same(t, "after deletion", bob.push(edit(id, gone.Version, "fact", "staging again")).Outcome, wire.Gone)
		}
		for _, r := range cat.sync(0).Records {
			same(t, "a tombstone", []any{r.Deleted, len(r.Body)}, "[true 0]")
		}
		var left int
		testkit.NoError(t,
			ann.s.db.QueryRow(`SELECT (SELECT count(*) FROM memory_postings)
			+ (SELECT count(*) FROM memory_records WHERE body || terms != '' OR digest != 0)
			+ (SELECT count(*) FROM memory_shelves WHERE docs != 0 OR terms != 0)`).Scan(&left))
		same(t, "traces of deleted text", left, 0)

		leak := edit("c", 0, "fact", "deploy with "+token)
		same(t, "a masked repeat", ann.push(leak), ann.push(leak))
		same(t, "a secret", bob.finds("q=deploy"+inShop), "[ann: deploy with [masked]]")
		same(t, "too many",
			ann.call("sync", string(marshal(wire.SyncRequest{Changes: make([]wire.Change, wire.MaxChanges+1)})), nil), 413)
	})
}

func TestPrivacy(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		ann, bob, cat, eve, shop := team(t, url)
		ann.push(edit("f", 0, "fact", "walrus fact"))
		before := bob.recall("q=walrus&scope=all").Results[0].Score
		for _, u := range []user{ann, cat} {
			got := u.sync(0, edit("p", 0, "preference", "walrus taste"), edit("t", 0, "turn", "walrus talk"),
				wire.Change{Type: wire.Rule, ID: "r", Body: []byte(`"walrus"`)},
				wire.Change{Type: wire.Profile, ID: "r", Body: []byte(`{}`)})
			same(t, "own records", len(got.Records), 5)
			same(t, "own recall", u.finds("q=walrus&scope=all&kind=turn"), "["+u.Name+": walrus talk]")
		}
		bob.push(wire.Change{Type: wire.Memory, ID: "p", Private: true, Deleted: true})
		same(t, "after another's deletion", ann.finds("q=taste&scope=all"), "[ann: walrus taste]")
		same(t, "a teammate's sync", len(bob.sync(0).Records), 2)
		same(t, "a teammate's recall", bob.finds("q=walrus&scope=all"), "[ann: walrus fact]")
		same(t, "a score beside private records", bob.recall("q=walrus&scope=all").Results[0].Score, before)
		same(t, "verifying what is private", reasons(bob.save(`{"verifications":[{"fact_id":"t","outcome":"refuted"}]}`)),
			"[not_found]")

		same(t, "a stranger's sync", eve.call("sync", `{"space":"`+shop+`"}`, nil), 404)
		same(t, "a stranger's clone", len(eve.sync(0).Records), 0)
		same(t, "a stranger's recall", eve.finds("q=walrus&scope=all"), "[]")
		same(t, "a stranger's recall by id", eve.recall("q=walrus&project_id="+shop).Meta.Reason, notLinked)
		same(t, "a stranger's save", reasons(eve.card(`{"summary":"x y","project_id":%q}`, shop)), "[not_found]")
		same(t, "a stranger's verdict", reasons(eve.save(`{"verifications":[{"fact_id":"f","outcome":"refuted"}]}`)),
			"[not_found]")
		same(t, "a stranger's successor", eve.card(`{"summary":"x y","supersedes":["f"]}`).Cards.Skipped, "[f]")
	})
}

func TestACursorSkipsNothingWhileOthersWrite(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		ann, bob, cat, _, _ := team(t, url)
		var writers sync.WaitGroup
		for _, u := range []user{ann, bob} {
			writers.Go(func() {
				for i := range 11 {
					var changes []wire.Change
					for j := range 10 {
						changes = append(changes, edit(fmt.Sprint(u.Name, i, j), 0, "fact", "words"))
					}
					u.sync(1<<40, changes...)
				}
			})
		}
		done := make(chan struct{})
		go func() { writers.Wait(); close(done) }()
		seen, page := 0, wire.SyncResponse{}
		for last := false; !last || page.More; {
			select {
			case <-done:
				last = true
			case <-time.After(5 * time.Millisecond):
			}
			page = cat.sync(page.Cursor)
			seen += len(page.Records)
		}
		same(t, "records seen", seen, 220)
		page = cat.sync(0)
		same(t, "pages", []any{len(page.Records), page.More, len(cat.sync(page.Cursor).Records)}, "[200 true 20]")
	})
}

func TestRankingIsTheLocalStores(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		file, err := store.Open(store.Home(t.TempDir()))
		testkit.NoError(t, err)
		defer file.Close()
		local, err := memory.Open(file)
		testkit.NoError(t, err)
		random, words := rand.New(rand.NewPCG(1, 2)),
			strings.Fields("deploy staging port cache redis retry queue 배포 서버는 포트 userId billing")
		phrase := func(n int, gap string) (s string) {
			for range n {
				s += words[random.IntN(len(words))] + gap
			}
			return s + "end"
		}
		var items []memory.Item
		var changes []wire.Change
		for i := range 60 {
			it := memory.Item{ID: fmt.Sprint("m", i), Project: "p", Kind: memory.Fact, Text: phrase(1+random.IntN(6), " "),
				At: now(), Strength: 1 + i%3}
			if i%2 == 0 {
				it.Kind, it.Session = memory.Turn, fmt.Sprint("s", i%3)
			}
			items, changes = append(items, it), append(changes, wire.Change{Type: wire.Memory, ID: it.ID, Body: marshal(it)})
		}
		_, err = local.Import(t.Context(), items)
		testkit.NoError(t, err)
		ann := newUser(t, open(t, url), "ann")
		ann.sync(0, changes...)
		for range 15 {
			q := phrase(2, "+")
			want, err := local.Recall(memory.Query{Scope: "p", Text: q})
			testkit.NoError(t, err)
			got := ann.recall("q=" + q + inShop).Results
			same(t, q, []int{len(got), len(want)}, "[10 10]")
			for i, h := range got {
				same(t, q, []any{h.ID, h.Score}, []any{want[i].ID, want[i].Score})
			}
		}
	})
}
