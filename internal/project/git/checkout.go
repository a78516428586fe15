package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// CheckoutPaths writes some files of t under dir, as git would in the project: with
// its line ends and filters. Other files in dir stay.
func (s *Store) CheckoutPaths(ctx context.Context, t Tree, dir string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	index := s.temp()
	defer os.Remove(index)
	g, err := s.readTree(ctx, t, index)
	if err != nil {
		return err
	}
	_, err = g.input(terminated(paths)).run(ctx, "checkout-index", "--force", "-z",
		"--prefix="+filepath.ToSlash(dir)+"/", "--stdin")
	return err
}

// InitCopy makes dir, which has no .git yet, a repository of its own: the
// project's HEAD and refs, borrowed objects, no remotes, and t as the index.
func (s *Store) InitCopy(ctx context.Context, t Tree, dir string) error {
	refs, err := s.repo.git().run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads",
		"refs/remotes", "refs/tags")
	if err != nil {
		return err
	}
	head, err := s.repo.branch(ctx)
	if head != "" {
		head = "ref: " + head
	} else if err == nil {
		head, err = s.repo.Head(ctx)
	}
	if err != nil {
		return err
	}
	config := "[core]\n\trepositoryformatversion = 0\n"
	if s.format != "sha1" {
		config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = " + s.format + "\n"
	}
	files := map[string]string{
		"HEAD": head + "\n", "config": config, "packed-refs": refs,
		"objects/info/alternates": filepath.ToSlash(s.objects()) + "\n",
	}
	for _, name := range []string{"shallow", "info/exclude"} {
		if data, err := os.ReadFile(filepath.Join(s.repo.CommonDir, name)); err == nil {
			files[name] = string(data)
		}
	}
	gitDir := filepath.Join(dir, ".git")
	for _, sub := range []string{"objects/info", "objects/pack", "refs/heads", "refs/tags", "info", "hooks"} {
		if err := os.MkdirAll(filepath.Join(gitDir, sub), 0o755); err != nil {
			return err
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	_, err = s.readTree(ctx, t, filepath.Join(gitDir, "index"))
	return err
}

// branch returns the full name of the current branch, or "" if there is none.
func (r *Repo) branch(ctx context.Context) (string, error) {
	name, err := r.git().lookup(ctx, "symbolic-ref", "-q", "HEAD")
	return strings.TrimSpace(name), err
}
