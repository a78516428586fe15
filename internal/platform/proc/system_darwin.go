package proc

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// adoptOrphans does nothing: macOS gives every orphan to launchd.
func adoptOrphans() {}

func commandAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func signalAll(group int, sig syscall.Signal) bool { return signalGroup(group, sig) }

// parentOf returns 0 if pid is gone or hidden.
func parentOf(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Ppid)
}

func describe(pid int) Ancestor {
	// The layout is argc, the program's path, padding, then the arguments and
	// the environment as C strings.
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return Ancestor{}
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	argc := min(int(binary.NativeEndian.Uint32(data)), len(words))
	env := words[argc:]
	if end := slices.Index(env, ""); end >= 0 {
		env = env[:end]
	}
	return Ancestor{Args: words[:argc:argc], Env: env}
}
