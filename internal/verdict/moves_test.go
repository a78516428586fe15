package verdict

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/belay/belay/internal/git"
	"github.com/belay/belay/internal/testkit"
)

func TestMovesAreReadOnceACheck(t *testing.T) {
	r := testkit.NewRepo(t)
	r.Commit(testkit.Files{"a": "1"}, testkit.Files{"b": "1"})
	r.Commit(testkit.Files{"a": "2"})
	repo, err := git.Find(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	expect := func(m *moves, to time.Time, wantMoved, wantStill bool) {
		t.Helper()
		moved, err := m.since(t.Context(), began)
		still, err2 := m.noneBetween(t.Context(), began, to)
		if moved != wantMoved || still != wantStill || err != nil || err2 != nil {
			t.Errorf("moved %v (%v), still %v (%v)", moved, err, still, err2)
		}
	}
	first, second := &moves{repo: repo}, &moves{repo: repo}
	expect(first, began, false, true)
	r.Sh("git checkout -q HEAD~")
	expect(first, began, false, true)
	expect(first, time.Now(), false, false) // a checkout during a check is no person's edit
	expect(second, time.Now(), true, false)
	if err := os.RemoveAll(filepath.Join(r.Dir, ".git")); err != nil {
		t.Fatal(err)
	}
	expect(second, time.Now(), true, false)
}
