package git

import (
	"context"
	"strings"
)

// Change is one file that differs between two trees.
type Change struct {
	Path     string
	From     string // the old path of a rename
	Kind     byte   // 'A', 'M', 'D' or 'R'
	Old, New string // blob ids; "" on the side where the file is absent
}

// delta is a Change with modes.
type delta struct {
	path, from string
	old, new   Entry
}

// Diff lists the changes from a to b by path, with renames found.
func (s *Store) Diff(ctx context.Context, a, b Tree) ([]Change, error) {
	deltas, err := s.deltas(ctx, a, b, "-M")
	var changes []Change
	for _, d := range deltas {
		c := Change{Path: d.path, From: d.from, Kind: 'M', Old: d.old.ID, New: d.new.ID}
		switch {
		case c.From != "":
			c.Kind = 'R'
		case c.Old == "":
			c.Kind = 'A'
		case c.New == "":
			c.Kind = 'D'
		}
		changes = append(changes, c)
	}
	return changes, err
}

func (s *Store) deltas(ctx context.Context, a, b Tree, renames string) ([]delta, error) {
	if err := checkIDs(a, b); err != nil || a == b {
		return nil, err
	}
	out, err := s.git().run(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "-l2000", renames,
		string(a), string(b), "--")
	entry := func(mode, id string) Entry {
		if mode == "000000" {
			return Entry{}
		}
		return Entry{mode, id}
	}
	var deltas []delta
	for rest := records(out); len(rest) >= 2; rest = rest[2:] {
		f := strings.Fields(rest[0][1:])
		d := delta{old: entry(f[0], f[2]), new: entry(f[1], f[3])}
		if f[4][0] == 'R' {
			d.from, rest = rest[1], rest[1:]
		}
		d.path = rest[1]
		deltas = append(deltas, d)
	}
	return deltas, err
}

// Patch returns the unified diff from a to b, of the given paths if any.
func (s *Store) Patch(ctx context.Context, a, b Tree, paths ...string) (string, error) {
	if err := checkIDs(a, b); err != nil {
		return "", err
	}
	return s.git().run(ctx, append([]string{"diff-tree", "-r", "-p", "-M", "--no-ext-diff", "--no-textconv", "--no-color",
		string(a), string(b), "--"}, paths...)...)
}

// Differing lists the paths at which two trees differ. A rename is two of them.
func (s *Store) Differing(ctx context.Context, a, b Tree) (paths []string, err error) {
	deltas, err := s.deltas(ctx, a, b, "--no-renames")
	for _, d := range deltas {
		paths = append(paths, d.path)
	}
	return paths, err
}
