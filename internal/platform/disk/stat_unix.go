//go:build unix

package disk

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// Taken is the room that a file takes on the disk. Its hard links get equal shares.
func Taken(info fs.FileInfo) int64 {
	stat := info.Sys().(*syscall.Stat_t)
	if info.IsDir() || stat.Nlink < 2 {
		return stat.Blocks * 512
	}
	return stat.Blocks * 512 / int64(stat.Nlink)
}

// Device names the file system that holds path, or is empty if path cannot be reached.
func Device(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Dev)
}
