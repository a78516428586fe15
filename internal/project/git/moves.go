package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A Move is HEAD going to another commit other than by a plain commit, so that git
// itself may have written files.
type Move struct {
	From, To    string
	First, Last int64 // Unix seconds
	// Clean is set where the files went with HEAD, so that a move back undoes it.
	// A reset may leave them as they were.
	Clean bool
}

// Moves lists the moves that HEAD's reflog has, oldest first. A rebase that never
// stopped is one move, since nobody saw the files in between. Made tells when
// this worktree made each of its commits, in Unix seconds.
func (r *Repo) Moves(ctx context.Context) (moves []Move, made map[string]int64, err error) {
	if head, err := r.Head(ctx); head == "" {
		return nil, nil, err
	}
	reflog, err := r.reflog(ctx)
	for i := 1; i < len(reflog); i++ {
		from, first := reflog[i-1].id, reflog[i]
		i += rebaseSteps(reflog[i:])
		verb, _, _ := strings.Cut(first.verb(), " ")
		if to := reflog[i]; to.id != from && (verb != "commit" || len(to.parents) > 1) {
			moves = append(moves,
				Move{from, to.id, first.logged, to.logged, slices.Contains([]string{"checkout", "merge", "pull", "rebase"}, verb)})
		}
	}
	made = map[string]int64{}
	for _, entry := range reflog {
		if entry.madeIt() {
			made[entry.id] = entry.committed
		}
	}
	return moves, made, err
}

// madeIt reports whether a reflog entry made its commit, and did not just go to it.
func (c commit) madeIt() bool {
	verb := c.verb()
	return strings.HasPrefix(verb, "commit") || strings.HasPrefix(c.action, verb+": Merge made by") ||
		slices.ContainsFunc([]string{"(pick)", "(fixup)", "(squash)", "(reword)", "(edit)", "(continue)"},
			func(step string) bool { return strings.HasSuffix(verb, step) })
}

// rebaseSteps counts the entries after the first that finish the rebase which it starts.
// The reflog does not say that a rebase stopped, so one that took its time counts none.
func rebaseSteps(entries []commit) int {
	command, starts := strings.CutSuffix(entries[0].verb(), "(start)")
	for i := 1; starts && i < len(entries) && entries[i].logged <= entries[0].logged+1; i++ {
		if verb := entries[i].verb(); verb == command+"(finish)" {
			return i
		} else if verb != command+"(pick)" {
			break
		}
	}
	return 0
}

// StashedHere reports whether a stash was made in this worktree, and not in another
// that shares the list. Only a stash of all changes leaves a trace, by its reset.
func (r *Repo) StashedHere(ctx context.Context, stash Stash) (bool, error) {
	if head, err := r.Head(ctx); head == "" {
		return false, err
	}
	reflog, err := r.reflog(ctx)
	return slices.ContainsFunc(reflog, func(entry commit) bool {
		return entry.action == "reset: moving to HEAD" && slices.Index(stash.parents, entry.id) == 0 &&
			stash.Time <= entry.logged && entry.logged <= stash.Time+1
	}), err
}

// mostPathspecs bounds the paths that go on a command line.
const mostPathspecs = 50

// Elsewhere keeps the changes that end as a commit outside HEAD's history has the file: one
// of a branch, a tag, a worktree, the last fetch or tips, made by until and not passed over.
// A squashed merge or a checkout of single files brings those without moving HEAD.
func (r *Repo) Elsewhere(
	ctx context.Context, changes []Change, tips []string, until int64, passOver func(commit string) bool,
) (paths []string, err error) {
	// Other refs may be snapshots of the working tree, as the stash is.
	args := []string{"log", "--ignore-missing", "--stdin", "--branches", "--remotes", "--tags", "--exclude=refs/*",
		"--all", "FETCH_HEAD", "^HEAD",
		"-z", "--format=%H", "--raw", "-m", "--full-history", "--no-follow", "--no-abbrev", "--no-renames",
		fmt.Sprintf("--until=@%d +0000", until), "--max-count=1000", "--"}
	if len(changes) <= mostPathspecs {
		for _, c := range changes {
			args = append(args, c.Path, cmp.Or(c.From, c.Path))
		}
	}
	out, err := r.git().input(strings.Join(tips, "\n")).run(ctx, args...)
	versions, counts := map[[2]string]bool{}, false
	for rest := records(out); len(rest) >= 2; rest = rest[1:] {
		f := strings.Fields(rest[0])
		if len(f) != 5 {
			counts = !passOver(strings.TrimSpace(rest[0]))
			continue
		}
		if rest = rest[1:]; f[4] == "D" {
			f[3] = ""
		}
		if counts {
			versions[[2]string{rest[0], f[3]}] = true
		}
	}
	for _, c := range changes {
		if versions[[2]string{c.Path, c.New}] {
			paths = append(paths, c.Path)
		}
		if versions[[2]string{c.From, ""}] {
			paths = append(paths, c.From)
		}
	}
	return paths, err
}
