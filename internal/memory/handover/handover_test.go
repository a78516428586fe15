package handover

import (
	"database/sql"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

func open(t *testing.T) *Store {
	t.Helper()
	db, err := store.Open(store.Home(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	s, err := Open(db)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOneCardForEachLine(t *testing.T) {
	s := open(t)
	for _, c := range []Card{
		{Project: "p", Branch: "main", Next: "first", Failed: []string{"retry"}, Keep: []string{"api"}},
		{Project: "p", Branch: "main", Next: "crashed", Recovered: true, Session: "s"},
		{Project: "p", Branch: "main", Next: "second", Keep: []string{}},
		{Project: "p", Branch: "main", Topic: "Docs", Next: "old docs"},
		{Project: "p", Branch: "other", Topic: "docs", Next: "docs"},
		{Project: "p", Branch: "gone", Next: "expired", Expires: time.Now().Add(-time.Hour)},
		{Project: "q", Branch: "main", Next: "elsewhere"},
	} {
		if _, err := s.Save(c); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Visit("p", "later"); err != nil {
		t.Fatal(err)
	}
	cards, err := s.List("p")
	if err != nil || len(cards) != 2 || cards[0].Next != "docs" ||
		cards[1].String() != "Next: second\nAlready failed: retry" || cards[1].Later != 1 {
		t.Fatalf("got %+v, %v", cards, err)
	}
	older := cards[1]
	older.ID, older.Next, older.At = "card-old", "older", older.At.Add(-time.Hour)
	if err := s.db.Tx(func(tx *sql.Tx) error { return s.Import(tx, older) }); err != nil {
		t.Fatal(err)
	}
	if _, ok, _ := s.Get("card-old"); ok {
		t.Error("an older card replaced a newer one")
	}
}

func TestTheWorstGradeWins(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		days, later, commits int
		want                 Grade
	}{{0, 0, 0, Fresh}, {2, 0, 0, Fresh}, {4, 0, 0, Aging}, {0, 1, 0, Aging}, {0, 0, 1, Aging}, {15, 0, 0, Stale},
		{0, 3, 0, Stale}, {4, 1, 5, Stale}} {
		card := Card{At: now.AddDate(0, 0, -c.days), Later: c.later}
		if got := card.Grade(now, c.commits); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestVague(t *testing.T) {
	for next, want := range map[string]bool{
		"Continue the work.": true, "finish the remaining tasks": true, "남은 작업 계속 진행": true, "continue refactoring": true,
		"fix tax.go": false, "Add the refund endpoint": false, "환불 테스트 추가": false, "返金のテストを追加して実行する": false,
	} {
		if got := (&Card{Next: next}).Vague(); got != want {
			t.Errorf("%q: got %v", next, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"next":"run\nthe \u001b[2Jtests","failed":["a","a",""]}`)
	f.Add(`{"next":" "}`)
	f.Fuzz(func(t *testing.T, row string) {
		c, err := Parse(json.RawMessage(row))
		if err == nil && (c.Next == "" || len(c.Next) > maxNext || strings.ContainsAny(c.Next, "\n\x1b")) {
			t.Errorf("accepted %q", c.Next)
		}
	})
}
