package check

import (
	"slices"
	"testing"
	"time"

	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/test/testkit"
)

func between(from, to time.Time, paths ...string) stretch {
	return stretch{from: Moment{At: from}, to: Moment{At: to}, unclaimed: paths}
}

func TestWhatMovesBrought(t *testing.T) {
	const from, to = 1_700_000_000, 1_700_000_100
	for script, want := range map[string][]string{
		"at 10; echo 2 > a; git commit -qam a":                 nil,
		"at 10; git switch -q side":                            {"b"},
		"at -10; git switch -q side":                           nil,
		"at 10; git switch -q side; at 20; git switch -q main": nil,
		// the first may have come before
		"at 0; git switch -q side; at 20; git switch -q main":                                                  {"b"},
		"at 10; git switch -q side; at 100; git switch -q main":                                                {"b"},
		"at 10; git merge -q side; git reset -q HEAD~":                                                         {"b"},
		"at 0; echo 2 > a; git commit -qam a; git rebase -q side":                                              {"b"},
		"at 0; echo 2 > a; git commit -qam a; git pull -q --rebase . side":                                     {"b"},
		"at 0; echo 2 > a; git commit -qam a; git rebase -qx false side || true; at 20; git rebase --continue": {"a", "b"},
	} {
		r := testkit.NewRepo(t)
		r.Sh(`at() { export GIT_COMMITTER_DATE="@$((1700000000 + $1)) +0000"; }
			at -50; echo 1 > a; echo 1 > b; git add -A; git commit -qm 1
			git switch -qc side; echo 2 > b; git commit -qam b; git switch -q main;` + script)
		repo, err := git.Find(r.Dir)
		if err != nil {
			t.Fatal(err)
		}
		trees, err := git.OpenStore(repo, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		m := &moves{repo: repo, trees: trees}
		if got, err := m.brought(t.Context(), between(time.Unix(from, 5e8), time.Unix(to, 5e8), "a", "b")); err != nil ||
			!slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", script, got, err)
		}
		r.Sh("unset GIT_COMMITTER_DATE; git switch -q --detach; echo 3 > a; git commit -qam 3; git switch -q main")
		if got, err := m.brought(t.Context(), between(time.Now().Add(-time.Minute), time.Now(), "a")); err != nil ||
			len(got) != 1 {
			t.Errorf("%s: a move during the check brought %v, %v", script, got, err)
		}
	}
}
