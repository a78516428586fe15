package git

import (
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
// stopped is one move, since nobody saw the files in between.
func (r *Repo) Moves(ctx context.Context) (moves []Move, err error) {
	if head, err := r.Head(ctx); head == "" {
		return nil, err
	}
	reflog, err := r.reflog(ctx)
	for i := 1; i < len(reflog); i++ {
		from, first := reflog[i-1].id, reflog[i]
		i += rebaseSteps(reflog[i:])
		verb, _, _ := strings.Cut(first.verb(), " ")
		if to := reflog[i]; to.id != from && (verb != "commit" || len(to.parents) > 1) {
			moves = append(moves, Move{from, to.id, first.logged, to.logged, slices.Contains([]string{"checkout", "merge", "pull", "rebase"}, verb)})
		}
	}
	return moves, err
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
		return entry.action == "reset: moving to HEAD" && slices.Index(stash.parents, entry.id) == 0 && stash.Time <= entry.logged && entry.logged <= stash.Time+1
	}), err
}

// Elsewhere keeps the changes that end as a commit outside HEAD's history has the file:
// one on a branch or under tips, made from since to until. A squashed merge or
// a checkout of single files brings those without moving HEAD.
func (r *Repo) Elsewhere(ctx context.Context, changes []Change, tips []string, since, until int64) (paths []string, err error) {
	out, err := r.git().input(strings.Join(tips, "\n")).run(ctx, "log", "--ignore-missing", "--stdin", "--branches", "^HEAD", "-z", "--format=", "--raw", "--no-abbrev", "--no-renames",
		fmt.Sprintf("--since=@%d +0000", since), fmt.Sprintf("--until=@%d +0000", until), "--max-count=1000", "--")
	versions := map[[2]string]bool{}
	for rest := records(out); len(rest) >= 2; rest = rest[2:] {
		if f := strings.Fields(rest[0]); len(f) == 5 && f[4] == "D" {
			versions[[2]string{rest[1], ""}] = true
		} else if len(f) == 5 {
			versions[[2]string{rest[1], f[3]}] = true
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
