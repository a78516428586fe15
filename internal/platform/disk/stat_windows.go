package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Taken is the room that a file takes on the disk.
func Taken(info fs.FileInfo) int64 { return info.Size() }

// Device names the file system that holds path, or is empty if path cannot be reached.
func Device(path string) string {
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return filepath.VolumeName(path)
}
