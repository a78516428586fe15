package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"time"
)

const (
	pipeCapacity = 1 << 20 // the most that a pipe can hold when its writer exits
	strayWait    = 500 * time.Millisecond
)

// streams connects a command to readers and writers. os/exec would either wait
// for a stray child to close the pipes or, with WaitDelay, drop what a slow
// writer has not taken yet.
type streams struct {
	theirs  []*os.File
	outputs []*os.File
	copying sync.WaitGroup
}

func (s *streams) connect(cmd *exec.Cmd, c Cmd) (err error) {
	if cmd.Stdin, err = s.input(c.Stdin); err != nil {
		return err
	}
	if cmd.Stdout, err = s.output(c.Stdout); err != nil {
		return err
	}
	if reflect.ValueOf(c.Stdout).Comparable() && c.Stdout == c.Stderr {
		cmd.Stderr = cmd.Stdout
		return nil
	}
	cmd.Stderr, err = s.output(c.Stderr)
	return err
}

func (s *streams) input(from io.Reader) (io.Reader, error) {
	if _, isFile := from.(*os.File); isFile || from == nil {
		return from, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.theirs = append(s.theirs, r)
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, from) // a command need not read all its input
	}()
	return r, nil
}

func (s *streams) output(to io.Writer) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.theirs, s.outputs = append(s.theirs, w), append(s.outputs, r)
	s.copying.Go(func() {
		defer r.Close()
		drain(to, r)
	})
	return w, nil
}

// drain copies r until its end or, once finish has interrupted it, until what
// the command left in the pipe is read.
func drain(to io.Writer, r *os.File) {
	_, err := io.Copy(to, r)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		to = io.Discard // the writer gave up, and the command must not block on it
		_, err = io.Copy(to, r)
	}
	if err == nil {
		return
	}
	_ = r.SetReadDeadline(time.Now().Add(strayWait))
	if rest, _ := io.ReadAll(io.LimitReader(r, pipeCapacity)); len(rest) > 0 {
		_, _ = to.Write(rest)
	}
}

// finish waits for the output of a command that has ended.
func (s *streams) finish() {
	for _, r := range s.outputs {
		// Windows pipes have no deadlines, but there the job has ended every writer.
		_ = r.SetReadDeadline(time.Now())
	}
	for _, f := range s.theirs {
		f.Close()
	}
	s.copying.Wait()
}
