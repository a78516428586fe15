//go:build linux

// Command replay measures a belay binary on a checkout whose dependencies are installed:
//
//	replay turns  [flags] BELAY CHECKOUT   the wait at Stop, over the last commits
//	replay faults [flags] BELAY CHECKOUT   what Stop catches of seeded faults
//	replay sample LANGUAGE FOLDER          writes a small project with every kind of fault
//
// It works in copies, and prints a line of JSON for each turn and a last one with the summary.
// docs/figures.md describes the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

// A benchmark has flags of its own, and prints its lines as it goes.
type benchmark interface {
	define(*flag.FlagSet)
	measure(context.Context, *lab) error
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) == 3 && args[0] == "sample" {
		return writeSample(ctx, args[1], args[2])
	}
	benchmarks := map[string]benchmark{"turns": new(turns), "faults": new(faults)}
	if len(args) == 0 || benchmarks[args[0]] == nil {
		return errors.New("use `replay turns|faults [flags] BELAY CHECKOUT` or `replay sample LANGUAGE FOLDER`")
	}
	b, flags := benchmarks[args[0]], flag.NewFlagSet(args[0], flag.ContinueOnError)
	l := &lab{out: json.NewEncoder(out)}
	l.out.SetEscapeHTML(false)
	l.define(flags)
	b.define(flags)
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() != 2 || l.bare == "" {
		return errors.New("give --bare, and after the flags the belay binary and the checkout")
	}
	if err := l.open(flags.Arg(0), flags.Arg(1)); err != nil {
		return err
	}
	return errors.Join(b.measure(ctx, l), l.close())
}
