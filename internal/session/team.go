package session

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/belay/belay/internal/proc"
	"github.com/belay/belay/internal/team/client"
)

// syncTeam starts a sync that the hook does not wait for, if the user is logged
// in. How it went is for `belay status` to tell.
func (c *call) syncTeam() error {
	if _, err := client.Find(c.here); err != nil {
		return nil //nolint:nilerr // without a usable login there is nothing to start
	}
	exe, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(exe, "team", "sync", "--detached", "--dir", c.memoryRoot())
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("the team sync did not start: %w", err)
	}
	return cmd.Process.Release()
}
