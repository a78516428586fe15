package model

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

const (
	maxViewFile = 1 << 20
	maxView     = 256 << 20
)

// view returns the folder that a model may read in place of dir, since no
// client honours .gitignore. Of a worktree that is a copy at to, with secrets
// masked, and without ignored files, links, credential files, binary or large
// files, history, and the
// settings and skills that a client would obey.
// Any other folder is the caller's own choice of files.
func view(ctx context.Context, dir, to string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); errors.Is(err, os.ErrNotExist) {
		return dir, nil
	}
	repo, err := git.Find(dir)
	if err != nil {
		return "", err
	}
	listed, err := repo.Ask(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	size := 0
	for name := range strings.SplitSeq(listed, "\x00") {
		content, ok := viewable(filepath.Join(root, name))
		if !ok || steersClient(name) {
			continue
		}
		if size += len(content); size > maxView {
			return "", errors.New(
				"the project holds over 256 MB of text: have git ignore what is generated, or use an API with belay judge key")
		}
		path := filepath.Join(to, name)
		if err := errors.Join(ctx.Err(), os.MkdirAll(filepath.Dir(path), 0o700),
			os.WriteFile(path, []byte(secret.Mask(content)), 0o600)); err != nil {
			return "", err
		}
	}
	return to, os.MkdirAll(to, 0o700)
}

// steersClient reports whether a file of the project would instruct a client in spite of its isolation.
func steersClient(name string) bool {
	folder, _, _ := strings.Cut(name, "/")
	return slices.ContainsFunc(hosts.All(), func(h host.Host) bool {
		return slices.Contains(h.Traits().UnsafeFolders, folder)
	})
}

func viewable(path string) (content string, ok bool) {
	if real, err := filepath.EvalSymlinks(path); err != nil || real != path || secret.IsSecretPath(path) {
		return "", false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxViewFile {
		return "", false
	}
	data, err := os.ReadFile(path)
	content = text.Decode(data)
	return content, err == nil && !strings.Contains(content, "\x00")
}
