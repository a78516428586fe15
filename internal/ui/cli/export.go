package cli

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/memory/export"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project"
)

func (a *app) export() *cobra.Command {
	return &cobra.Command{Use: "export [FILE]", Short: "Write all memories, history, cards and rules as JSON lines",
		RunE: a.anywhere(func(cmd *cobra.Command, args []string, p *project.Project) error {
			if len(args) == 0 || args[0] == "-" {
				a.streams = true
				_, err := export.Export(cmd.Context(), p, a.out)
				return err
			}
			path := a.fromDir(args[0])
			f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if errors.Is(err, fs.ErrExist) {
				return i18n.Errorf("%s exists: name a new file, or delete that one", path)
			} else if err != nil {
				return err
			}
			n, err := export.Export(cmd.Context(), p, f)
			if err = errors.Join(err, f.Close()); err != nil {
				return errors.Join(err, os.Remove(path))
			}
			return a.report(map[string]any{"file": path, "rows": n}, func() {
				a.speak("Wrote %s to %s.", i18n.Count(n, "%d row"), path)
			})
		})}
}
