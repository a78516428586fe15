package hook

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/belay/belay/internal/guard"
)

// toolLimit is how long a hook may hold up a tool call. The host allows far more, for the checks before a push.
const toolLimit = 30 * time.Second

// limitTime ends the process once it has taken toolLimit, unless stop is called first.
// The time of the checks before a push does not count, and began is moved on by it.
func (h *handlers) limitTime(began *time.Time) (stop func() bool) {
	limit := time.AfterFunc(toolLimit, func() {
		fmt.Fprintln(os.Stderr, "belay: the hook gave up after", toolLimit)
		os.Exit(1)
	})
	vet := h.guard.Vet
	h.guard.Vet = func(ctx context.Context, pushes []guard.Push) guard.Decision {
		limit.Stop()
		paused := time.Now()
		question := vet(ctx, pushes)
		*began = began.Add(time.Since(paused))
		limit.Reset(toolLimit)
		return question
	}
	return limit.Stop
}
