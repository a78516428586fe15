package model

import (
	"cmp"
	"flag"
	"testing"

	"github.com/belay/belay/test/testkit"
)

var (
	firstSeed = flag.Uint64("model.seed", 1, "the seed of the first history")
	howMany   = flag.Uint64("model.count", 0, "the number of histories, if not the usual one")
)

func TestQuickHistories(t *testing.T) {
	usual := uint64(300)
	if testing.Short() {
		usual = 20
	}
	playHistories(t, usual, quickPlay(t))
}

func TestFullHistories(t *testing.T) {
	testkit.Slow(t)
	playHistories(t, 30, fullPlay(t))
}

func playHistories(t *testing.T, usual uint64, play func([]step, *counts) error) {
	var c counts
	for i := range cmp.Or(*howMany, usual) {
		if wrong := failure(*firstSeed+i, &c, play); wrong != "" {
			t.Error(wrong)
		}
		if c.histories%250 == 0 {
			t.Log("so far: ", c)
		}
	}
	t.Log(c)
	if *howMany == 0 && min(c.regressions, c.weakened, c.provoking) == 0 {
		t.Error("a demand was never put to the test")
	}
}
