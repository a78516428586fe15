package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

// push judges what the remote would lose, which is the same from any clone.
func (g *gitCall) push() {
	const saferShared = "push to a new branch and open a pull request, or undo with git revert"
	server, specs := g.first()
	force, lease, deletes := g.Has("-f --force"), g.Has("--force-with-lease"), g.Has("-d --delete")
	g.noteWorkSent(specs)
	if g.Has("-n") || strings.HasPrefix(server, "/") && g.locate(g.Shell, server, true).zone == inScratch {
		return
	}
	if !deletes {
		defer g.note()
	}
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec string) bool { return spec == "" })
	switch {
	case g.Has("--mirror --prune"):
		g.ask(say("delete the remote's branches that this clone lacks"), "push the branches that you mean by name")
	case (force || lease) && g.Has("--all --branches --tags"):
		g.ask(say("overwrite every branch or tag on the remote"), "push one branch by name, with --force-with-lease")
	case len(specs) == 0 && !deletes:
		specs = []string{g.setting("remote." + cmp.Or(server, "origin") + ".push")}
	}
	for _, spec := range specs {
		spec, plus := strings.CutPrefix(spec, "+")
		source, ref, paired := strings.Cut(spec, ":")
		removes := deletes || paired && source == "" && ref != ""
		overwrites := force || lease || plus
		if !removes && !overwrites || g.decision.Level != Pass {
			continue
		}
		if !paired {
			ref = source
		}
		if ref == "" && !paired {
			ref = g.pushedTo()
		} else if ref == "HEAD" || ref == "@" {
			ref = g.currentBranch()
		}
		ref = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "heads/"), "*")
		switch shared := g.isShared(server, ref); {
		case shared && removes:
			g.ask(say("delete %s from the remote, where others may depend on it", ref), "leave that to the user")
		case shared:
			g.ask(say("overwrite the history of %s on the remote, where others may depend on it", ref), saferShared)
		case !removes && (force || plus):
			g.ask(say("overwrite %s on the remote, with any commits that others have pushed to it", ref),
				"git push --force-with-lease")
		}
	}
}

// noteWorkSent records a push, unless it is a dry run or only deletes.
func (g *gitCall) noteWorkSent(specs []string) {
	sends := func(spec string) bool { return spec == ":" || !strings.HasPrefix(spec, ":") }
	if !g.Has("-n -d --delete") && (len(specs) == 0 || slices.ContainsFunc(specs, sends)) {
		g.notePush(cmp.Or(g.workTree, "."))
	}
}

// pushedTo returns the remote's branch for a push that names none.
func (g *gitCall) pushedTo() string {
	branch := g.currentBranch()
	if _, repo := g.root(); repo != nil && gitIsName(branch) {
		if target, ok := g.query(repo, "rev-parse", "--abbrev-ref", branch+"@{push}"); ok && len(target) == 1 {
			_, name, _ := strings.Cut(target[0], "/")
			return cmp.Or(name, branch)
		}
	}
	return branch
}

// isShared reports whether a ref is, or may be, a default or release branch or a tag.
func (g *gitCall) isShared(server, ref string) bool {
	const names = "main master trunk default develop development dev next staging stage prod production stable live " +
		"release releases/* release/* release-* stable/* stable-* tags/* tag"
	mayBeAny := !shell.Known(ref) && !strings.Contains(shell.Before(ref), "/") || strings.Contains(ref, "*")
	if mayBeAny || matchesAny(strings.ToLower(ref), names, " ") || isVersion(ref) {
		return true
	}
	_, repo := g.root()
	if repo == nil {
		return false
	}
	prefix := "refs/remotes/" + cmp.Or(shell.Bare(server), "origin") + "/"
	head, _ := g.query(repo, "symbolic-ref", "-q", prefix+"HEAD")
	return slices.Contains(head, prefix+ref)
}

// isVersion reports whether a ref is named like a release: v2, 1.4, 2.x or 1.0-rc1, but not 123-fix.
func isVersion(ref string) bool {
	number, _, hasSuffix := strings.Cut(ref, "-")
	version, hasV := strings.CutPrefix(number, "v")
	numeric := strings.Trim(version, "0123456789.x") == "" && strings.ContainsAny(version, "0123456789")
	return numeric && (strings.Contains(version, ".") || hasV && !hasSuffix)
}
