package model

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/belay/belay/internal/check"
	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/test/scenario"
)

// A full player sends payloads to the built binary.
type full struct{ *scenario.World }

func fullPlay(t *testing.T) func([]step, *counts) error {
	return func(steps []step, c *counts) error {
		w := scenario.NewWorld(t)
		furnish(t, w.Repo)
		w.Belay(0, "init", "--yes", "--host", "claude")
		return stage{t, w.Repo, full{w}}.play(steps, c)
	}
}

func (f full) send(payload []byte) { f.hook(payload) }

func (f full) hook(payload []byte) string {
	out := f.Run(string(payload), "hook", "claude")
	if out.Exit != 0 || out.Stderr != "" {
		f.T.Fatalf("%s: exit %d: %s", payload, out.Exit, out.Stderr)
	}
	return out.Stdout
}

// stop reads the verdict from the store, since a Stop is silent about findings that it has told before.
func (f full) stop(payload []byte) answer {
	began := time.Now()
	got := answer{said: f.hook(payload)}
	place, err := project.Locate(store.Home(filepath.Join(f.Home, ".belay")), f.Dir)
	must(f.T, err)
	must(f.T, check.With(place, func(k *check.Checker) error {
		last, err := k.Last()
		if last != nil && last.At.After(began) {
			got.verdict = string(last.Verdict)
		}
		return err
	}))
	return got
}

func (f full) check() answer {
	result := scenario.Decode[verdict.Result](f.T, f.Run("", "check", "--json").Stdout)
	return answer{verdict: string(result.Verdict)}
}
