package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// InitCopy makes root, which has no .git yet, a repository of its own: the
// project's HEAD and refs, borrowed objects, no remotes, and t as the index.
//
// Its .git has the form of the project's. Where that is a file or a link, as in
// a linked worktree or a submodule, it leads to a repository in the new folder
// aside. Each submodule and nested repository in t becomes one in the same way.
func (s *Store) InitCopy(ctx context.Context, t Tree, root, aside string) (*Repo, error) {
	shared, err := s.sharedFiles(ctx)
	if err != nil {
		return nil, err
	}
	copied, err := s.repo.placeCopy(root, aside)
	if err != nil {
		return nil, err
	}
	for _, sub := range []string{"objects/info", "objects/pack", "refs/heads", "refs/tags", "info", "hooks"} {
		if err := os.MkdirAll(filepath.Join(copied.CommonDir, sub), 0o755); err != nil {
			return nil, err
		}
	}
	err = writeFiles(copied.CommonDir, shared)
	if copied.GitDir != copied.CommonDir {
		err = errors.Join(err, writeFiles(copied.GitDir, map[string]string{
			"HEAD": shared["HEAD"], "commondir": "../..\n", "gitdir": filepath.ToSlash(root) + "/.git\n",
		}))
	}
	if err != nil {
		return nil, err
	}
	index, err := s.readTree(ctx, t, filepath.Join(copied.GitDir, "index"))
	if err != nil {
		return nil, err
	}
	return copied, s.initNested(ctx, t, root, aside, index)
}

// initNested calls InitCopy for the repositories directly inside this one, and
// has the copy's index hold its submodules as such, in place of their files.
func (s *Store) initNested(ctx context.Context, t Tree, root, aside string, index runner) error {
	folders, err := s.lsTree(ctx, string(t), "-rd")
	if err != nil {
		return err
	}
	// A folder sorts before those inside it, whose .git it has then written.
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		sub, err := openRepo(s.abs(name))
		if err != nil || exists(filepath.Join(root, name, ".git")) || !exists(filepath.Join(root, name)) {
			continue
		}
		nested := *s
		nested.repo = sub
		if err := s.borrow(sub.CommonDir); err != nil {
			return err
		}
		if _, err := nested.InitCopy(ctx, Tree(folders[name].ID), filepath.Join(root, name),
			filepath.Join(aside, "modules", name)); err != nil {
			return err
		}
		staged, err := s.git().run(ctx, "ls-files", "-z", "--stage", "--", name)
		if err == nil && strings.HasPrefix(staged, modeGitlink) {
			_, err = index.input(staged).run(ctx, "update-index", "-z", "--index-info")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// placeCopy decides where the copy at root has its repository. If that is not
// in root, it writes the .git that leads there.
func (r *Repo) placeCopy(root, aside string) (*Repo, error) {
	info, err := os.Lstat(filepath.Join(r.Root, ".git"))
	if err != nil {
		return nil, err
	}
	dotGit := filepath.Join(root, ".git")
	if info.IsDir() {
		return &Repo{Root: root, GitDir: dotGit, CommonDir: dotGit}, nil
	}
	common := filepath.Join(aside, ".git")
	copied := &Repo{Root: root, GitDir: common, CommonDir: common}
	if r.GitDir != r.CommonDir {
		copied.GitDir = filepath.Join(common, "worktrees", filepath.Base(r.GitDir))
	}
	if err := os.MkdirAll(copied.GitDir, 0o755); err != nil {
		return nil, err
	}
	if _, isPointer := readPointer(filepath.Join(r.Root, ".git"), "gitdir:"); !isPointer {
		return copied, os.Symlink(copied.GitDir, dotGit)
	}
	return copied, os.WriteFile(dotGit, []byte("gitdir: "+filepath.ToSlash(copied.GitDir)+"\n"), 0o644)
}

// sharedFiles returns the files of a copy's common folder, by name.
func (s *Store) sharedFiles(ctx context.Context) (map[string]string, error) {
	refs, err := s.repo.git().run(ctx, "for-each-ref", "--format=%(objectname) %(refname)",
		"refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	head, err := s.repo.branch(ctx)
	if head != "" {
		head = "ref: " + head
	} else if err == nil {
		head, err = s.repo.Head(ctx)
	}
	if err != nil {
		return nil, err
	}
	config, err := s.copyConfig(ctx)
	files := map[string]string{
		"HEAD": head + "\n", "config": config, "packed-refs": refs,
		"objects/info/alternates": filepath.ToSlash(s.objects()) + "\n",
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if data, err := os.ReadFile(filepath.Join(s.repo.CommonDir, name)); err == nil {
			files[name] = string(data)
		}
	}
	return files, err
}

// copyConfig returns a copy's config. It repeats the settings by which git
// compares files with the index, so that a clean project has a clean copy.
func (s *Store) copyConfig(ctx context.Context) (string, error) {
	out, err := s.repo.git().lookup(ctx, "config", "-z", "--get-regexp",
		`^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$`)
	var config strings.Builder
	config.WriteString("[core]\n")
	for _, record := range records(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		fmt.Fprintf(&config, "\t%s = %s\n", strings.TrimPrefix(key, "core."), strconv.Quote(value))
	}
	if s.format == "sha1" {
		config.WriteString("\trepositoryformatversion = 0\n")
	} else {
		fmt.Fprintf(&config, "\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = %s\n", s.format)
	}
	return config.String(), err
}

func writeFiles(folder string, files map[string]string) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
