// Package jsonl keeps append-only files of JSON lines. It is how a hook
// writes: an append takes no lock and waits for no disk.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

const (
	maxSize     = 2 << 20
	olderSuffix = ".1"
)

// Append adds a record; any number of processes may do so at once. A journal
// past 2 MB becomes path+".1", replacing the one before, so the last 2 MB of
// records are always kept.
func Append(path string, record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	f, err := openToAppend(path)
	if err != nil {
		return err
	}
	// The first newline ends a line that a killed writer left unfinished.
	// Looking for one first would race with the other writers.
	_, err = f.Write(append(append([]byte{'\n'}, data...), '\n'))
	size, _ := f.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if size > maxSize {
		rotate(path)
	}
	return nil
}

func openToAppend(path string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(path, flags, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flags, 0o600)
}

// rotate may fail quietly, since the next Append tries again. A writer that
// still has the file open writes to the older one, where Read finds it.
func rotate(path string) {
	lock := flock.New(path + ".lock")
	if held, _ := lock.TryLock(); !held {
		return
	}
	defer lock.Close()
	// If another writer has just rotated, this is a new and small file.
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		_ = os.Rename(path, path+olderSuffix)
	}
}

// Read returns the records, oldest first, passing over lines that are not a
// whole T. A journal that does not exist is empty.
func Read[T any](path string) ([]T, error) {
	data, err := contents(path)
	return decode[T](data), err
}

// Tail is Read for about the last n bytes of the newer file, at a cost that
// does not grow with the journal. Given keys, it decodes only the records that have one of them.
func Tail[T any](path string, n int64, keys ...string) ([]T, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	_, _ = f.Seek(-n, io.SeekEnd) // fails, and stays at the start, in a shorter file
	data := bytes.NewBuffer(make([]byte, 0, n+bytes.MinRead))
	_, err = data.ReadFrom(f)
	return decode[T](data.Bytes(), keys...), err
}

func decode[T any](data []byte, keys ...string) (records []T) {
	for line := range bytes.Lines(data) {
		has := func(key string) bool { return bytes.Contains(line, []byte(key+`":`)) }
		if len(line) <= 1 || len(keys) > 0 && !slices.ContainsFunc(keys, has) {
			continue
		}
		var record T
		if json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

// contents joins the two files. It reads the newer first, so that a rotation
// meanwhile shows as the same file twice and never as a gap.
func contents(path string) ([]byte, error) {
	newer, newerInfo, err := readFile(path)
	if err != nil {
		return nil, err
	}
	older, olderInfo, err := readFile(path + olderSuffix)
	if err != nil || os.SameFile(newerInfo, olderInfo) {
		return older, err
	}
	return append(append(older, '\n'), newer...), nil
}

func readFile(path string) ([]byte, fs.FileInfo, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	data, err := io.ReadAll(f)
	return data, info, err
}
