package rust

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/check/language"
	"github.com/belay/belay/internal/platform/text"
)

// testFolders hold the targets of a crate that no other crate is built with.
var testFolders = []string{"tests", "benches", "examples"}

// Shared returns the keys that the tests of every crate use.
func (w *Workspace) Shared() []footprint.Key {
	keys := []footprint.Key{{Kind: footprint.Code, Path: w.Dir, Name: membersKey}}
	for _, file := range w.settings() {
		keys = append(keys, footprint.Key{Path: file})
	}
	return keys
}

// Uses returns the keys that a member's tests use, and a program that they start, if any.
func (w *Workspace) Uses(member *Crate) (keys []footprint.Key, starts string) {
	u := &usage{Workspace: w, member: member, keys: map[footprint.Key]bool{}, done: map[[2]string]bool{}}
	for _, dir := range slices.Concat([]string{member.Dir}, member.testsNeed, w.patches) {
		u.crate(w.crates[dir])
	}
	return slices.SortedFunc(maps.Keys(u.keys), func(a, b footprint.Key) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind))
	}), u.starts
}

// A usage gathers what the tests of one member reach.
type usage struct {
	*Workspace
	member *Crate
	keys   map[footprint.Key]bool
	done   map[[2]string]bool // a crate's folder, and a place that was followed for it or ""
	starts string
}

func (u *usage) isNew(c *Crate, place string) bool {
	isNew := !u.done[[2]string{c.Dir, place}]
	u.done[[2]string{c.Dir, place}] = true
	return isNew
}

func (u *usage) crate(c *Crate) {
	if !u.isNew(c, "") {
		return
	}
	for _, place := range u.partsOf(c.Dir) {
		if c == u.member || path.Dir(place) != c.Dir || !slices.Contains(testFolders, path.Base(place)) {
			u.place(c, place, true)
		}
	}
	for _, file := range c.targets {
		u.module(c, file)
	}
	for _, dir := range c.needs {
		u.crate(u.crates[dir])
	}
}

// partsOf lists the files and folders that make up the crate in dir. Pages and other projects are none of them.
func (w *Workspace) partsOf(dir string) []string {
	parts := []string{path.Join(dir, "src"), path.Join(dir, "tests"), path.Join(dir, "build.rs")}
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		entries, _ := fs.ReadDir(w.files, queue[0])
		for _, entry := range entries {
			name := path.Join(queue[0], entry.Name())
			isPage := language.IsProse(name) ||
				slices.Contains([]string{"docs", "doc", ".github", ".belay", ".git"}, entry.Name())
			holdsCrate := slices.ContainsFunc(w.folders(), func(crate string) bool { return within(name, crate) })
			switch {
			case isPage && !w.has(path.Join(name, "mod.rs")), entry.IsDir() && (w.isOutput(name) || w.isProject(name)):
			case holdsCrate:
				queue = append(queue, name)
			default:
				parts = append(parts, name)
			}
		}
	}
	return parts
}

func (w *Workspace) isProject(dir string) bool {
	return slices.ContainsFunc([]string{manifestName, "package.json", "pyproject.toml", "go.mod"}, func(name string) bool {
		return w.has(path.Join(dir, name))
	})
}

// isOutput reports whether a folder is git's, or holds builds or installed packages.
func (w *Workspace) isOutput(dir string) bool {
	return slices.Contains([]string{".git", "node_modules", "__pycache__"}, path.Base(dir)) ||
		within(path.Join(w.Dir, "target"), dir) || w.has(path.Join(dir, "CACHEDIR.TAG")) ||
		w.has(path.Join(dir, "pyvenv.cfg"))
}

// place adds a file or a folder, present or not. If it is built into c, its sources are followed.
func (u *usage) place(c *Crate, place string, built bool) {
	if !fs.ValidPath(place) {
		u.starts = cmp.Or(u.starts, place)
		return
	}
	if built && !u.isNew(c, place) || !built && !u.isNew(c, place+"/") {
		return
	}
	u.keys[footprint.Key{Kind: footprint.Code, Path: place, Name: placeKey}] = true
	found := u.list(place)
	for _, key := range found.keys {
		u.keys[key] = true
		isCode := path.Ext(key.Path) == ".rs" || key.Path == place && language.IsProse(place)
		if built && isCode {
			u.follow(c, key.Path)
		}
	}
	for _, target := range found.links {
		u.place(c, target, built)
	}
}

// module adds a source file, and the folder in which its own modules may lie.
func (u *usage) module(c *Crate, file string) {
	u.place(c, file, true)
	if dir := path.Dir(file); dir != c.Dir && u.has(file) {
		u.place(c, dir, true)
	}
}

func (u *usage) follow(c *Crate, file string) {
	s, known := u.sources[file]
	if !known {
		data, _ := fs.ReadFile(u.files, file)
		s = scan(text.Decode(data))
		u.sources[file] = s
	}
	u.starts = cmp.Or(u.starts, s.starts)
	dir := path.Dir(file)
	for _, name := range s.included {
		u.place(c, join(dir, name), true)
	}
	for _, name := range s.modules {
		u.module(c, join(dir, name))
		if !u.has(join(dir, name)) { // inside an inline module, the path starts deeper
			s.climbs = s.climbs || strings.Contains(name, "..")
		}
	}
	switch {
	case s.climbs:
		u.keys[footprint.Key{Kind: footprint.Code, Path: ".", Name: placeKey}] = true
	case s.lists:
		u.place(c, c.Dir, false)
	}
	for _, word := range s.words {
		u.word(c, dir, word)
	}
}

// word adds what a string in a source may stand for. Tests run in their member's folder.
func (u *usage) word(c *Crate, dir, word string) {
	for _, other := range u.Members {
		if slices.Contains(other.programs, word) {
			u.crate(other)
		}
	}
	for _, base := range slices.Compact([]string{dir, c.Dir, u.member.Dir}) {
		place := path.Join(base, word)
		mayCome := base != dir && fs.ValidPath(place) && (strings.HasPrefix(word, "../") || language.IsProse(word))
		isOutside := !fs.ValidPath(place) && base != dir
		if isOutside || mayCome || u.has(place) && !u.isOutput(place) {
			u.place(c, place, path.Ext(place) == ".rs")
		}
	}
}

// A listing is what lies at a place.
type listing struct {
	keys  []footprint.Key // files and folders, which also stand for the ones that git ignores
	links []string        // where symbolic links lead
}

func (w *Workspace) list(place string) listing {
	found, known := w.listed[place]
	if known {
		return found
	}
	if target, err := fs.ReadLink(w.files, place); err == nil {
		return listing{[]footprint.Key{{Path: place}}, []string{join(path.Dir(place), target)}}
	}
	_ = fs.WalkDir(w.files, place, func(name string, entry fs.DirEntry, err error) error {
		key := footprint.Key{Path: name}
		switch {
		case err != nil:
		case entry.IsDir() && w.isOutput(name):
			return fs.SkipDir
		case entry.IsDir():
			key.Kind = footprint.Folder
		case entry.Type() == fs.ModeSymlink:
			found.links = append(found.links, w.list(name).links...)
		}
		found.keys = append(found.keys, key)
		return nil
	})
	w.listed[place] = found
	return found
}
