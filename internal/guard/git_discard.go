package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
)

const (
	gitDiscards   i18n.Text = "discard uncommitted changes"
	gitSaferStash i18n.Text = "git stash push first, which keeps a copy, or take back just your own changes by editing " +
		"the files"
)

// discard stops the loss of changes of these kinds under pathspecs.
func (g *gitCall) discard(kinds gitKinds, specs []string) {
	s := g.open(gitDiscards, false)
	if s == nil {
		return
	}
	var conflicts []string
	if g.Has("--ours --theirs --merge") { // taking a side is how a conflict is settled
		conflicts, _ = g.query(s.Repo, "diff", "--name-only", "-z", "--diff-filter=U")
	}
	lost := g.pick(s, kinds, specs)
	g.discardBrought(s, lost, specs)
	lost = slices.DeleteFunc(lost, func(path string) bool {
		return g.gone[path] || g.madeThisTurn(path) || isLockFile(path) ||
			isFolder(path) && g.verb != "rm" && !g.Has("--recurse-submodules") || // a submodule is left as it is
			slices.ContainsFunc(conflicts, func(name string) bool { return filepath.Join(s.Root, name) == path })
	})
	if lost = g.withoutOwnEdits(s, kinds, lost); len(lost) > 0 {
		g.ask(say("discard uncommitted changes in %s", g.some(lost)), gitSaferStash)
	}
}

// discardAll judges making every file what it is in a revision.
func (g *gitCall) discardAll(revision string) {
	g.discard(gitChanged, nil)
	if s := g.open(gitDiscards, false); s != nil && gitIsName(revision) && len(s.untracked) > 0 {
		added, _ := g.query(s.Repo, "diff", "--name-only", "-z", "--no-renames", "--diff-filter=A", "HEAD", revision, "--")
		for _, name := range added {
			if path := filepath.Join(s.Root, name); s.files[path] == gitUntracked && g.isWork(path) {
				g.ask(say("overwrite the untracked %s", g.relative(path)), "git stash push -u first")
			}
		}
	}
}

func (g *gitCall) reset() {
	revision, _ := g.first()
	switch {
	case g.Has("--hard"):
		g.discardAll(revision)
	case g.Has("--merge"):
		if _, repo := g.root(); repo != nil {
			if _, err := os.Stat(filepath.Join(repo.GitDir, "MERGE_HEAD")); err == nil {
				return // the same as git merge --abort
			}
		}
		g.discard(gitStaged, nil)
	case !g.Has("--keep"):
		g.note()
		return
	}
	if revision != "" && revision != "HEAD" && revision != "@" {
		g.moveBranch(g.currentBranch(), revision)
	}
}

// asksFirst reports whether git would put each change to a person.
func (g *gitCall) asksFirst(options string) bool { return g.Has(options) && g.Stdin == shell.NoInput }

func (g *gitCall) checkout() {
	revision, paths := g.first()
	created := g.Value("-b -B -c -C --create --force-create --orphan")
	if i := slices.Index(g.Args, "--"); i >= 0 && g.verb == "checkout" {
		if paths = g.Args[i+1:]; len(paths) == len(g.operands()) {
			revision = ""
		}
	} else if g.verb == "checkout" && created == "" &&
		(g.isPath(revision) && !g.isBranch(revision) || !slices.Equal(g.Listed(revision), []string{revision})) {
		revision, paths = "", g.operands()
	}
	switch {
	case g.asksFirst("-p --patch"):
	case len(paths) > 0 || g.Has("-p --patch --pathspec-from-file"):
		if revision == "" {
			g.discard(gitUnstaged, paths)
		} else {
			g.discard(gitChanged, paths)
		}
	default:
		if g.Has("-f --force --discard-changes") {
			g.discardAll(revision)
		}
		if g.Has("-B -C --force-create") {
			g.moveBranch(created, cmp.Or(revision, "HEAD"))
		}
		if g.Has("-b -c --create") {
			g.note()
		}
		if root, _ := g.root(); created != "" || revision != "" && revision != "HEAD" {
			if revision == "-" || g.Has("-t --track -d --detach") {
				revision = shell.Unknown
			}
			put(&g.gits.branches, root, cmp.Or(created, revision))
		}
	}
}

// isBranch settles a word that is also a path: git takes it for the branch.
func (g *gitCall) isBranch(word string) bool {
	_, repo := g.root()
	if repo == nil || !gitIsName(word) || word[0] == '.' {
		return false
	}
	_, ok := g.query(repo, "show-ref", "--verify", "refs/heads/"+word)
	return ok
}

func (g *gitCall) restore() {
	switch staged := g.Has("-S --staged"); {
	case g.asksFirst("-p --patch"), len(g.operands()) == 0 && !g.Has("-p --patch --pathspec-from-file"):
	case staged && !g.Has("-W --worktree"):
		g.note()
	case staged:
		g.discard(gitChanged, g.operands())
	default:
		g.discard(gitUnstaged, g.operands())
	}
}

func (g *gitCall) rm() {
	if g.Has("-f --force") && !g.Has("--cached -n") {
		g.discard(gitChanged, g.operands())
	}
}

func (g *gitCall) overwriteFromIndex() {
	if g.verb == "read-tree" && g.Has("-u") && g.Has("--reset") && !g.Has("-n") {
		revision, _ := g.first()
		g.discardAll(revision)
	} else if g.verb == "checkout-index" && g.Has("-f --force") && !g.Has("--prefix --temp") {
		g.discard(gitUnstaged, g.operands())
	}
}

// gitDiffOutput stands for a patch of uncommitted changes; see gitLine.diff.
const gitDiffOutput = shell.Unknown + "diff" + shell.Unknown + "\n"

func (g *gitCall) applyPatch() {
	if g.Has("-R --reverse") && !g.Has("--cached --check --stat") {
		reverseGitDiff(g.call)
	} else if !g.Has("--cached --check --stat") {
		applyPatches(g.call)
	}
}

// reverseGitDiff judges undoing a diff that is piped in. One that is read from a
// file can be applied again.
func reverseGitDiff(c *call) {
	diff := c.gits.diff
	if diff == nil || !strings.Contains(c.Stdin, strings.TrimSpace(gitDiffOutput)) {
		return
	}
	kinds, paths := gitUnstaged, slices.DeleteFunc(diff.operands(), func(word string) bool { return word == "HEAD" })
	if diff.Has("--cached --staged") || slices.Contains(diff.Args, "HEAD") {
		kinds = gitChanged
	}
	diff.discard(kinds, paths)
}

func (g *gitCall) clean() {
	forced := g.Has("-f --force -i --interactive") || g.setting("clean.requireForce") != ""
	if !forced || g.Has("-n") || g.asksFirst("-i --interactive") {
		return
	}
	s := g.open("delete untracked files", false)
	if s == nil {
		return
	}
	kinds, specs, folders := gitUntracked, g.operands(), true
	if g.Has("-X") {
		kinds = gitIgnored
	} else if g.Has("-x") {
		kinds |= gitIgnored
	}
	if len(specs) == 0 {
		specs, folders = []string{"."}, g.Has("-d")
	}
	twice := len(slices.DeleteFunc(slices.Clone(g.Args), func(arg string) bool {
		return arg != "-f" && arg != "--force"
	})) > 1
	lost := slices.DeleteFunc(g.pick(s, kinds, specs), func(path string) bool {
		switch dir := filepath.Dir(path); {
		case g.gone[path] || g.spares(s, path):
			return true
		case !folders && (isFolder(path) || dir != g.realPath(g.Shell.Dir) && len(g.trackedIn(s.worktree, dir)) == 0):
			return true
		case s.files[path] == gitIgnored:
			return !g.isIrreplaceable(path)
		}
		return isFolder(path) && !twice || !g.isWork(path) // git lists a folder only if it is a repository
	})
	if len(lost) > 0 {
		g.ask(say("delete %s, which git has no copy of", g.some(lost)),
			"git clean -n shows the list; name only the build output, or spare files with -e")
	}
}

// spares reports whether an -e pattern keeps a file from git clean. Under -X
// the patterns choose what goes, so only a negated one spares.
func (g *gitCall) spares(s *gitState, path string) (spared bool) {
	for _, pattern := range g.Values("-e --exclude") {
		pattern, negated := strings.CutPrefix(strings.TrimSuffix(pattern, "/"), "!")
		pattern = filepath.FromSlash(strings.TrimPrefix(pattern, "**/"))
		for at := path; len(at) > len(s.Root); at = filepath.Dir(at) {
			byName, _ := filepath.Match(pattern, filepath.Base(at))
			if byPath, _ := filepath.Match(filepath.Join(s.Root, pattern), at); byName || byPath {
				spared = negated == g.Has("-X")
			}
		}
	}
	return spared
}

// at returns the command as run in another folder.
func (g *gitCall) at(dir string) *gitCall {
	other := &gitCall{call: &call{g.With(nil), g.judge}, verb: g.verb}
	other.Shell = g.In(dir)
	return other
}

// deleteWorktree judges the loss of a whole folder whose commits are kept elsewhere.
func (g *gitCall) deleteWorktree() {
	g.discard(gitChanged, nil)
	g.Args = []string{"-f", "-d", "-x"}
	g.clean()
}

func (g *gitCall) submodule() {
	action, paths := g.first()
	if action != "foreach" && (!shell.Among(action, "deinit update") || !g.Has("-f --force")) {
		return
	}
	root, _ := g.root()
	listed, _ := os.ReadFile(filepath.Join(cmp.Or(root, shell.Unknown), ".gitmodules"))
	var dirs []string
	for line := range strings.Lines(string(listed)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
			dirs = append(dirs, filepath.Join(root, strings.Trim(value, " \t\r\n\"")))
		}
	}
	if len(dirs) == 0 && action != "update" {
		dirs, paths = []string{filepath.Join(g.Shell.Dir, shell.Unknown)}, nil
	}
	for _, dir := range dirs {
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		switch {
		case err != nil && shell.Known(dir): // not checked out
		case action == "foreach":
			_, code := g.With(g.Args[slices.Index(g.Args, action)+1:]).Split("")
			g.In(dir).Run(strings.Join(code, " "), shell.NoInput)
		case len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool {
			return !shell.Known(path) || gitCovers(g.realPath(g.Abs(path)), dir)
		}):
		case action == "update":
			g.at(dir).discard(gitChanged, nil)
		default:
			g.at(dir).deleteWorktree()
		}
	}
}

func (g *gitCall) worktree() {
	action, rest := g.first()
	switch {
	case len(rest) == 0:
	case action == "add":
		g.makeRepo(rest[0])
	case action == "remove" && g.Has("-f --force"):
		dir := rest[0]
		if !g.IsFolder(dir) && g.locate(g.Shell, dir, true).zone != inScratch {
			dir = "/" + shell.Unknown // git also takes the last part of a worktree's path
		}
		g.at(dir).deleteWorktree()
	}
}
