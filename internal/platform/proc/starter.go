package proc

import (
	"os"
	"path/filepath"
	"strings"
)

// Starter returns the id of the nearest process above ours that is not a shell:
// for a hook, its host. It is 0 if the system does not tell.
func Starter() int {
	pid := os.Getppid()
	for range 8 {
		args := describe(pid).Args
		if len(args) == 0 {
			break
		}
		switch strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(filepath.Base(args[0]), "-")), ".exe") {
		case "sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "csh", "tcsh", "nu", "cmd", "pwsh", "powershell":
			pid = parentOf(pid)
		default:
			return pid
		}
	}
	return 0
}

// Running reports whether a process with this id is running.
func Running(pid int) bool { return len(describe(pid).Args) > 0 }
