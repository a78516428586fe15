package basecopy

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/project/git"
)

// maxConverted is the size up to which a checked-out file has its bytes restored.
const maxConverted = 64 << 20

// restoreForm gives the checked-out file at path the bytes and mode that it had
// on disk, as far as they can be known.
func (f *trackedFile) restoreForm(ctx context.Context, s *git.Store, path string) error {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if info.Size() != f.size && info.Size() <= maxConverted {
		if err := f.restoreBytes(ctx, s, path); err != nil {
			return err
		}
	}
	if f.perm == 0 {
		return nil
	}
	return os.Chmod(path, f.perm)
}

// restoreBytes writes the likeliest form that git would store as the file's
// blob. Where git converts nothing there is only one, and the file stays.
func (f *trackedFile) restoreBytes(ctx context.Context, s *git.Store, path string) error {
	checkedOut, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var forms [][]byte
	if f.size > 0 {
		blobs, err := s.Blobs(ctx, f.entry.ID)
		if err != nil {
			return err
		}
		stored := blobs[f.entry.ID]
		forms = slices.DeleteFunc(
			[][]byte{lf.apply(checkedOut), crlf.apply(checkedOut), stored, crlf.apply(stored)},
			func(form []byte) bool { return int64(len(form)) != f.size })
	}
	for _, form := range append(forms, f.lineEnd.apply(checkedOut)) {
		if bytes.Equal(form, checkedOut) {
			return nil
		}
		if s.StoresAs(ctx, f.name, form, f.entry.ID) {
			return os.WriteFile(path, form, 0o644)
		}
	}
	return nil
}

// A lineEnd is how the lines of a file end.
type lineEnd int

const (
	unknownEnd lineEnd = iota
	lf
	crlf
)

// newlines returns LF and CRLF in the encoding of text, which is UTF-16 or like ASCII.
func newlines(text []byte) (short, long []byte) {
	switch {
	case len(text) < 2:
	case text[0] == 0xff && text[1] == 0xfe, text[1] == 0:
		return []byte("\n\x00"), []byte("\r\x00\n\x00")
	case text[0] == 0xfe && text[1] == 0xff, text[0] == 0:
		return []byte("\x00\n"), []byte("\x00\r\x00\n")
	}
	return []byte("\n"), []byte("\r\n")
}

// commonEnd returns how most lines of text end.
func commonEnd(text []byte) lineEnd {
	short, long := newlines(text)
	switch lines := bytes.Count(text, short); {
	case lines == 0:
		return unknownEnd
	case 2*bytes.Count(text, long) > lines:
		return crlf
	}
	return lf
}

// apply returns text with all its lines ending in this way.
func (e lineEnd) apply(text []byte) []byte {
	if e == unknownEnd {
		return text
	}
	short, long := newlines(text)
	text = bytes.ReplaceAll(text, long, short)
	if e == crlf {
		text = bytes.ReplaceAll(text, short, long)
	}
	return text
}

// lineEnd returns how the lines of a working file end. For one that is gone, it
// goes by the next file of the same type.
func (w *workingTree) lineEnd(name string) lineEnd {
	if _, ok := w.entries[name]; !ok {
		name = w.neighbour(name)
	}
	file := filepath.Join(w.root, name)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return unknownEnd
	}
	f, err := os.Open(file)
	if err != nil {
		return unknownEnd
	}
	defer f.Close()
	const maxSample = 64 << 10
	sample, _ := io.ReadAll(io.LimitReader(f, maxSample))
	return commonEnd(sample)
}

// neighbour returns a working file with the extension of name, from the same
// folder if there is one. Without any, it returns name.
func (w *workingTree) neighbour(name string) string {
	if w.byType == nil {
		w.byType = map[string][]string{}
		for _, other := range slices.Sorted(maps.Keys(w.entries)) {
			w.byType[path.Ext(other)] = append(w.byType[path.Ext(other)], other)
		}
	}
	others := w.byType[path.Ext(name)]
	if len(others) == 0 {
		return name
	}
	next, _ := slices.BinarySearch(others, name)
	if next < len(others) && path.Dir(others[next]) == path.Dir(name) {
		return others[next]
	}
	return others[max(next-1, 0)]
}
