package check

import (
	"context"
	"slices"

	"github.com/belay/belay/internal/project/git"
)

// This file has a person's edits follow their switch to another branch and back.

// parked are edits of ownWork that a move of HEAD took out of the working tree.
type parked struct {
	// Tree is Base with the edits to Files, and Seen the working tree that held them.
	Base, Tree, Seen git.Tree
	Files            []string
}

// mostParked bounds the branches whose edits are remembered, from the latest.
const mostParked = 8

// followMove takes out of ownWork the files that a person had git put back to the base,
// and returns those that git brings back byte for byte as they left.
func (t *trial) followMove(ctx context.Context, s stretch) error {
	o, moved := &t.own, among(s.brought, s.untouched)
	if len(moved) == 0 {
		return nil
	}
	edited, err := t.trees.Differing(ctx, o.Base, o.Tree)
	if err != nil {
		return err
	}
	leaving := parked{Base: o.Base, Seen: s.from.Tree, Files: among(moved, edited)}
	if leaving.Tree, err = t.trees.Overlay(ctx, o.Base, o.Tree, leaving.Files, nil); err != nil {
		return err
	}
	beyondBase, err := t.trees.Differing(ctx, o.Base, s.to.Tree)
	if err != nil {
		return err
	}
	if o.Tree, err = t.trees.Overlay(ctx, o.Tree, o.Base, without(leaving.Files, beyondBase), nil); err != nil {
		return err
	}
	o.Parked = filter(o.Parked, func(p parked) bool {
		return t.trees.Has(ctx, p.Base) && t.trees.Has(ctx, p.Tree) && t.trees.Has(ctx, p.Seen)
	})
	for i, p := range slices.Backward(o.Parked) {
		changed, err := t.trees.Differing(ctx, p.Seen, s.to.Tree)
		if err != nil {
			return err
		}
		back := without(among(p.Files, moved), changed)
		tree, err := t.trees.Carry(ctx, o.Base, p.Base, p.Tree)
		if err != nil {
			return err
		}
		if o.Tree, err = t.trees.Overlay(ctx, o.Tree, tree, back, nil); err != nil {
			return err
		}
		o.Parked[i].Files, moved = without(p.Files, back), without(moved, back)
	}
	o.Parked = filter(append(o.Parked, leaving), func(p parked) bool { return len(p.Files) > 0 })
	o.Parked = o.Parked[max(0, len(o.Parked)-mostParked):]
	return nil
}

func (o *ownWork) isParked(file string) bool {
	return slices.ContainsFunc(o.Parked, func(p parked) bool { return slices.Contains(p.Files, file) })
}

// trees lists the snapshots that ownWork refers to.
func (o *ownWork) trees() []git.Tree {
	trees := []git.Tree{o.Base, o.Tree, o.Given.Tree}
	for _, g := range o.Earlier {
		trees = append(trees, g.Tree)
	}
	for _, p := range o.Parked {
		trees = append(trees, p.Base, p.Tree, p.Seen)
	}
	return trees
}
