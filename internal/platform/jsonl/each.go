package jsonl

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
)

// Each is Read in constant memory, for records of up to 64 KB. It reports
// whether the journal has rotated, and so may have lost its oldest records.
func Each[T any](path string, visit func(T)) (rotated bool, err error) {
	var files []*os.File
	var newer fs.FileInfo
	for _, name := range []string{path, path + olderSuffix} { // the newer first; see contents
		f, err := os.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return false, err
		}
		defer f.Close()
		info, err := f.Stat()
		if err != nil {
			return false, err
		}
		if !os.SameFile(info, newer) {
			files = append([]*os.File{f}, files...)
		}
		newer, rotated = info, name != path
	}
	for _, f := range files {
		lines := bufio.NewReaderSize(f, 64<<10)
		for err = nil; !errors.Is(err, io.EOF); {
			var line []byte
			line, err = lines.ReadSlice('\n')
			if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
				return rotated, err
			}
			if len(line) > 1 {
				if record := new(T); json.Unmarshal(line, record) == nil {
					visit(*record)
				}
			}
		}
	}
	return rotated, nil
}
