package check

import (
	"context"

	"github.com/belay/belay/internal/project/git"
)

// Trees returns the store of this worktree's snapshots.
func (k *Checker) Trees() *git.Store { return k.trees }

// Sides returns the two trees that a check would compare, and runs nothing.
func (k *Checker) Sides(ctx context.Context, ref string) (base Base, current git.Tree, err error) {
	s, err := k.state(k.project.DB)
	if err != nil {
		return base, "", err
	}
	if current, err = k.trees.Snapshot(ctx); err != nil {
		return base, "", err
	}
	base, _, err = k.baseFor(ctx, ref, s, current, nil)
	return base, current, err
}
