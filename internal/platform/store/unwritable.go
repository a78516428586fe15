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
