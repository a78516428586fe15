package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/store"
)

// IsMissing reports whether a known worktree is not at its place, be it deleted or on a disk that is not mounted.
func IsMissing(home store.Home, worktree string) bool {
	root := RootOf(home, worktree)
	_, err := os.Lstat(filepath.Join(root, ".git"))
	return root != "" && errors.Is(err, fs.ErrNotExist)
}

// IsDeleted reports whether a worktree is missing although its disk is there: the nearest
// folder above it is on the file system where it was last seen.
func IsDeleted(home store.Home, worktree string) bool {
	was, _ := os.ReadFile(devicePath(home, worktree))
	if len(was) == 0 || !IsMissing(home, worktree) {
		return false
	}
	dir := RootOf(home, worktree)
	for disk.Device(dir) == "" && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return disk.Device(dir) == string(was)
}

// NoteDevice records which file system holds a worktree, if it is there. The number can change with each mount.
func NoteDevice(home store.Home, worktree string) error {
	root := RootOf(home, worktree)
	now := disk.Device(filepath.Join(root, ".git"))
	if was, _ := os.ReadFile(devicePath(home, worktree)); root == "" || now == "" || now == string(was) {
		return nil
	}
	return os.WriteFile(devicePath(home, worktree), []byte(now), 0o600)
}

func devicePath(home store.Home, worktree string) string {
	return home.Path("worktrees", worktree, "device")
}
