// Package notes keeps what a project knows about itself: decisions, a glossary,
// a map of the code and an agenda of open questions. Start with Open.
//
// All of it is Markdown under .belay that people also edit and merge. Nothing is
// cached, and an edit touches only the lines that it is about.
package notes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
)

// Where the notes are, from the root of the worktree.
const (
	DecisionFolder = ".belay/adr"
	GlossaryFile   = ".belay/glossary.md"
	MapFolder      = ".belay/map"
	AgendaFile     = ".belay/agenda.md"
)

// MaxSize is the most bytes that one file may have.
const MaxSize = 1 << 20

const bom = "\ufeff"

// A Book is the notes of one worktree. Any number of processes may use it.
type Book struct{ place project.Place }

// Open returns the notes of place, which must have a Repo. It touches no file.
func Open(place project.Place) *Book { return &Book{place} }

func (b *Book) path(file string) string {
	return filepath.Join(b.place.Repo.Root, filepath.FromSlash(file))
}

// locked runs do while no other process edits the notes.
func (b *Book) locked(do func() error) error {
	dir, err := b.place.Dir("notes")
	if err != nil {
		return err
	}
	unlock, err := proc.Lock(context.Background(), filepath.Join(dir, "lock"), nil)
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

// raw returns a file's bytes, or nil without it. Since the notes come with a
// clone, a link that leads out of the worktree is an error.
func (b *Book) raw(file string) ([]byte, error) {
	root, err := os.OpenRoot(b.place.Repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > MaxSize:
		return nil, fmt.Errorf("%s is not a plain file of at most 1 MB; shorten or move it", file)
	}
	return root.ReadFile(file)
}

func (b *Book) read(file string) (string, error) {
	data, err := b.raw(file)
	if err != nil {
		return "", err
	}
	wide := bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
	if !wide && (!utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0) {
		return "", fmt.Errorf("%s is not UTF-8; save it in that encoding", file)
	}
	return decode(data), nil
}

// decode takes a lone carriage return as a line end, as Markdown does.
func decode(data []byte) string { return strings.ReplaceAll(text.Decode(data), "\r", "\n") }

// list names the Markdown files of a folder, in order.
func (b *Book) list(folder string) (files []string, err error) {
	entries, err := os.ReadDir(b.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if !e.IsDir() && strings.EqualFold(path.Ext(e.Name()), ".md") && !strings.HasPrefix(e.Name(), ".") &&
			!strings.EqualFold(stem(e.Name()), "readme") {
			files = append(files, folder+"/"+e.Name())
		}
	}
	return files, err
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// write replaces a file in one step, and keeps its line ends and byte order mark.
// The caller holds the lock.
func (b *Book) write(file, content string) error {
	old, err := b.raw(file)
	if err != nil {
		return err
	}
	if bytes.Count(old, []byte("\r\n"))*2 > bytes.Count(old, []byte("\n")) {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if bytes.HasPrefix(old, []byte(bom)) {
		content = bom + content
	}
	if len(content) > MaxSize {
		return fmt.Errorf("%s would be over 1 MB; shorten the text", file)
	}
	if err := os.MkdirAll(filepath.Dir(b.path(file)), 0o755); err != nil {
		return err
	}
	return store.WriteFile(b.path(file), []byte(content), 0o644)
}

// clean masks secrets and removes control characters, since the notes will be committed.
func clean(s string) string {
	return strings.TrimSpace(secret.Mask(text.Plain(decode([]byte(s)))))
}

func oneLine(s string) string { return strings.Join(strings.Fields(clean(s)), " ") }

// Added is the message that says whether something was added to a file.
func Added(added bool, what, file string) string {
	if added {
		return "Added " + what + " to " + file
	}
	return "Nothing new: the notes already have " + what + "."
}
