package disk

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/belay/belay/internal/platform/store"
)

// A Size is what one file or folder in belay's home took when it was measured. Sizes are
// noted in the home, a file each, so that learning one takes no walk.
type Size struct {
	Name     string // relative to the home, with slashes
	Bytes    int64
	Written  time.Time // the last write to anything in it
	Measured time.Time
}

const sizesFolder = "sizes"

func sizePath(home store.Home, name string) string {
	sum := sha256.Sum256([]byte(name))
	return home.Path(sizesFolder, fmt.Sprintf("%x", sum[:8]))
}

// Measure walks name. It follows no link, and leaves out what it cannot read.
func Measure(home store.Home, name string) Size {
	s := Size{Name: name, Measured: time.Now()}
	_ = filepath.Walk(home.Path(name), func(_ string, info fs.FileInfo, _ error) error {
		if info == nil {
			return nil
		}
		s.Bytes += Taken(info)
		if at := info.ModTime(); at.After(s.Written) && time.Until(at) < time.Minute {
			s.Written = at
		}
		return nil
	})
	return s
}

// Note keeps s for Noted. A size that cannot be kept is measured again.
func (s Size) Note(home store.Home) {
	if data, err := json.Marshal(s); err == nil {
		_ = WritePrivate(sizePath(home, s.Name), data)
	}
}

// Noted returns the size that was last noted for name, or the zero Size.
func Noted(home store.Home, name string) Size { return readSize(sizePath(home, name)) }

func readSize(path string) (s Size) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &s) != nil {
		return Size{}
	}
	return s
}

// NotedTotal adds up all noted sizes.
func NotedTotal(home store.Home) (total int64) {
	entries, _ := os.ReadDir(home.Path(sizesFolder)) // none before the first note
	for _, entry := range entries {
		total += readSize(home.Path(sizesFolder, entry.Name())).Bytes
	}
	return total
}

// ForgetMissing drops the sizes of what is no longer there.
func ForgetMissing(home store.Home) {
	entries, _ := os.ReadDir(home.Path(sizesFolder)) // none before the first note
	for _, entry := range entries {
		path := home.Path(sizesFolder, entry.Name())
		name := readSize(path).Name
		if _, err := os.Lstat(home.Path(name)); name == "" || errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(path) // at worst a clean-up starts that has nothing to do
		}
	}
}

// MarkUsed puts off the eviction of a folder, and measures it unless that was done lately.
func MarkUsed(home store.Home, name string) {
	_ = os.Chtimes(home.Path(name), time.Time{}, time.Now()) // at worst it goes early, and is made again
	if time.Since(Noted(home, name).Measured).Abs() > 10*time.Minute {
		Measure(home, name).Note(home)
	}
}
