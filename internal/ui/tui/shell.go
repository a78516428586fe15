package tui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/text"
)

const (
	maxShellTime   = 30 * time.Second
	maxShellOutput = 64 << 10
)

// capped keeps the first maxShellOutput bytes, and counts the rest.
type capped struct {
	kept    []byte
	dropped int
}

func (b *capped) Write(data []byte) (int, error) {
	n := min(len(data), maxShellOutput-len(b.kept))
	b.kept, b.dropped = append(b.kept, data[:n]...), b.dropped+len(data)-n
	return len(data), nil
}

// runShell runs a command without input, and returns its output and remarks on how it ended.
func runShell(ctx context.Context, dir, command string, limit time.Duration) (output string, remarks []string) {
	var out capped
	exit, err := proc.Run(ctx, proc.Cmd{Argv: proc.Shell(command), Dir: dir, Stdout: &out, Stderr: &out, Timeout: limit})
	if out.dropped > 0 {
		remarks = append(remarks,
			i18n.F("Cut at %d KB; %s not shown.", maxShellOutput>>10, i18n.Count(out.dropped, "%d byte")))
	}
	switch {
	case ctx.Err() != nil:
		remarks = append(remarks, i18n.T("Stopped."))
	case err != nil:
		remarks = append(remarks, err.Error())
	case exit.TimedOut:
		remarks = append(remarks, i18n.F("Stopped after %s; run long commands in another terminal.", limit))
	case exit.Code != 0:
		remarks = append(remarks, i18n.F("Exit status %d.", exit.Code))
	}
	return text.Plain(string(out.kept)), remarks
}

func (c *cockpit) shell(t *tab, command string) {
	c.start(t, i18n.T("The command is running"), func(ctx context.Context) func() {
		output, remarks := runShell(ctx, t.place.Repo.Root, command, maxShellTime)
		return func() {
			if strings.TrimSpace(output) != "" {
				t.say(plain, "  ", output)
			} else if len(remarks) == 0 {
				t.note(i18n.T("No output."))
			}
			for _, remark := range remarks {
				t.say(yellow, "  ", remark)
			}
		}
	})
}

// editFile lends the terminal to the person's editor, and waits. It blocks Update on purpose: with
// tea.ExecProcess, a key typed ahead could answer a question before the editor has opened.
func (c *cockpit) editFile(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), defaultEditor)
	argv := proc.Shell(editor + " " + text.ShellQuote(filepath.ToSlash(path)))
	cmd := exec.CommandContext(c.ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stdout
	if err := c.program.ReleaseTerminal(); err != nil {
		return errors.Join(err, c.program.RestoreTerminal())
	}
	err := cmd.Run()
	if err != nil {
		err = i18n.Errorf("the editor `%s` failed (%w); set EDITOR to choose another", editor, err)
	}
	return errors.Join(err, c.program.RestoreTerminal())
}

// editText is editFile for text that has no file.
func (c *cockpit) editText(words string) (string, error) {
	dir, err := os.MkdirTemp("", "belay-edit-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "prompt.md")
	if err := os.WriteFile(path, []byte(words+"\n"), 0o600); err != nil {
		return "", err
	}
	if err := c.editFile(path); err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	return strings.TrimSpace(text.Decode(data)), err
}
