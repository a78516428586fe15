package guard

import (
	"maps"
	"path/filepath"

	"github.com/belay/belay/internal/guard/shell"
)

// This file follows the work that a command line moves from stashes and commits
// into the files, where a later command of the line can discard it.

func (s *gitState) bring(files map[string]gitKinds) {
	for path, kind := range files {
		s.files[path] |= kind
	}
}

// between returns the files that differ between two revisions, each with the
// kind for a changed or an added file. It is empty if git does not know them.
func (g *gitCall) between(s *gitState, from, to string, changed, added gitKinds) map[string]gitKinds {
	files := map[string]gitKinds{}
	if !gitIsName(from) || !gitIsName(to) {
		return files
	}
	listed, _ := g.query(s.Repo, "diff", "--name-status", "-z", "--no-renames", from, to, "--")
	for ; len(listed) > 1; listed = listed[2:] {
		path := filepath.Join(s.Root, listed[1])
		if files[path] = changed; listed[0] == "A" {
			files[path] = added
		}
	}
	return files
}

// inStash returns the tracked files that applying a stash changes. One that has
// no certain name is taken for the latest.
func (g *gitCall) inStash(s *gitState, name string) map[string]gitKinds {
	if !shell.Known(name) {
		name = gitStashName(nil)
	}
	return g.between(s, name+"^", name, gitUnstaged, gitStaged)
}

// unwind replays a reset that keeps the files. If it leaves commits on no branch,
// to discard their changes is to finish a reset --hard.
func (s *gitState) unwind(g *gitCall, revision string) {
	if revision == "HEAD" || revision == "@" {
		return
	}
	loss := g.lossByMove(s, g.on, revision)
	if loss == nil {
		return
	}
	changed, added := gitUnstaged, gitUnstaged|gitUntracked
	if g.Has("--soft") {
		changed, added = gitStaged, gitStaged
	}
	if !shell.Known(revision) {
		revision = "HEAD^"
	}
	files := map[string]gitKinds{}
	if !s.committed || !shell.Among(revision, "HEAD^ HEAD~ HEAD~1") {
		files = g.between(s, revision, "HEAD", changed, added)
	}
	for path, kind := range s.files {
		if s.committed && kind == 0 { // in a commit that git does not have yet
			files[path] = changed
		}
	}
	s.bring(files)
	for path := range files {
		put(&s.unwound, path, loss)
	}
}

// discardBrought stops the loss of unwound commits with these files. A stash
// whose applied changes the pathspecs cover is their only copy again.
func (g *gitCall) discardBrought(s *gitState, paths, specs []string) {
	for _, path := range paths {
		if loss := s.unwound[path]; loss != nil {
			g.ask(loss, gitSaferBranch)
			return
		}
	}
	maps.DeleteFunc(s.applied, func(name string, stays bool) bool {
		return stays && len(g.pick(&gitState{worktree: s.worktree, files: g.inStash(s, name)}, gitChanged, specs)) > 0
	})
}
