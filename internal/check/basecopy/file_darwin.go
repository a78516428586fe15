package basecopy

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }

func isHardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// cloneFile shares the blocks within one APFS volume, and copies otherwise.
func cloneFile(from, to string, perm fs.FileMode) error {
	if unix.Clonefile(from, to, 0) != nil {
		return copyFile(from, to, perm)
	}
	return os.Chtimes(to, time.Time{}, time.Now())
}
