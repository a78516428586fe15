package confine

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// A starter with this argv[0] has mounts of its own. It writes to readyFD once they are in place.
const (
	mounterName = "belay-mounter"
	readyFD     = 3
)

// start prefers private mounts, which affect nothing but the protected paths. Where they
// are not to be had, as in most containers, it takes Landlock.
func (o orders) start(argv []string) error {
	if os.Args[0] == mounterName {
		if o.mount() != nil || dropMountRight() != nil {
			syscall.Exit(1)
		}
		if _, err := unix.Write(readyFD, []byte{1}); err != nil {
			return err
		}
		syscall.CloseOnExec(readyFD)
		return become(argv)
	}
	if code, ran := runMounter(); ran {
		syscall.Exit(code)
	}
	if err := o.landlock(); err != nil {
		return err
	}
	return become(argv)
}

// runMounter starts this process again in new namespaces, which one with several threads
// cannot enter by itself. It reports whether the program was started there, and its exit code.
func runMounter() (code int, ran bool) {
	ready, theirs, err := os.Pipe()
	if err != nil {
		return 0, false
	}
	defer ready.Close()
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{mounterName}, os.Args[1:]...),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS},
	}
	// In a user namespace, root would lose its rights over other users' files.
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr := cmd.SysProcAttr
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE} // an overlay needs both
	}
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return 0, false
	}
	said, _ := io.ReadAll(ready)
	if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 1, len(said) > 0
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), len(said) > 0
	}
	return cmd.ProcessState.ExitCode(), len(said) > 0
}

// dropMountRight keeps the capabilities that runMounter gave from passing to the program.
func dropMountRight() error {
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}
