package guard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guard/shell"
)

func (g *gitCall) stash() {
	const safer = "look at it with git stash show -p, and keep it with git stash pop or git stash branch NAME"
	action, rest := g.first()
	if action != "drop" && action != "clear" {
		g.note()
		return
	}
	s := g.open("delete stashed changes", true)
	if s == nil {
		return
	}
	names := []string{gitStashName(rest)}
	if action == "clear" {
		if all, _ := g.query(s.Repo, "stash", "list", "--format=%gd"); len(all) > 0 {
			names = all
		}
	}
	if n := len(s.stashes); n > 0 && (action == "clear" || !s.applied[names[0]]) {
		lost := slices.Sorted(maps.Keys(s.stashes[n-1]))
		if action == "drop" && names[0] == gitStashName(nil) &&
			len(g.withoutOwnEdits(s, gitChanged, slices.Clone(lost))) == 0 {
			s.stashes = s.stashes[:n-1]
			return
		}
		g.ask(say("delete the stashed changes in %s", g.firstFew(lost)), safer)
	}
	for _, name := range names {
		held := g.inStash(s, name)
		g.decision.Unstashed = slices.AppendSeq(g.decision.Unstashed, maps.Keys(held))
		if s.applied[name] {
			s.addChanges(held)
			s.applied = nil // dropping a stash renumbers the others
		} else if lost := g.onlyInStash(s, name); lost != nil {
			g.ask(say("delete %s with %s", name, lost), safer)
			return
		}
	}
}

// gitStashName returns the full name of the stash that operands mean: stash@{0} for none, or for 0.
func gitStashName(operands []string) string {
	name := cmp.Or(strings.Join(operands, ""), "0")
	if strings.Trim(name, "0123456789") == "" {
		return "stash@{" + name + "}"
	}
	return name
}

// onlyInStash says what a stash holds that the files do not, or returns nil.
func (g *gitCall) onlyInStash(s *gitState, name string) *phrase {
	const unknown = "whatever it holds"
	if !gitIsName(name) {
		return say(unknown)
	}
	files, ok := g.changesNotIn(s, name+"^.."+name, name)
	if !ok {
		return say(unknown)
	}
	untracked, _ := g.query(s.Repo, "ls-tree", "-r", "-z", "--name-only", name+"^3")
	files = append(files, untracked...)
	if len(files) == 0 {
		return nil
	}
	return say("changes in %s", g.firstFew(files))
}

// inStash returns the tracked files that applying a stash changes. If the stash's
// name is not known, the latest is assumed.
func (g *gitCall) inStash(s *gitState, name string) map[string]gitKinds {
	if !shell.Known(name) {
		name = gitStashName(nil)
	}
	return g.between(s, name+"^", name, gitUnstaged, gitStaged)
}

func (s *gitState) replayStash(g *gitCall, action string, rest []string) {
	switch {
	case action == "pop" || action == "apply":
		put(&s.applied, gitStashName(rest), action == "apply")
		if n := len(s.stashes); n > 0 {
			maps.Copy(s.files, s.stashes[n-1])
			if action == "pop" {
				s.stashes = s.stashes[:n-1]
			}
		} else if action == "pop" {
			s.addChanges(g.inStash(s, gitStashName(rest)))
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
	for _, path := range g.pickSaved(s, kinds, rest) {
		saved[path], s.files[path] = s.files[path], 0
	}
	if len(saved) > 0 {
		s.stashes, s.applied = append(s.stashes, saved), nil
	}
}
