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
	ignored, err := s.Ignored(ctx)
	digests, size := map[string]string{}, int64(0)
	for _, top := range ignored {
		_ = filepath.Walk(filepath.Join(repo.Root, top), func(file string, info fs.FileInfo, err error) error {
			switch {
			case err != nil, len(digests) == maxDigested:
				return fs.SkipAll
			case info.IsDir() && (isDependency(file) || isOutputFolder(file)):
				return fs.SkipDir
			case info.Mode().IsRegular() && !isOutputFile(file) && size+info.Size() <= maxDigestedBytes:
				name, _ := filepath.Rel(repo.Root, file)
				digests[filepath.ToSlash(name)], size = Digest(file), size+info.Size()
			}
			return nil
		})
	}
	return digests, err
}

// Digest identifies a file's content. It is empty if the file cannot be read.
func Digest(file string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}
