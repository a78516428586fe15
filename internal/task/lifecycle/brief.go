package lifecycle

import (
	"fmt"
	"strings"

	"github.com/belay/belay/internal/check/verdict"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/task"
)

// Standing is how a task's case stood at the last check, if that still holds.
func Standing(e *task.Entry, i int) verdict.Standing {
	if e.Proof == nil || e.Stale || i >= len(e.Proof.Standings) {
		return verdict.NotProved
	}
	return verdict.Standing(e.Proof.Standings[i])
}

// Brief tells an agent what a task is for, and which cases are still open.
func Brief(e *task.Entry) string {
	const budget = 2500
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)\n", text.Cut(e.Title, 200), e.File)
	if e.Goal != "" {
		fmt.Fprintln(&out, i18n.F("Goal: %s", text.Cut(e.Goal, 600)))
	}
	open := 0
	for i, c := range e.Cases {
		if standing := Standing(e, i); standing == verdict.Verified || standing == verdict.Reviewed {
			continue
		}
		open++
		if open == 1 {
			out.WriteString(i18n.T("Open cases:\n"))
		}
		if out.Len() > budget {
			out.WriteString(i18n.T("More are in the file.\n"))
			break
		}
		fmt.Fprintf(&out, "%d. %s\n", i+1, text.Cut(c.String(), 300))
	}
	if open == 0 {
		out.WriteString(i18n.T("Every case is proved; seal it with belay's task tool (done).\n"))
	}
	return text.Plain(strings.TrimSpace(out.String()))
}
