package turn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/git"
)

func TestTheEndOfAJournalAnswersAsTheWholeDoes(t *testing.T) {
	place := project.Place{Home: store.Home(t.TempDir()), Repo: &git.Repo{Root: t.TempDir()}}
	random, inTurn := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	const entries = 4000
	for at := int64(1); at <= entries; at++ {
		e := Entry{At: at, Session: fmt.Sprint(random.IntN(3)), Call: fmt.Sprint(at)}
		file := fmt.Sprint("file", random.IntN(200))
		steps := []string{StepStart, StepEnd}
		switch luck := random.IntN(40); {
		case !inTurn[e.Session]:
			steps = []string{StepTurn}
		case luck == 0:
			steps = []string{StepStop}
		case luck == 1: // it runs in the background
			steps = steps[:1]
		}
		inTurn[e.Session] = steps[0] != StepStop
		for i, step := range steps {
			e.Step, e.Files = step, map[string]int64{file: at + int64(i*random.IntN(2))}
			if err := Append(place, e); err != nil {
				t.Fatal(err)
			}
		}
	}
	whole, _ := Read(place)
	for _, back := range []int64{1, 30, 100, 400, 3000} {
		since := time.Unix(0, entries-back)
		part, err := Since(place, since)
		if err != nil || back <= 100 && len(part.spans) > len(whole.spans)/2 ||
			!slices.Equal(part.Turns(since), whole.Turns(since)) {
			t.Errorf("%d back: %d of %d calls read: %v", back, len(part.spans), len(whole.spans), err)
		}
		for i := range 200 {
			file := fmt.Sprint("file", i)
			if got, want := part.Authors(file, since, time.Now()), whole.Authors(file, since,
				time.Now()); !slices.Equal(got, want) {
				t.Errorf("%d back: %s is by %v, want %v", back, file, got, want)
			}
		}
	}
	if part, _ := OfTurn(place, "1"); part.TurnOf("1") != whole.TurnOf("1") || len(part.spans) > len(whole.spans)/2 {
		t.Errorf("the turn is %v, from %d calls", part.TurnOf("1"), len(part.spans))
	}
}
