package guard

import (
	"cmp"
	"maps"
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
	replays  int                  // work spent on states, which each doubt makes anew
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
	replayed  int
	files     map[string]gitKinds
	stashes   []map[string]gitKinds // that the command line makes, the latest last
	applied   map[string]bool       // stashes whose changes are back in the files
	refs      map[string]bool       // new branches and tags, and whether they hold the last commit
	copied    map[string]bool       // branches that it merges or pushes
	unwound   map[string]*phrase    // files that hold what is left of commits that it resets, and that loss
	committed bool                  // the command line makes a commit
}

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
// it is a throwaway, or git cannot tell and the command is stopped for what it
// could lose. With refs, the loss is in what linked worktrees share.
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
	if t.zone == inScratch || root != "" && g.gitDir == "" && (repo == nil || g.madeThisTurn(root)) {
		return nil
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

func (j *judge) stateOf(w *worktree) *gitState {
	const mostReplays = 10_000
	s := j.gits.states[w.Root]
	if s == nil {
		s = &gitState{worktree: w, files: map[string]gitKinds{}}
		if j.gits.replays += len(j.gits.noted); j.gits.replays > mostReplays {
			j.ask(say("discard work after more git commands than belay can follow"), "split it into shorter commands")
			s.replayed = len(j.gits.noted)
		}
		for kind, paths := range [][]string{w.modified, w.unstaged, w.untracked, w.ignored} {
			for _, path := range paths {
				s.files[path] = 1 << kind
			}
		}
		put(&j.gits.states, w.Root, s)
	}
	for ; s.replayed < len(j.gits.noted); s.replayed++ {
		g := j.gits.noted[s.replayed]
		if root, _ := g.root(); root == w.Root && g.doubts == 0 {
			s.replay(g)
		}
	}
	return s
}

// replay applies a noted command, taking it to succeed.
func (s *gitState) replay(g *gitCall) {
	first, rest := g.first()
	switch g.verb {
	case "add", "stage":
		kinds := gitUnstaged | gitUntracked
		if g.Has("-u --update") {
			kinds = gitUnstaged
		}
		if first != "" || g.Has("-A -u --all --update") {
			s.mark(g.surely(s, kinds, g.operands()), gitStaged)
		}
	case "reset", "restore":
		paths := slices.DeleteFunc(g.operands(), func(word string) bool { return !g.isPath(word) })
		if !g.Has("--soft") {
			s.mark(g.pick(s, gitStaged, paths), gitUnstaged)
		}
		if g.verb == "reset" && first != "" && len(rest)+len(paths) == 0 {
			s.unwind(g, first)
		}
	case "commit":
		kinds := gitStaged
		if first != "" || g.Has("-a --all") {
			kinds = gitChanged
		}
		s.mark(g.surely(s, kinds, g.operands()), 0)
		s.committed = true
		delete(s.copied, g.on)
		for name := range s.refs {
			s.refs[name] = false
		}
	case "branch", "tag":
		put(&s.refs, first, len(rest) == 0)
	case "checkout", "switch":
		put(&s.refs, g.Value("-b -c --create"), first == "")
	case "merge":
		put(&s.copied, first, true)
	case "push":
		for _, spec := range rest {
			source, _, _ := strings.Cut(spec, ":")
			put(&s.copied, source, true)
		}
		if len(rest) == 0 || rest[0] == "HEAD" {
			put(&s.copied, g.on, true)
		}
	case "diff":
		s.replayPatch(g)
	case "stash":
		s.replayStash(g, first, rest)
	}
}

func (s *gitState) replayStash(g *gitCall, action string, rest []string) {
	switch {
	case action == "pop" || action == "apply":
		put(&s.applied, gitStashName(rest), action == "apply")
		if n := len(s.stashes); n > 0 {
			if maps.Copy(s.files, s.stashes[n-1]); action == "pop" {
				s.stashes = s.stashes[:n-1]
			}
		} else if action == "pop" {
			s.bring(g.inStash(s, gitStashName(rest)))
		}
		return
	case action == "branch" && len(rest) > 0:
		s.replayStash(g, "pop", rest[1:])
		return
	case action == "save":
		rest = nil
	case action != "push" && action != "":
		if !slices.Contains(g.Args, "--") {
			return
		}
		rest = g.operands()
	}
	kinds := gitChanged
	switch {
	case g.Has("-a --all"):
		kinds |= gitUntracked | gitIgnored
	case g.Has("-u --include-untracked"):
		kinds |= gitUntracked
	case g.Has("-S --staged"):
		kinds = gitStaged
	}
	saved := map[string]gitKinds{}
	for _, path := range g.surely(s, kinds, rest) {
		saved[path], s.files[path] = s.files[path], 0
	}
	if len(saved) > 0 {
		s.stashes, s.applied = append(s.stashes, saved), nil
	}
}

func (s *gitState) mark(paths []string, kind gitKinds) {
	for _, path := range paths {
		s.files[path] = kind
	}
}

// surely is pick for a command that saves files: what is in doubt stays unsaved.
func (g *gitCall) surely(s *gitState, kinds gitKinds, specs []string) []string {
	if specs = g.Listed(specs...); !shell.Known(strings.Join(specs, "")) ||
		g.Has("-p --patch -N --intent-to-add --pathspec-from-file") {
		return nil
	}
	return g.pick(s, kinds, specs)
}

// pick returns the files of these kinds that pathspecs cover, in order. No
// pathspec covers them all.
func (g *gitCall) pick(s *gitState, kinds gitKinds, specs []string) (paths []string) {
	var include, exclude []string
	for _, spec := range g.Listed(specs...) {
		base, magic := g.realPath(g.Shell.Dir), ""
		if long, ok := strings.CutPrefix(spec, ":("); ok {
			magic, spec, _ = strings.Cut(long, ")")
		} else if strings.HasPrefix(spec, ":") {
			plain := strings.TrimLeft(spec, ":/!^")
			magic, spec = spec[:len(spec)-len(plain)], plain
		}
		if strings.Contains(magic, "/") || strings.Contains(magic, "top") || !within(base, s.Root) {
			base = s.Root
		}
		pattern := filepath.Join(base, spec)
		if filepath.IsAbs(spec) {
			pattern = g.realPath(filepath.Clean(spec))
		}
		switch {
		case strings.ContainsAny(magic, "!^") || strings.Contains(magic, "exclude"):
			exclude = append(exclude, pattern)
		case strings.Contains(magic, "icase"):
			include = append(include, base)
		case !shell.Known(pattern):
			include = append(include, shell.Before(pattern)+"*")
		default:
			include = append(include, strings.ReplaceAll(pattern, "**/", "*"))
		}
	}
	for path, kind := range s.files {
		covers := func(pattern string) bool { return gitCovers(pattern, path) }
		if kind&kinds != 0 && (len(specs) == 0 || len(include) == 0 && len(exclude) > 0 ||
			slices.ContainsFunc(include, covers)) && !slices.ContainsFunc(exclude, covers) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// gitCovers matches as a pathspec does: a folder covers its files, and * crosses slashes.
func gitCovers(pattern, path string) bool {
	if within(path, pattern) || !strings.ContainsAny(pattern, "*?[") {
		return within(path, pattern)
	}
	flat := func(s string) string { return strings.ReplaceAll(s, string(filepath.Separator), "\x00") }
	ok, _ := filepath.Match(flat(pattern), flat(path))
	return ok
}

// isPath tells a pathspec from a revision, without starting git.
func (g *gitCall) isPath(word string) bool {
	if word == "." || strings.HasPrefix(word, ":") || strings.HasPrefix(word, "./") || strings.ContainsAny(word, "*?") {
		return true
	}
	_, err := os.Lstat(g.Abs(word))
	return err == nil && word != "" && g.Remote == ""
}

// query puts a read-only question to git, and returns the items of its answer.
// No word from the command line may reach it as an option.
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
