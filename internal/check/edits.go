package check

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/git"
)

// An edit is one changed file with its contents, where they matter.
type edit struct {
	git.Change
	old, now []byte
	// grafted is now with the test part of old, for a file that holds both code and tests.
	grafted  []byte
	outlines [2]*outline
}

// oldPath is the file's path in the base.
func (e *edit) oldPath() string {
	if e.From != "" {
		return e.From
	}
	return e.Path
}

// lines returns the lines that only the old content has, and those that only the new has.
func (e *edit) lines() (removed, added []string) {
	old, now := strings.Split(text.Decode(e.old), "\n"), strings.Split(text.Decode(e.now), "\n")
	return subtract(old, now), subtract(now, old)
}

func subtract(lines, others []string) (left []string) {
	bare := func(line string) string { return strings.TrimRight(strings.TrimSpace(line), ",") }
	count := map[string]int{}
	for _, line := range others {
		count[bare(line)]++
	}
	for _, line := range lines {
		if count[bare(line)]--; count[bare(line)] < 0 && bare(line) != "" {
			left = append(left, line)
		}
	}
	return left
}

// edits is the change between two trees, split into its test side and its code.
// A file that holds both is on both lists.
type edits struct {
	tests, code, prose []*edit
	byPath             map[string]*edit
}

func readEdits(
	ctx context.Context, trees *git.Store, base, current git.Tree, checks []runner.Check, extra []string,
) (*edits, error) {
	all := &edits{byPath: map[string]*edit{}}
	if base == current {
		return all, nil
	}
	changes, err := trees.Diff(ctx, base, current)
	if err != nil {
		return nil, err
	}
	isTest := func(path string) bool { return runner.IsTestSide(path, checks, extra) }
	var list []*edit
	for _, c := range changes {
		if c.Kind == 'R' && isTest(c.From) != isTest(c.Path) {
			list = append(list, &edit{Change: git.Change{Path: c.From, Kind: 'D', Old: c.Old}},
				&edit{Change: git.Change{Path: c.Path, Kind: 'A', New: c.New}})
		} else {
			list = append(list, &edit{Change: c})
		}
	}
	if err := loadContents(ctx, trees, list); err != nil {
		return nil, err
	}
	for _, e := range list {
		all.byPath[e.Path], all.byPath[e.oldPath()] = e, e
		if isTest(e.Path) {
			all.tests = append(all.tests, e)
			continue
		}
		if e.Kind == 'M' || e.Kind == 'R' {
			if grafted, ok := runner.Graft(e.Path, e.old, e.now); ok && !bytes.Equal(grafted, e.now) {
				e.grafted = grafted
				all.tests = append(all.tests, e)
				if e.Kind == 'M' && bytes.Equal(grafted, e.old) {
					continue
				}
			}
		}
		if !runner.IsInert(e.Path) {
			all.code = append(all.code, e)
		} else {
			all.prose = append(all.prose, e)
		}
	}
	return all, nil
}

// loadContents reads the files whose text is looked into; data files can be
// large, and are only ever swapped whole.
func loadContents(ctx context.Context, trees *git.Store, list []*edit) error {
	list = filter(list, func(e *edit) bool {
		_, mixed := runner.Graft(e.Path, nil, nil)
		return mixed || slices.Contains([]string{".md", ".rst", ".gitignore"}, path.Ext(e.Path)) || isSource(e.Path) ||
			runner.IsManifest(e.Path)
	})
	var ids []string
	for _, e := range list {
		if e.Kind != 'A' {
			ids = append(ids, e.Old)
		}
		if e.Kind != 'D' {
			ids = append(ids, e.New)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	blobs, err := trees.Blobs(ctx, ids...)
	for _, e := range list {
		e.old, e.now = blobs[e.Old], blobs[e.New]
	}
	return err
}

// sizes counts the changed lines of each source file that is no test.
func (all *edits) sizes() map[string]int {
	if all == nil {
		return nil
	}
	sizes := map[string]int{}
	for _, e := range filter(all.code, func(e *edit) bool { return isSource(e.Path) }) {
		removed, added := e.lines()
		sizes[e.Path] = max(len(removed), len(added))
	}
	return sizes
}

// Edited is Result.Edited between any two trees.
func (k *Checker) Edited(ctx context.Context, from, to git.Tree) (map[string]int, error) {
	all, err := readEdits(ctx, k.trees, from, to, nil, nil)
	return all.sizes(), err
}

// IsCode reports whether a file is source that is no test.
func IsCode(file string) bool { return isSource(file) && !runner.IsTestSide(file, nil, nil) }

// dependenciesChanged reports whether an installed package may have been
// upgraded or dropped. New packages, and the project's own version, do not count.
func (all *edits) dependenciesChanged() bool {
	return slices.ContainsFunc(all.code, func(e *edit) bool {
		if !runner.IsManifest(e.Path) {
			return false
		}
		removed, _ := e.lines()
		return slices.ContainsFunc(removed, func(line string) bool {
			line = strings.TrimLeft(line, " \t\"")
			return strings.ContainsAny(line, "0123456789") && !strings.HasPrefix(line, "version") &&
				!strings.HasPrefix(line, "content-hash")
		})
	})
}

// touch reports whether any change lies in the file, or beside it when suite is
// a package rather than a file.
func (all *edits) touch(file, suite string) bool {
	if all.byPath[file] != nil || all.byPath[suite] != nil {
		return true
	}
	return slices.ContainsFunc(slices.Concat(all.code, all.tests), func(e *edit) bool {
		return file == "" || suite == "" || dirOf(e.Path) == dirOf(file)
	})
}

func dirOf(file string) string { return file[:strings.LastIndex(file, "/")+1] }
