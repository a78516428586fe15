package guard

import (
	"slices"
	"strings"
)

// stateOf returns a worktree's state with all the noted commands applied.
func (j *judge) stateOf(w *worktree) *gitState {
	const maxReplays = 10_000
	s := j.gits.states[w.Root]
	if s == nil {
		s = &gitState{worktree: w, files: map[string]gitKinds{}}
		j.gits.replays += len(j.gits.noted)
		if j.gits.replays > maxReplays {
			j.ask(say("discard work after more git commands than belay can follow"), "split it into shorter commands")
			s.replayed = len(j.gits.noted)
		}
		s.mark(w.modified, gitStaged)
		s.mark(w.unstaged, gitUnstaged)
		s.mark(w.untracked, gitUntracked)
		s.mark(w.ignored, gitIgnored)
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
			s.mark(g.pickSaved(s, kinds, g.operands()), gitStaged)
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
		s.mark(g.pickSaved(s, kinds, g.operands()), 0)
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

func (s *gitState) mark(paths []string, kind gitKinds) {
	for _, path := range paths {
		s.files[path] = kind
	}
}
