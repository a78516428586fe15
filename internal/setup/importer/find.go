// Package importer brings in what forge, gbc, floop and forgen have stored.
//
// It reads the whole source into memory and never writes to it. Every file is
// accounted for: it is brought in, left out with a reason, or named as unreadable.
package importer

import (
	"os"
	"path/filepath"
	"slices"
)

// Find returns the old tools' folders that exist in a project and in the user's
// home, either of which may be empty. Each is a path that Read takes.
func Find(projectRoot, userHome string) (found []string) {
	add := func(dir, name string, marks ...string) {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); dir == "" || err != nil || !info.IsDir() || slices.Contains(found, path) {
			return
		}
		if len(marks) == 0 || slices.ContainsFunc(marks, func(mark string) bool {
			_, err := os.Lstat(filepath.Join(path, mark))
			return err == nil
		}) {
			found = append(found, path)
		}
	}
	add(projectRoot, ".forge")
	add(projectRoot, ".gbc")
	add(projectRoot, ".planning", "tasks.json", "gate-cmd", "loop-state.json") // unrelated tools use this name too
	add(projectRoot, ".forgen")
	add(userHome, ".forgen")
	return found
}
