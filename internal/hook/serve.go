package hook

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/project/session"
)

const (
	// smallPayload is above all but a few.
	smallPayload = 32 << 10
	// largestPayload is far above any tool result that a host passes on.
	largestPayload = 128 << 20
)

// Serve runs `belay hook HOST` or its worker on one payload.
func Serve(ctx context.Context, command, hostName string, in io.Reader, out io.Writer) (err error) {
	defer recoverInto(&err) // a panic would exit 2
	// So would a write to SQLite's mapped index that a full disk has no room for.
	debug.SetPanicOnFault(true)
	h, ok := hosts.Named(hostName)
	if !ok {
		return fmt.Errorf("unknown host %q: use claude or codex", hostName)
	}
	payload, err := readPayload(in)
	if err != nil {
		return err
	}
	if command == session.WorkerCommand {
		return work(ctx, h, payload)
	}
	reply, err := answer(ctx, h, payload)
	if len(reply) > 0 {
		_, err = out.Write(reply)
	}
	return err
}

// readPayload reads without regrowing: pages of the large buffer that stay
// untouched cost nothing, while copies of a large payload would.
func readPayload(in io.Reader) ([]byte, error) {
	small := make([]byte, smallPayload)
	n, err := io.ReadFull(in, small)
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // ReadFull returns these bare
		return small[:n], nil
	} else if err != nil {
		return nil, err
	}
	large := bytes.NewBuffer(append(make([]byte, 0, largestPayload+2*bytes.MinRead), small...))
	if _, err := large.ReadFrom(io.LimitReader(in, int64(largestPayload+1-n))); err != nil {
		return nil, err
	}
	if large.Len() > largestPayload {
		return nil, fmt.Errorf("the hook's payload is over the limit of %d MB", largestPayload>>20)
	}
	return large.Bytes(), nil
}
