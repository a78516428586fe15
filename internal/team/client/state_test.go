package client

import (
	"strconv"
	"testing"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/test/testkit"
)

// cutShort has more marks than one step takes, in a database that refuses the changes that a trigger names.
func cutShort(t *testing.T, trigger string) *syncState {
	db := testkit.Must(store.Open(store.Home(t.TempDir())))
	t.Cleanup(func() { db.Close() })
	testkit.NoError(t, db.Migrate("team-client", schema))
	s := &syncState{db: db, space: "old", cursor: 7}
	testkit.NoError(t, s.load())
	s.set(linkedEra, mark{Version: 7})
	for i := range marksPerStep + 1 {
		s.set(recordKey{"memory", strconv.Itoa(i)}, mark{Version: 7})
	}
	testkit.NoError(t, s.save())
	testkit.Must(db.Exec(`CREATE TRIGGER cut BEFORE ` + trigger + ` BEGIN SELECT raise(ABORT, 'cut'); END`))
	return s
}

func (s *syncState) isStoredAs(t *testing.T, want string) {
	t.Helper()
	var got string
	testkit.NoError(t, s.db.QueryRow(`SELECT format('%s at %d, %d agreed', space, cursor,
		(SELECT count(*) FROM team_marks WHERE mark ->> 'version' = 7)) FROM team_links`).Scan(&got))
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARewindThatIsCutShortIsDoneAgain(t *testing.T) {
	s := cutShort(t, "INSERT ON team_links")
	if s.rewind() == nil {
		t.Fatal("it was not cut short")
	}
	s.isStoredAs(t, "old at 7, 2 agreed")
	testkit.NoError(t, s.load())
	if s.marks[linkedEra].Version != 7 {
		t.Error("the era is forgotten before the rest")
	}
	testkit.Must(s.db.Exec(`DROP TRIGGER cut`))
	testkit.NoError(t, s.rewind())
	s.isStoredAs(t, "old at 0, 0 agreed")
}

func TestAMoveThatIsCutShortStaysInItsSpace(t *testing.T) {
	s := cutShort(t, "DELETE ON team_marks WHEN (SELECT count(*) FROM (SELECT 1 FROM team_marks LIMIT 2)) = 1")
	if s.move("new") == nil {
		t.Fatal("it was not cut short")
	}
	s.isStoredAs(t, "old at 0, 2 agreed")
	testkit.Must(s.db.Exec(`DROP TRIGGER cut`))
	testkit.NoError(t, s.move("new"))
	s.isStoredAs(t, "new at 0, 0 agreed")
}
