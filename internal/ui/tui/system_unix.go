//go:build unix

package tui

import "golang.org/x/sys/unix"

const defaultEditor = "vi"

// canSuspend reports whether a shell runs the cockpit as a job, and so can resume it. Without one, as in
// `ssh -t HOST belay tui`, the system ignores the stop signal, and Bubble Tea would wait for ever to be resumed.
func canSuspend() bool {
	session, sessionErr := unix.Getsid(0)
	group, groupErr := unix.Getpgid(0)
	return sessionErr == nil && groupErr == nil && group != session
}
