package export

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/belay/belay/internal/platform/store"
)

// A source is a file that is read twice, for the preview and for the import, and never held whole.
type source struct {
	file    *os.File
	size    int64
	sum     uint32 // of the first reading
	wasRead bool
	spooled bool // file is a private copy of a pipe
}

func openSource(ctx context.Context, home store.Home, path string) (*source, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name a file of JSON lines, such as belay export writes", path)
	case !info.Mode().IsRegular():
		return spool(ctx, home, path)
	}
	file, err := os.Open(path)
	return &source{file: file, size: info.Size()}, err
}

// spool copies what can be read only once.
func spool(ctx context.Context, home store.Home, path string) (*source, error) {
	file, err := os.CreateTemp(home.Path(), store.PartialPrefix)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // so that not even a kill leaves it; Windows refuses, and close tries again
	s, copied := &source{file: file, spooled: true}, make(chan error, 1)
	go func() { // neither opening a pipe nor reading it can be cancelled
		pipe, err := os.Open(path)
		if err == nil {
			s.size, err = io.Copy(file, pipe)
			pipe.Close()
		}
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// read parses the whole file, and fails if it is not what the first reading found.
func (s *source) read(ctx context.Context, visit func(memoryRow) error) (*rows, error) {
	sum := crc32.NewIEEE()
	r, err := parse(io.TeeReader(io.NewSectionReader(s.file, 0, s.size), sum), func(m memoryRow) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(m)
	})
	if err == nil && s.wasRead && sum.Sum32() != s.sum {
		err = errors.New("the file has changed since the preview: import it again")
	}
	s.sum, s.wasRead = sum.Sum32(), true
	return r, err
}

func (s *source) close() {
	s.file.Close()
	if s.spooled {
		_ = os.Remove(s.file.Name())
	}
}
