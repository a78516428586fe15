package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

// A repository that is made in or below a paused plain folder has that folder's pause, until either is resumed.
// One that was there before the pause is a project of its own, with all that is in it.

// inheritsPause reports whether this clone has the pause of a plain folder.
func (p Place) inheritsPause() bool {
	if p.Repo == nil {
		return false
	}
	var repos []string // this one and those around it, as far as dir
	for dir := p.site("").root; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			repos = append(repos, dir)
		}
		if since, paused := p.folderPausedSince(dir); paused {
			exempt := func(root string) bool {
				gitDir := filepath.Join(root, ".git")
				_, err := os.Stat(p.Home.Path("clones", resumedKey(gitDir), resumedFile))
				return err == nil || root != dir && madeAt(gitDir).Before(since)
			}
			if !slices.ContainsFunc(repos, exempt) {
				return true
			}
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// folderPausedSince gives the time at which dir was paused as a plain folder.
func (p Place) folderPausedSince(dir string) (since time.Time, paused bool) {
	plain := Place{Home: p.Home, Folder: dir}
	for _, file := range append(plain.pauseFiles(dir), p.pausePath(Key(dir))) {
		if info, err := os.Stat(file); err == nil && (!paused || info.ModTime().Before(since)) {
			since, paused = info.ModTime(), true
		}
	}
	return since, paused
}

// madeAt is when a git directory was made, or zero if nothing tells.
func madeAt(gitDir string) time.Time {
	if born := store.BornAt(gitDir); !born.IsZero() {
		return born
	}
	if info, err := os.Stat(filepath.Join(gitDir, "description")); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

const resumedFile = "resumed"

func resumedKey(gitDir string) string { return Key(cmp.Or(tenantMark(gitDir), gitDir)) }

// endInheritedPause resumes this clone, and leaves the folder around it paused.
func (p Place) endInheritedPause() error {
	if !p.inheritsPause() {
		return nil
	}
	dir, err := p.Home.Dir("clones", resumedKey(filepath.Join(p.site("").root, ".git")))
	if err != nil {
		return err
	}
	return store.WriteFile(filepath.Join(dir, resumedFile), nil, 0o600)
}
