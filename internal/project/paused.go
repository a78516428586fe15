package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/store"
)

// A pause is kept under its folder's marks as well as its path, so that it holds
// from the first hook after a move. Such a file holds the key and the path of the flag that it repeats.

func (p Place) pausePath(key string) string { return p.Home.Path("clones", key, string(Paused)) }

// markPause keeps the pause of a git directory or a plain folder under its marks.
func (p Place) markPause(holder string) error {
	marks := []string{folderMark(holder)}
	if origin, copied := originMark(holder); p.Repo != nil && !copied {
		marks = append(marks, origin)
	}
	for _, mark := range marks {
		if mark == "" {
			continue
		}
		if _, err := p.Home.Dir("clones", Key(mark)); err != nil {
			return err
		}
		if err := store.WriteFile(p.pausePath(Key(mark)), []byte(p.flagKey(holder)+"\n"+holder), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// pauseFiles returns the files by which a git directory or a plain folder is paused wherever it is moved,
// and the flag at a path that it has left.
func (p Place) pauseFiles(holder string) (files []string) {
	add := func(mark string, sharedByCopies bool) {
		content, err := os.ReadFile(p.pausePath(Key(mark)))
		if err != nil {
			return
		}
		key, was, _ := strings.Cut(string(content), "\n")
		_, err = os.Lstat(was)
		gone := errors.Is(err, fs.ErrNotExist)
		if gone {
			files = append(files, p.pausePath(filepath.Base(key)))
		}
		if gone || was == holder || !sharedByCopies {
			files = append(files, p.pausePath(Key(mark)))
		}
	}
	add(folderMark(holder), false)
	if p.Repo != nil {
		origin, _ := originMark(holder)
		add(origin, true)
	}
	return files
}

// unmarkPause undoes markPause.
func (p Place) unmarkPause(holder string) (err error) {
	for _, file := range p.pauseFiles(holder) {
		err = errors.Join(err, os.RemoveAll(file))
	}
	return err
}
