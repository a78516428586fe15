package basecopy

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/confine"
)

// What links lead to outside the project is copied for each run, up to these
// totals. A link that would exceed them still leads to the original.
const (
	maxLinkedBytes   = 128 << 20
	maxLinkedFiles   = 5_000
	maxLinkedTargets = 64
)

// linkedFolder, under a plan's base, holds the targets that are too far off to have a mirror.
const linkedFolder = ".belay-linked"

// destination returns the real path that a link leads to, which need not exist.
func (l pendingLink) destination() string {
	if filepath.IsAbs(l.target) {
		return realPath(l.target)
	}
	return realPath(filepath.Join(filepath.Dir(l.from), l.target))
}

// addLinked plans a copy of what each planned link leads to outside the project.
// The links of dependencies lead to programs and stores, which work only where they are.
func (p *plan) addLinked(ctx context.Context) error {
	bytes, files, targets := int64(maxLinkedBytes), int64(maxLinkedFiles), maxLinkedTargets
	for i := 0; i < len(p.links); i++ { // a target may hold further links
		l := p.links[i]
		real := l.destination()
		if _, moved := p.moves.path(real); moved || within(p.origin, real) {
			continue
		}
		info, err := os.Stat(real)
		if err == nil && (info.IsDir() || !l.item.installed) {
			p.linkedTo = append(p.linkedTo, real)
		}
		isData := os.IsNotExist(err) || err == nil && holdsData(info)
		if l.item.installed || !isData || targets == 0 || p.holdsWorkplace(real) {
			continue
		}
		found, size, fits := listAll(real, bytes, files)
		if fits {
			bytes, files, targets = bytes-size, files-int64(len(found)), targets-1
			p.addTarget(real, found)
		}
	}
	return ctx.Err()
}

// holdsData tells folders and plain files from programs and devices.
func holdsData(info fs.FileInfo) bool {
	return info.IsDir() || info.Mode().IsRegular() && info.Mode()&0o111 == 0
}

// listAll returns all that is at path, and its size, unless that exceeds a limit or cannot be read.
func listAll(path string, maxBytes, maxFiles int64) (all []found, size int64, fits bool) {
	fits = true
	_ = filepath.Walk(path, func(from string, info fs.FileInfo, err error) error {
		if os.IsNotExist(err) {
			return nil
		}
		// A .git file would lead git from the copy back to the real repository.
		if err == nil && (info.IsDir() || info.Name() != ".git") {
			all, size = append(all, found{from: from, info: info}), size+info.Size()
		}
		if fits = err == nil && size <= maxBytes && int64(len(all)) <= maxFiles; !fits {
			return fs.SkipAll
		}
		return nil
	})
	return all, size, fits
}

// addTarget plans the copy of what was found at real.
func (p *plan) addTarget(real string, all []found) {
	place := p.mirror(real)
	if !within(real, p.top) {
		place = filepath.Join(p.base, linkedFolder, strings.TrimPrefix(real, filepath.VolumeName(real)))
	}
	p.moves.add(real, place)
	p.addFolder(filepath.Dir(place))
	for _, f := range all {
		to, it := place+f.from[len(real):], &item{from: f.from, info: f.info, version: stamp(f.info), linked: true}
		if f.info.IsDir() {
			p.addFolder(to)
		} else if f.info.Mode().IsRegular() {
			p.add(to, it)
		} else if target, err := os.Readlink(f.from); err == nil {
			p.addLink(to, f.from, target, it)
		}
	}
}

// workplaces are the folders in which any run must be able to write.
func (p *plan) workplaces() []string {
	folders := []string{p.dir, realPath(os.TempDir())}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = append(folders, realPath(cache))
	}
	return folders
}

func (p *plan) holdsWorkplace(folder string) bool {
	return slices.ContainsFunc(p.workplaces(), func(place string) bool { return within(place, folder) })
}

// originals returns what a run in the copy must not change: the project, its
// repository, all else that was copied, and what the project's links lead to.
func (p *plan) originals() confine.Rules {
	rules := confine.Rules{Protected: []string{p.origin, p.repo.GitDir, p.repo.CommonDir}, Open: p.workplaces()}
	others := slices.Clone(p.linkedTo)
	for _, mv := range p.moves {
		others = append(others, mv.from)
	}
	for _, path := range others {
		if real := realPath(path); !within(p.origin, real) && !slices.Contains(rules.Open, real) {
			rules.Protected = append(rules.Protected, real)
		}
	}
	return rules
}
