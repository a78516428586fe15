package basecopy

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/project/git"
)

// item is a file or link that the copy should hold. It comes from the tree,
// or is borrowed from the disk.
type item struct {
	name    string // path in the tree, of a file that is not a link
	from    string // path on disk of what is borrowed
	link    string // where the link points
	version string // changes whenever the content may

	info      fs.FileInfo // of from
	installed bool        // part of a dependency folder
}

// plan is all that the copy should hold, by absolute path.
type plan struct {
	origin, root string // the working tree and its copy
	top, base    string // an ancestor of origin, and the folder that stands for it
	dir          string

	items   map[string]*item
	folders map[string]bool
	links   []pendingLink
	moves   moves
	python  bool

	dataBytes, dataFiles int64
	skipped, secrets     []string
}

func newPlan(origin, dir string) *plan {
	p := &plan{origin: origin, top: origin, dir: dir, base: filepath.Join(dir, "tree"), items: map[string]*item{}}
	for range keptParents + 1 {
		p.top = filepath.Dir(p.top)
	}
	p.root = p.mirror(origin)
	p.folders = map[string]bool{p.base: true}
	p.addFolder(p.root)
	p.moves.add(origin, p.root)
	p.moves.add(dir, dir) // in case it lies inside the project
	return p
}

// mirror returns the place in the copy for a path under p.top.
func (p *plan) mirror(path string) string {
	return filepath.Join(p.base, strings.TrimPrefix(path, p.top))
}

// addFolder plans a folder, unless a planned file is in its way.
func (p *plan) addFolder(path string) bool {
	if !p.folders[path] {
		if p.items[path] != nil || !p.addFolder(filepath.Dir(path)) {
			return false
		}
		p.folders[path] = true
	}
	return true
}

// add plans a file unless its place is taken, so the tree, which comes first,
// wins over ignored files.
func (p *plan) add(path string, it *item) bool {
	if p.items[path] != nil || p.folders[path] || !p.addFolder(filepath.Dir(path)) {
		return false
	}
	p.items[path] = it
	return true
}

func (p *plan) addFile(path, from string, info fs.FileInfo, installed bool) {
	it := &item{from: from, version: stamp(info), info: info, installed: installed}
	if p.add(path, it) && !installed && secret.IsSecretPath(filepath.ToSlash(path[len(p.base)+1:])) {
		p.secrets = append(p.secrets, path)
	}
}

func (p *plan) gather(ctx context.Context, s *git.Store, t git.Tree) error {
	manifests, err := p.addTree(ctx, s, t)
	if err != nil {
		return err
	}
	ignored, err := s.Ignored(ctx)
	if err != nil {
		return err
	}
	for _, name := range ignored {
		if err := p.addIgnored(ctx, filepath.Join(p.origin, name), filepath.Join(p.root, name)); err != nil {
			return err
		}
	}
	if err := p.addInherited(ctx); err != nil {
		return err
	}
	if err := p.addSiblings(ctx, manifests); err != nil {
		return err
	}
	for _, l := range p.links {
		l.item.link = p.retarget(l)
		l.item.version = l.item.link
	}
	return nil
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
	var ids []string
	for name, e := range entries {
		if e.IsLink() || isManifest(name) {
			ids = append(ids, e.ID)
		}
	}
	blobs, err := s.Blobs(ctx, ids...)
	if err != nil {
		return nil, err
	}
	manifests := map[string][]byte{}
	for name, e := range entries {
		from, to := filepath.Join(p.origin, name), filepath.Join(p.root, name)
		p.python = p.python || strings.HasSuffix(name, ".py")
		switch {
		case !filepath.IsLocal(name):
		case stubs[name]:
			if info, err := os.Stat(from); err == nil && info.Mode().IsRegular() {
				p.addFile(to, from, info, false)
			}
		case e.IsLink() && p.isLinkedDependency(from):
			if err := p.addIgnored(ctx, from, to); err != nil {
				return nil, err
			}
		case e.IsLink():
			p.addLink(to, from, string(blobs[e.ID]), new(item))
		default:
			p.add(to, &item{name: name, version: e.Mode + e.ID})
			if isManifest(name) {
				manifests[from] = blobs[e.ID]
			}
		}
	}
	return manifests, nil
}

// within reports whether path is folder or lies inside it. Both must be clean.
func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}
