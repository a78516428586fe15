package project

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/test/testkit"
)

func TestClonesOfOneRemoteShareAnIDThatNeverChanges(t *testing.T) {
	r := testkit.NewRepo(t)
	r.Commit()
	r.Sh("git worktree add -q ../linked && git init -q ../second && git init -q ../stranger")
	id := func(dir string) string {
		t.Helper()
		place, err := Locate(store.Home(filepath.Join(r.Home, ".belay")), filepath.Join(r.Dir, dir))
		if err != nil {
			t.Fatal(err)
		}
		p, err := place.Open()
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		id, err := p.ID(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	first := id(".")
	r.Sh("git remote add origin https://user:hunter2@example.com/team/shop.git && git -C ../second remote add origin " +
		"git@example.com:team/shop")
	for _, dir := range []string{".", "../linked", "../second"} {
		if got := id(dir); got != first {
			t.Errorf("%s has id %s, want %s", dir, got, first)
		}
	}
	if id("../stranger") == first {
		t.Error("an unrelated repository has the same id")
	}
	if found := r.Sh("grep -rl hunter2 ~/.belay || true"); found != "" {
		t.Errorf("a remote's password is stored in %s", found)
	}
}
