package store

import (
	"io/fs"
	"os"
	"time"
)

func statusTime(info fs.FileInfo) time.Time { return info.ModTime() }

// OpenFile is os.OpenFile.
func OpenFile(path string, flags int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flags, mode)
}
