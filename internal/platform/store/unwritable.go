package store

import (
	"errors"
	"syscall"

	"github.com/ncruces/go-sqlite3"
)

// Unwritable returns the system's reason if err means that the disk is full or
// read-only, and otherwise nil.
func Unwritable(err error) error {
	for _, reason := range []error{syscall.EROFS, syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG} {
		if errors.Is(err, reason) {
			return reason
		}
	}
	if errors.Is(err, sqlite3.FULL) {
		return syscall.ENOSPC
	}
	return nil
}

// refusedWrite returns the system's reason if err means that this process may not write, and otherwise nil.
func refusedWrite(err error) error {
	for _, reason := range []error{syscall.EROFS, syscall.EPERM, syscall.EACCES} {
		if errors.Is(err, reason) {
			return reason
		}
	}
	if errors.Is(err, sqlite3.READONLY) {
		return syscall.EROFS
	}
	return nil
}
