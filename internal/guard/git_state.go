package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/project/git"
)

// gitLine is what a command line has done with git so far. Harmless commands are
// only noted; their effect is worked out when a destructive one follows.
type gitLine struct {
	found    map[string]*git.Repo // by folder
	noted    []*gitCall
	made     map[string]bool      // roots of new clones, repositories and worktrees
	branches map[string]string    // by root, the branch switched to
	states   map[string]*gitState // by root
	diff     *gitCall             // the latest that printed uncommitted changes
	diffBy   *shell.Call          // the program that printed them
	patches  map[string]*gitCall  // by file, the diffs that are saved there
	renamed  bool                 // a branch may have a name that git does not know yet
	replays  int                  // commands replayed so far; each doubt starts the replay over
}

// gitKinds are the ways in which a file differs from the last commit.
type gitKinds int

const (
	gitStaged gitKinds = 1 << iota
	gitUnstaged
	gitUntracked
	gitIgnored
	gitChanged = gitStaged | gitUnstaged
)

// A gitState is a repository as it will be at this point of the command line.
type gitState struct {
	*worktree
	replayed  int // how many of the noted commands have been applied
	files     map[string]gitKinds
	stashes   []map[string]gitKinds // that the command line makes, the latest last
	applied   map[string]bool       // stashes whose changes are back in the files; false if popped
	refs      map[string]bool       // new branches and tags, and whether they hold the last commit
	copied    map[string]bool       // branches that it merges or pushes
	unwound   map[string]*phrase    // files from commits that it resets, and what discarding each would lose
	committed bool                  // the command line makes a commit
}

// note keeps a harmless command, to be replayed if a destructive one follows.
func (g *gitCall) note() {
	if shell.Among(g.verb, "commit push reset") {
		g.on = g.currentBranch()
	}
	g.gits.noted = append(g.gits.noted, g)
}

// root returns the worktree that the command acts on, without starting git, or "".
// The repository is nil if the command line has yet to make it.
func (g *gitCall) root() (string, *git.Repo) {
	t := g.locate(g.Shell, cmp.Or(g.workTree, "."), true)
	if t.vague || t.zone == remote {
		return "", nil
	}
	for dir := t.path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if g.gits.made[dir] {
			return dir, nil
		}
		if repo := g.gits.found[dir]; repo != nil {
			return repo.Root, repo
		}
		if isFolder(dir) {
			if repo, err := git.Find(dir); err == nil {
				put(&g.gits.found, dir, repo)
				return repo.Root, repo
			}
			break
		}
	}
	return "", nil
}

// open returns the repository's state, or nil if there is nothing more to judge:
// the call is already stopped, the repository is a throwaway, or git cannot read it.
// In the last case it stops the call with loss. Set refs if the loss is of refs or
// commits, which linked worktrees share, and not of files.
func (g *gitCall) open(loss i18n.Text, refs bool) *gitState {
	if g.decision.Level != Pass {
		return nil
	}
	root, repo := g.root()
	t := g.locate(g.Shell, cmp.Or(g.workTree, "."), true)
	if refs && g.gitDir != "" {
		t = g.locate(g.Shell, g.gitDir, true)
	} else if refs && repo != nil {
		root = g.realPath(repo.CommonDir)
		t.zone = g.zoneOf(root, false)
	}
	if t.zone == inScratch {
		return nil
	}
	if root != "" && g.gitDir == "" && (repo == nil || g.madeThisTurn(root)) {
		return nil // this command line or this turn made it
	}
	if repo != nil && g.usesOnly(repo) {
		if w := g.worktreeAt(repo.Root); w != nil && w.err == nil {
			return g.stateOf(w)
		}
	}
	g.ask(say("%s in %s, where belay cannot see what is saved", loss, machine(cmp.Or(g.Remote, g.relative(t.path)))),
		"look at git status and git log there first, and ask the user")
	return nil
}

// usesOnly reports whether --git-dir and --work-tree agree with the repository found.
func (g *gitCall) usesOnly(repo *git.Repo) bool {
	if g.gitDir != "" {
		return g.realPath(g.gitDir) == g.realPath(repo.GitDir) && g.realPath(cmp.Or(g.workTree, g.Shell.Dir)) == repo.Root
	}
	return g.workTree == "" || g.realPath(g.workTree) == repo.Root && within(g.realPath(g.Shell.Dir), repo.Root)
}

// query runs a read-only git command, and returns the items that it prints. Callers
// check words from the command line with gitIsName, so that none becomes an option.
func (g *gitCall) query(repo *git.Repo, args ...string) (items []string, ok bool) {
	out, err := g.git(repo, args...)
	separator := '\n'
	if slices.Contains(args, "-z") {
		separator = 0
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == separator }), err == nil
}

// gitIsName reports whether a word can be handed to git as a revision or a path.
func gitIsName(word string) bool { return word != "" && word[0] != '-' && shell.Known(word) }

// currentBranch returns the branch at this point of the command line, or Unknown.
func (g *gitCall) currentBranch() string {
	root, repo := g.root()
	if branch, ok := g.gits.branches[root]; ok && root != "" {
		return branch
	}
	if repo == nil || !g.usesOnly(repo) {
		return shell.Unknown
	}
	head, _ := os.ReadFile(filepath.Join(repo.GitDir, "HEAD"))
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok && branch != ".invalid" {
		return branch
	}
	return shell.Unknown
}
