package host

import (
	"bytes"
	"context"
	"strings"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/text"
)

// launch runs a client and hands each line of its output to read, which must not
// keep it. A line over maxLine bytes is skipped. Stderr is the last lines that
// the client wrote there.
func launch(ctx context.Context, cmd proc.Cmd, maxLine int, read func(line []byte)) (
	exit proc.Exit, stderr string, err error,
) {
	const keptLines, keptBytes = 3, 2000
	output := &lineWriter{each: read, maxLine: maxLine}
	complaints := &lineWriter{maxLine: maxLine, each: func(line []byte) {
		stderr = text.Tail(stderr+"\n"+text.Cut(string(line), keptBytes), keptLines)
	}}
	cmd.Stdout, cmd.Stderr = output, complaints
	exit, err = proc.Run(ctx, cmd)
	output.flush()
	complaints.flush()
	return exit, strings.TrimSpace(stderr), err
}

// A lineWriter passes on whole lines, trimmed. It skips blank ones and those over maxLine.
type lineWriter struct {
	each    func([]byte)
	maxLine int
	line    []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if len(w.line) <= w.maxLine {
			w.line = append(w.line, part...)
		}
		if part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if line := bytes.TrimSpace(w.line); len(line) > 0 && len(w.line) <= w.maxLine {
		w.each(line)
	}
	w.line = w.line[:0]
}
