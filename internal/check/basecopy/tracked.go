package basecopy

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/project/git"
)

// A checkout need not give a file the bytes and mode that it has on disk, since
// git converts line ends, runs filters and keeps only one bit of the mode. So a
// file that is the same in the tree and the working tree is copied from the
// disk. Any other is checked out, and then given the form that it had there.

// A trackedFile is a file of the tree, with what is known of its form on disk.
type trackedFile struct {
	name    string
	entry   git.Entry
	perm    fs.FileMode // 0 leaves it to git
	size    int64       // on disk, as the project's index remembers it; 0 if unknown
	lineEnd lineEnd     // to go by where size does not decide
}

// checkedOut returns the item that has git write the file.
func (f *trackedFile) checkedOut() *item { return &item{tracked: f, version: fmt.Sprint(*f)} }

// workingTree is the project as it is today.
type workingTree struct {
	root       string
	entries    map[string]git.Entry
	infos      map[string]fs.FileInfo // of the tree's paths that exist
	indexed    map[string]git.Indexed
	makesLinks bool
	byType     map[string][]string // sorted names by extension; filled on first use
}

func readWorkingTree(
	ctx context.Context, repo *git.Repo, s *git.Store, tree map[string]git.Entry,
) (*workingTree, error) {
	w := &workingTree{root: repo.Root, infos: make(map[string]fs.FileInfo, len(tree))}
	// The stat data comes first, so that it exposes any write that the snapshot missed.
	for name := range tree {
		if info, err := os.Lstat(filepath.Join(repo.Root, name)); err == nil {
			w.infos[name] = info
		}
	}
	current, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if w.entries, err = s.Entries(ctx, current); err != nil {
		return nil, err
	}
	if w.indexed, err = repo.IndexedFiles(ctx); err != nil {
		return nil, err
	}
	w.makesLinks, err = repo.MakesLinks(ctx)
	return w, err
}

// isLink reports whether an entry of the tree is a symbolic link on disk too.
func (w *workingTree) isLink(name string, e git.Entry) bool {
	if info := w.infos[name]; info != nil && w.entries[name].IsLink() {
		return e.IsLink() && info.Mode()&fs.ModeSymlink != 0
	}
	return e.IsLink() && w.makesLinks
}

// item plans a file of the tree.
func (w *workingTree) item(name string, e git.Entry) *item {
	file := &trackedFile{name: name, entry: e}
	if indexed := w.indexed[name]; indexed.ID == e.ID {
		file.size = indexed.Size
	}
	info, now := w.infos[name], w.entries[name]
	onDisk := info != nil && info.Mode().IsRegular()
	if onDisk && now.Mode == e.Mode {
		file.perm = info.Mode().Perm()
	}
	if onDisk && now == e {
		return &item{tracked: file, from: filepath.Join(w.root, name), info: info, version: e.ID + stamp(info)}
	}
	file.lineEnd = w.lineEnd(name)
	return file.checkedOut()
}

// isReformed reports whether an item is a file of the tree that has changed on
// disk in a way that git's conversion hides, such as in its line ends alone.
func (it *item) isReformed() bool {
	if it.tracked == nil || it.info == nil || it.tracked.size == 0 {
		return false
	}
	return uint32(it.tracked.size) != uint32(it.info.Size()) // the index keeps 32 bits
}

// addTree plans the files of t, and returns its manifests by their path in the
// working tree.
func (p *plan) addTree(ctx context.Context, s *git.Store, t git.Tree) (map[string][]byte, error) {
	entries, err := s.Entries(ctx, t)
	if err != nil {
		return nil, err
	}
	stubs, err := s.Stubs(ctx, t)
	if err != nil {
		return nil, err
	}
	blobs, err := s.Blobs(ctx, linksAndManifests(entries)...)
	if err != nil {
		return nil, err
	}
	working, err := readWorkingTree(ctx, p.repo, s, entries)
	if err != nil {
		return nil, err
	}
	for name, e := range working.entries {
		if e.IsLink() {
			p.linkedTo = append(p.linkedTo, filepath.Join(p.origin, name))
		}
	}
	manifests := map[string][]byte{}
	for name, e := range entries {
		from, to := filepath.Join(p.origin, name), filepath.Join(p.root, name)
		p.python = p.python || strings.HasSuffix(name, ".py")
		switch {
		case !filepath.IsLocal(name):
		case stubs[name]:
			if info, err := os.Stat(from); err == nil && info.Mode().IsRegular() {
				p.add(to, &item{from: from, version: stamp(info), info: info, stays: !secret.IsSecretPath(name)})
			}
		case e.IsLink() && p.isLinkedDependency(from):
			if err := p.addIgnored(ctx, from, to); err != nil {
				return nil, err
			}
		case working.isLink(name, e):
			p.addLink(to, from, string(blobs[e.ID]), new(item))
		default:
			p.add(to, working.item(name, e))
			if isManifest(name) {
				manifests[from] = blobs[e.ID]
			}
		}
	}
	return manifests, nil
}

// linksAndManifests returns the ids of the blobs whose content the plan depends on.
func linksAndManifests(entries map[string]git.Entry) []string {
	var ids []string
	for name, e := range entries {
		if e.IsLink() || isManifest(name) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// copyUnchanged copies a file of the tree from the working tree, and reports
// whether it was still as the plan saw it.
func copyUnchanged(it *item, path string) bool {
	if cloneFile(it.from, path, it.info.Mode().Perm()) != nil {
		return false
	}
	after, err := os.Lstat(it.from)
	return err == nil && stamp(after) == stamp(it.info)
}

// checkOut has git write files of t into the copy, and restores their form.
func (p *plan) checkOut(ctx context.Context, s *git.Store, t git.Tree, files []*trackedFile) error {
	var names []string
	for _, file := range files {
		names = append(names, file.name)
	}
	if err := s.CheckoutPaths(ctx, t, p.root, names); err != nil {
		return err
	}
	for _, file := range files {
		if err := file.restoreForm(ctx, s, filepath.Join(p.root, file.name)); err != nil {
			return err
		}
	}
	return ctx.Err()
}
