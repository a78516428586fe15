package mcp

import (
	"context"
	"strings"

	"github.com/belay/belay/internal/ui/overview"
)

func addStatus(s *server) {
	add(s, tool{name: "status", title: "Where the work stands", readOnly: true,
		description: "The active task and its cases, the last verdict, the queue, what waits for the user, and the one " +
			"next step. Runs no tests.",
	}, func(ctx context.Context, c *call, _ struct{}) (string, error) {
		status, err := overview.Read(ctx, c.project)
		if err != nil {
			return "", err
		}
		var lines []string
		if len(status.Hooks) > 0 {
			lines = append(lines, "Tell the user that belay's hooks do not work, and to run: "+status.Next.Command)
			status.Next = status.WorkStep()
		}
		for _, row := range status.Rows() {
			lines = append(lines, row.Label+": "+row.Text)
		}
		return strings.Join(lines, "\n"), nil
	})
}
