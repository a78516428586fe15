//go:build unix

package project

import (
	"io/fs"
	"syscall"
)

// fileNumber is a file's inode. macOS gives a copy the time of birth of its original.
func fileNumber(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
