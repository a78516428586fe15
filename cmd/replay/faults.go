//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/aymanbagabas/go-udiff"
)

// faults makes one seeded fault after another as a turn, and asks the bare suite whether Stop was right.
type faults struct {
	count, sample int
	seed          uint64
	only, child   regexp.Regexp
	oracle        oracle

	*lab
	agent  *agent
	alarms int
}

func (f *faults) define(flags *flag.FlagSet) {
	flags.IntVar(&f.count, "faults", 50, "how many faults to make")
	flags.Uint64Var(&f.seed, "seed", 1, "chooses the faults")
	flags.IntVar(&f.sample, "sample", 5, "ask the oracle about every `k`-th fault that sent the agent back")
	flags.TextVar(&f.only, "only", regexp.MustCompile(""), "`pattern` of the files to put faults in")
	flags.TextVar(&f.child, "child", regexp.MustCompile(`(^|/)child/`), "`pattern` of what only child processes read")
	flags.StringVar(&f.oracle.command, "oracle", "", "the bare `command`, with a report in $REPORT or on its output")
}

// The values of trial.Result.
const (
	caught     = "caught"      // sent back; the oracle agrees or was not asked
	falseAlarm = "false_alarm" // sent back, and the suite fails in no new way
	missed     = "missed"
	harmless   = "harmless" // neither Stop nor the suite objects
)

// A trial is the line of one fault.
type trial struct {
	Kind   string   `json:"kind"`
	Result string   `json:"result"`
	Belay  *outcome `json:"belay"`
	// Asked says that the oracle ran, and Failing what it found, up to a limit.
	Asked   bool     `json:"asked"`
	Failing []string `json:"failing,omitempty"`
	// FixSentBack is a false alarm on the clean tree.
	FixSentBack bool   `json:"fix_sent_back,omitempty"`
	Diff        string `json:"diff"`
}

func (f *faults) measure(ctx context.Context, l *lab) error {
	f.lab = l
	if f.sample < 1 || f.rounds < 1 {
		return errors.New("--sample and --rounds must be at least 1")
	}
	chosen, err := f.prepare(ctx)
	if err != nil {
		return err
	}
	var trials []trial
	var suite []float64
	for i, one := range chosen {
		// The machine's speed drifts, so the timings of the suite are spread over the run.
		if len(suite)*len(chosen) <= i*f.rounds {
			whole, err := f.oracle.time(ctx, f.bare, 0)
			if err != nil {
				return err
			}
			suite = append(suite, whole.Wall)
		}
		tried, err := f.try(ctx, one)
		if err != nil {
			return fmt.Errorf("%w\nat this fault:\n%s", err, tried.Diff)
		}
		if err := f.out.Encode(tried); err != nil {
			return err
		}
		trials = append(trials, tried)
	}
	summary := sumFaults(trials, median(suite))
	if err := f.out.Encode(fields{"summary": summary}); err != nil || len(summary.Missed) == 0 {
		return err
	}
	return fmt.Errorf("%d of %d faults were missed", len(summary.Missed), len(trials))
}

func (f *faults) prepare(ctx context.Context) ([]fault, error) {
	s, err := f.newSide(ctx, "bare", "HEAD")
	if err != nil {
		return nil, err
	}
	files, err := s.paths(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	chosen := choose(findSites(s.dir, files, &f.only, &f.child), f.count, f.seed)
	if len(chosen) == 0 {
		return nil, errors.New("found no place for a fault; look at --only and --faults")
	}
	if err := f.oracle.learn(ctx, s, f.bare); err != nil {
		return nil, err
	}
	f.agent, err = f.newAgent(ctx, "HEAD", f.oracle.limit)
	return chosen, err
}

// try makes a fault in a session of its own, and mends it.
func (f *faults) try(ctx context.Context, one fault) (t trial, err error) {
	a, faulty := f.agent, one.apply()
	t.Kind = one.kind
	if t.Diff, err = udiff.ToUnified(one.file, one.file, one.clean, udiff.Lines(one.clean, faulty), 1); err != nil {
		return t, err
	}
	if err := errors.Join(a.startSession(ctx), a.prompt(ctx)); err != nil {
		return t, err
	}
	if t.Belay, err = a.writeAndStop(ctx, one.file, faulty); err != nil {
		return t, err
	}
	if t.FixSentBack, err = a.mend(ctx, one); err != nil {
		return t, err
	}
	t.Result = caught
	if t.Belay.SentBack {
		if f.alarms++; (f.alarms-1)%f.sample != 0 {
			return t, nil
		}
	}
	failing, err := f.oracle.ask(ctx, one, !t.Belay.SentBack)
	t.Asked, t.Failing = true, failing[:min(len(failing), 5)]
	switch fails := len(failing) > 0; {
	case t.Belay.SentBack && !fails:
		t.Result = falseAlarm
	case !t.Belay.SentBack && fails:
		t.Result = missed
	case !t.Belay.SentBack:
		t.Result = harmless
	}
	return t, err
}

func (s *side) put(file, content string) error {
	return os.WriteFile(filepath.Join(s.dir, file), []byte(content), 0o644)
}

func (a *agent) writeAndStop(ctx context.Context, file, content string) (*outcome, error) {
	if err := a.write(ctx, file, content, func() error { return a.put(file, content) }); err != nil {
		return nil, err
	}
	return a.stop(ctx)
}

// mend undoes a fault, and leaves nothing open for the next one.
func (a *agent) mend(ctx context.Context, one fault) (sentBack bool, err error) {
	if !a.sentBack {
		if err := a.prompt(ctx); err != nil {
			return false, err
		}
	}
	o, err := a.writeAndStop(ctx, one.file, one.clean)
	if err != nil || o.Said == "" {
		return false, err
	}
	return o.SentBack, a.accept(ctx)
}

type faultsSummary struct {
	Faults int `json:"faults"`
	// Results counts by result, and Kinds by kind and result.
	Results map[string]int            `json:"results"`
	Kinds   map[string]map[string]int `json:"kinds"`
	// Sampled is how many of those sent back the oracle was asked about.
	Sampled       int `json:"sampled"`
	FixesSentBack int `json:"fixes_sent_back"`
	// SendBack and Suite are medians in seconds.
	SendBack float64  `json:"send_back"`
	Suite    float64  `json:"suite"`
	Ratio    float64  `json:"ratio"`
	Missed   []string `json:"missed"`
}

func sumFaults(trials []trial, suite float64) faultsSummary {
	s := faultsSummary{Faults: len(trials), Results: map[string]int{}, Kinds: map[string]map[string]int{},
		Suite: suite, Missed: []string{}}
	var waits []float64
	for _, t := range trials {
		if s.Kinds[t.Kind] == nil {
			s.Kinds[t.Kind] = map[string]int{}
		}
		s.Results[t.Result]++
		s.Kinds[t.Kind][t.Result]++
		if t.Belay.SentBack && t.Asked {
			s.Sampled++
		}
		if t.FixSentBack {
			s.FixesSentBack++
		}
		switch t.Result {
		case caught:
			waits = append(waits, t.Belay.Wall)
		case missed:
			s.Missed = append(s.Missed, t.Diff)
		}
	}
	s.SendBack, s.Ratio = median(waits), ratio(median(waits), suite)
	return s
}
