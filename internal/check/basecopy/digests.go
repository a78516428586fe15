package basecopy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/project/git"
)

// These bound the ignored files that Digests reads.
const maxDigested, maxDigestedBytes = 500, 32 << 20

// Digests identifies by content the working tree's ignored inputs, other than dependencies, so
// that a file which is built again with the same bytes is known to be unchanged. It may lack some.
func Digests(ctx context.Context, repo *git.Repo, s *git.Store) (map[string]string, error) {
	digests, size := map[string]string{}, int64(0)
	err := eachInput(ctx, repo, s, func(name string, info fs.FileInfo) bool {
		if size+info.Size() <= maxDigestedBytes {
			digests[name], size = Digest(filepath.Join(repo.Root, name)), size+info.Size()
		}
		return len(digests) < maxDigested
	})
	return digests, err
}

// Inputs lists the ignored files that are neither dependencies nor output.
func Inputs(ctx context.Context, repo *git.Repo, s *git.Store) (names []string, err error) {
	err = eachInput(ctx, repo, s, func(name string, _ fs.FileInfo) bool {
		names = append(names, name)
		return len(names) < maxDataFiles
	})
	return names, err
}

// Unrecorded lists the inputs that can change while the snapshot stays the same: the ignored ones, other
// than dependencies, and the tracked files whose size is not the one that git last saw, as with other line ends.
func Unrecorded(ctx context.Context, repo *git.Repo, s *git.Store) (names []string, err error) {
	if names, err = Inputs(ctx, repo, s); err != nil {
		return nil, err
	}
	indexed, err := repo.IndexedFiles(ctx)
	for name, was := range indexed {
		info, err := os.Lstat(filepath.Join(repo.Root, name))
		if err == nil && uint32(info.Size()) != uint32(was.Size) { // the index keeps 32 bits
			names = append(names, name)
		}
	}
	return names, err
}

// eachInput visits the ignored files that are neither dependencies nor output, until visit returns false.
func eachInput(ctx context.Context, repo *git.Repo, s *git.Store, visit func(string, fs.FileInfo) bool) error {
	ignored, err := s.Ignored(ctx)
	more := true
	for _, top := range ignored {
		_ = filepath.Walk(filepath.Join(repo.Root, top), func(file string, info fs.FileInfo, err error) error {
			switch {
			case err != nil, !more:
				return fs.SkipAll
			case info.IsDir() && (isDependency(file) || isOutputFolder(file) || repo.IsOtherWorktree(file)):
				return fs.SkipDir
			case info.Mode().IsRegular() && !isOutputFile(file):
				name, _ := filepath.Rel(repo.Root, file)
				more = visit(filepath.ToSlash(name), info)
			}
			return nil
		})
	}
	return err
}

// Digest identifies a file's content. It is empty if the file cannot be read.
func Digest(file string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}
