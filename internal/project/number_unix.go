//go:build unix

package project

import (
	"io/fs"
	"syscall"
)

// fileNumber is a file's inode. It tells a copy from its original on macOS, where
// both have the same birth time.
func fileNumber(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
