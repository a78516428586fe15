package guard

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
	"github.com/belay/belay/internal/platform/i18n"
)

const (
	gitDropsCommits i18n.Text = "drop commits"
	gitSaferBranch  i18n.Text = "keep them first with git branch NAME or a push; git branch -d and git revert lose nothing"
)

// orphans describes the commits of tip that no ref would reach once the refs in
// leaving are gone, or returns nil. The revision kept counts as a ref that stays.
// Commits whose changes are already in kept, as after a squash merge, are not lost.
// known is false if git cannot find tip or list its commits.
func (g *gitCall) orphans(s *gitState, tip, kept string, leaving []string) (lost *phrase, known bool) {
	if !gitIsName(tip) {
		return nil, false
	}
	if _, ok := g.query(s.Repo, "rev-parse", "--verify", "-q", tip); !ok {
		return nil, false
	}
	args := []string{"log", "--no-show-signature", "--format=%h %s", "--ignore-missing", tip, "--not",
		"--exclude=refs/stash"}
	for _, ref := range leaving {
		args = append(args, "--exclude="+ref)
	}
	args = append(args, "--glob=refs/*")
	if gitIsName(kept) {
		args = append(args, kept)
	}
	commits, ok := g.query(s.Repo, append(args, "--")...)
	if !ok || len(commits) == 0 {
		return nil, ok
	}
	if gitIsName(kept) {
		if files, ok := g.changesNotIn(s, kept+"..."+tip, tip, kept); ok && len(files) == 0 {
			return nil, true
		}
	}
	lost = say("the unmerged, unpushed commit %s", commits[0])
	if len(commits) > 1 {
		lost = say("%s and %d more", lost, len(commits)-1)
	}
	return lost, true
}

// changesNotIn lists the files that a range changes and that differ between the revisions compared.
func (g *gitCall) changesNotIn(s *gitState, span string, compared ...string) ([]string, bool) {
	diff := []string{"diff", "--name-only", "-z", "--no-renames"}
	changed, ok := g.query(s.Repo, slices.Concat(diff, []string{span, "--"})...)
	differing, also := g.query(s.Repo, slices.Concat(diff, compared, []string{"--"})...)
	slices.Sort(differing)
	return slices.DeleteFunc(changed, func(name string) bool {
		_, found := slices.BinarySearch(differing, name)
		return !found
	}), ok && also
}

// moveBranch judges pointing a branch, which need not exist, at another revision.
func (g *gitCall) moveBranch(branch, revision string) {
	if s := g.open(gitDropsCommits, true); s != nil {
		if loss := g.lossByMove(s, branch, revision); loss != nil {
			g.ask(loss, gitSaferBranch)
		}
	}
}

// lossByMove says what moveBranch would lose, or returns nil.
func (g *gitCall) lossByMove(s *gitState, branch, revision string) *phrase {
	tip, current := "refs/heads/"+branch, branch == g.currentBranch()
	if _, switched := g.gits.branches[s.Root]; !shell.Known(branch) && current && !switched {
		tip = "HEAD"
	}
	if s.copied[branch] || current && revision == "HEAD" {
		return nil
	}
	for name, holds := range s.refs {
		if current && holds && name != branch {
			return nil
		}
	}
	if current && s.committed {
		return say("drop the commit that this command makes")
	}
	if lost, _ := g.orphans(s, tip, revision, []string{tip}); lost != nil {
		return say("drop %s", lost)
	}
	return nil
}

// deleteRefs judges deleting branches or tags, each named by prefix and a name.
func (g *gitCall) deleteRefs(prefix string, names []string) {
	s := g.open(gitDropsCommits, true)
	if s == nil {
		return
	}
	var refs []string
	for _, name := range names {
		refs = append(refs, prefix+name)
	}
	kept := g.currentBranch()
	if slices.Contains(refs, "refs/heads/"+kept) {
		kept = ""
	}
	for i, name := range names {
		lost, known := g.orphans(s, refs[i], kept, refs)
		if _, fresh := s.refs[name]; !known && (s.committed || !fresh && !g.isAbsent(s, refs[i])) {
			lost = say("commits that are neither merged nor pushed, for all that belay can see")
		}
		if lost != nil && !s.copied[name] {
			g.ask(say("delete %s with %s", name, lost), gitSaferBranch)
			return
		}
	}
}

// isAbsent reports whether git is sure that there is no such ref, which leaves nothing to delete.
func (g *gitCall) isAbsent(s *gitState, ref string) bool {
	if !gitIsName(ref) || g.gits.renamed {
		return false
	}
	found, ok := g.query(s.Repo, "for-each-ref", "--count=1", ref)
	return ok && len(found) == 0
}

func (g *gitCall) branch() {
	name, rest := g.first()
	force := g.Has("-f --force")
	g.gits.renamed = g.gits.renamed || g.Has("-m -M --move")
	switch {
	case g.Has("--show-current"):
		g.Out = g.currentBranch() + "\n"
	case name == "" || g.Has("-r --remotes -a -l --list --contains --merged --no-merged -u --set-upstream-to"):
	case g.Has("-D") || force && g.Has("-d --delete"):
		g.deleteRefs("refs/heads/", g.operands())
	case g.Has("-M -C") || force && g.Has("-m -c --move --copy"):
		if len(rest) == 0 {
			name, rest = "HEAD", []string{name}
		}
		if name != rest[0] {
			g.moveBranch(rest[0], name)
		}
	case force:
		g.moveBranch(name, append(rest, "HEAD")[0])
	case !g.Has("-d -m --delete --move"):
		g.note()
	}
}

func (g *gitCall) updateRef() {
	ref, rest := g.first()
	if ref == "HEAD" {
		ref = "refs/heads/" + g.currentBranch()
	}
	branch, isBranch := strings.CutPrefix(ref, "refs/heads/")
	switch {
	case g.Has("-d") && !strings.HasPrefix(ref, "refs/remotes/"):
		g.deleteRefs("", []string{ref})
	case isBranch && len(rest) > 0:
		g.moveBranch(branch, rest[0])
	}
}

// expire stops erasing the reflog or unreachable commits at once. Git's usual grace
// period of weeks passes.
func (g *gitCall) expire() {
	const loss i18n.Text = "erase the record from which lost commits and stashes are recovered"
	action, _ := g.first()
	soon := func(when string) bool {
		return shell.Among(when, "now all 0") || !shell.Known(when) || strings.HasPrefix(when, "0.") ||
			containsAny(when, "second", "minute", "hour")
	}
	times := append(g.Values("--prune --expire --expire-unreachable"), g.setting("gc.pruneExpire"),
		g.setting("gc.reflogExpire"), g.setting("gc.reflogExpireUnreachable"))
	prunesAll := g.verb == "prune" && !g.Has("--expire")
	deletesEntries := g.verb == "reflog" && shell.Among(action, "delete drop")
	erases := prunesAll || deletesEntries || slices.ContainsFunc(times, soon)
	if erases && !g.Has("-n") && g.open(loss, true) != nil {
		g.ask(loss, "plain git gc, which keeps recent work recoverable")
	}
}

func (g *gitCall) filter() {
	const loss i18n.Text = "rewrite the whole history"
	if !g.Has("--analyze --version") && g.open(loss, true) != nil {
		g.ask(loss, "run it in a fresh clone in a temporary folder, and let the user check the result")
	}
}
