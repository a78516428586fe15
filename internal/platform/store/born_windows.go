package store

import (
	"os"
	"syscall"
	"time"
)

// BornAt returns when a file was created, or the zero time if that is not kept.
func BornAt(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}
