//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

// OpenFile is os.OpenFile for the plain files of a hook. That one would first
// set up the runtime's poller, which no plain file can use.
func OpenFile(path string, flags int, mode fs.FileMode) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC, uint32(mode))
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		} else if err != syscall.EINTR { //nolint:errorlint // a bare errno
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}
