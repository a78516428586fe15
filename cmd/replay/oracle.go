//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/check/runner/report"
)

// An oracle runs the whole suite without belay.
type oracle struct {
	*side
	command string
	limit   time.Duration // for a fault that makes a loop endless
	old     []string      // what fails on the clean tree
}

// These stand for failures that no test is named for.
const (
	failedRun   = "(the command failed)"
	timedOutRun = "(the command timed out)"
)

// learn runs the suite on the clean tree.
func (o *oracle) learn(ctx context.Context, s *side, bare string) error {
	o.side, o.command = s, cmp.Or(o.command, bare)
	failing, run, err := o.run(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(failing, failedRun) {
		return fmt.Errorf("the suite fails at HEAD and names no test; give --oracle a command with a report\n%s",
			run.output[max(0, len(run.output)-2000):])
	}
	o.old, o.limit = failing, 20*time.Second+time.Duration(3*run.Wall*float64(time.Second))
	return nil
}

// ask returns what fails in a new way with a fault. With confirm, a failure must come
// twice and not on the clean tree, so that a flaky test does not count.
func (o *oracle) ask(ctx context.Context, one fault, confirm bool) ([]string, error) {
	failing, err := o.runWith(ctx, one.file, one.apply())
	if err == nil && confirm && len(failing) > 0 {
		var again, clean []string
		if again, err = o.runWith(ctx, one.file, one.apply()); err != nil {
			return nil, err
		}
		clean, err = o.runWith(ctx, one.file, one.clean)
		failing = slices.DeleteFunc(failing, func(name string) bool {
			return !slices.Contains(again, name) || slices.Contains(clean, name)
		})
	}
	return failing, errors.Join(err, o.replace(one.file, one.clean))
}

func (o *oracle) runWith(ctx context.Context, file, content string) ([]string, error) {
	if err := o.replace(file, content); err != nil {
		return nil, err
	}
	failing, _, err := o.run(ctx)
	return slices.DeleteFunc(failing, func(name string) bool { return slices.Contains(o.old, name) }), err
}

// replace gives the file a time in another second, since Python knows its compiled files by size and second.
func (o *oracle) replace(file, content string) error {
	path := filepath.Join(o.dir, file)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return errors.Join(o.put(file, content), os.Chtimes(path, time.Time{}, info.ModTime().Add(-time.Second)))
}

func (o *oracle) run(ctx context.Context) (failing []string, run *timing, err error) {
	path := filepath.Join(o.dir, "..", "report")
	if err := os.RemoveAll(path); err != nil {
		return nil, nil, err
	}
	if run, err = o.time(ctx, "export REPORT="+quote(path)+"; "+o.command, o.limit); err != nil || run.Exit == 0 {
		return nil, run, err
	}
	if run.TimedOut {
		return []string{timedOutRun}, run, nil
	}
	written, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		written, err = run.output, nil
	}
	if failing = failuresIn(written); len(failing) == 0 {
		failing = []string{failedRun}
	}
	return failing, run, err
}

// failuresIn finds none in what is no report.
func failuresIn(written []byte) (failing []string) {
	r, err := report.Parse(bytes.NewReader(written))
	if err != nil {
		return nil
	}
	for _, test := range r.Tests {
		if test.Status == report.Failed {
			failing = append(failing, test.Suite+" "+test.Name)
		}
	}
	for _, broken := range r.Broken {
		failing = append(failing, cmp.Or(broken.Suite, broken.File)+" (broken)")
	}
	return failing
}
