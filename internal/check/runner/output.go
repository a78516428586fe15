package runner

import (
	"bytes"
	"sync"
	"time"
)

const (
	maxLine   = 1 << 20  // of one line of output
	maxOutput = 32 << 10 // of the output kept for people
	pollEvery = 50 * time.Millisecond
)

// output splits what a command prints into lines for the run's watchers, and
// keeps the end of it.
type output struct {
	run  *run
	mu   sync.Mutex
	line []byte
	tail []byte
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(data) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		o.line = append(o.line, piece[:min(len(piece), maxLine-len(o.line))]...)
		if ended {
			o.endLine()
		}
	}
	return len(data), nil
}

func (o *output) endLine() {
	line := bytes.TrimSuffix(o.line, []byte("\r"))
	o.line = o.line[:0]
	for _, see := range o.run.watchers {
		see(line)
	}
	for _, show := range o.run.filters {
		if line = show(line); line == nil {
			return
		}
	}
	o.tail = append(append(o.tail, line[:min(len(line), maxOutput/2)]...), '\n')
	if len(o.tail) > 4*maxOutput {
		o.tail = append(o.tail[:0], o.lastLines()...)
	}
}

// lastLines starts at a line, so that no secret is cut in a way that hides it from masking.
func (o *output) lastLines() []byte {
	if len(o.tail) <= maxOutput {
		return o.tail
	}
	_, rest, _ := bytes.Cut(o.tail[len(o.tail)-maxOutput:], []byte("\n"))
	return rest
}

// finish takes the last line, if it has no end, and returns the kept output.
func (o *output) finish() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.line) > 0 {
		o.endLine()
	}
	return string(o.lastLines())
}

// poll asks the run's counters, and reports progress, until stop is called.
func (o *output) poll() (stop func()) {
	done := make(chan struct{})
	var polling sync.WaitGroup
	polling.Go(func() {
		tick := time.NewTicker(pollEvery)
		defer tick.Stop()
		for shown := 0; ; {
			select {
			case <-done:
				return
			case <-tick.C:
			}
			if n := o.finished(); n != shown && o.run.opts.Progress != nil {
				shown = n
				o.run.opts.Progress(n)
			}
		}
	})
	return func() { close(done); polling.Wait() }
}

func (o *output) finished() (tests int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, count := range o.run.counters {
		tests += count()
	}
	return tests
}
