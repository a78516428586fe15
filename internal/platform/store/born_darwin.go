package store

import (
	"syscall"
	"time"
)

// BornAt returns when a file was created, or the zero time if that is not kept.
func BornAt(path string) time.Time {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Birthtimespec.Unix())
}
