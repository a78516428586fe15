package runs

import (
	"fmt"
	"testing"
	"time"

	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
)

func TestOnlyTheNewestRunsAreRemembered(t *testing.T) {
	p, err := project.Place{Home: store.Home(t.TempDir()), Repo: &git.Repo{Root: t.TempDir()}}.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if err := Migrate(p.DB); err != nil {
		t.Fatal(err)
	}
	r, ran := Maker{Memo: &Memo{}, Project: p}, &compare.Run{}
	for i := 1; i <= 2*keptRuns; i++ {
		ran.At, ran.Tree = time.Unix(0, int64(i)), git.Tree(fmt.Sprint(i))
		if err := r.Remember(t.Context(), ran); err != nil {
			t.Fatal(err)
		}
		var n, oldest int
		err := p.DB.QueryRow(`SELECT count(*), min(at) FROM verdict_runs`).Scan(&n, &oldest)
		if err != nil || n > keptRuns || n < min(i, keptRuns*9/10) || oldest != i-n+1 {
			t.Fatalf("of %d runs, %d are kept, from %d on: %v", i, n, oldest, err)
		}
	}
}
