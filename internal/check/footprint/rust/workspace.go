// Package rust works out, from manifests and sources, what the tests of each crate in a workspace can use.
package rust

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/platform/text"
)

const manifestName = "Cargo.toml"

// A Workspace is the crates that one start of cargo builds. Its paths are relative to the worktree's root.
type Workspace struct {
	Dir     string
	Members []*Crate

	files   fs.FS
	root    manifest
	crates  map[string]*Crate // by folder; the members and their path dependencies
	patches []string          // the folders of crates that stand in for published ones
	sources map[string]source
	listed  map[string]listing
	names   map[string]map[string]bool // by folder
}

// A Crate is one package.
type Crate struct {
	Dir, Name string
	Library   string // the name by which cargo announces its doc-tests

	needs, testsNeed []string // folders of other crates
	targets          []string // the source files that its manifest names
	programs         []string
}

type manifest struct {
	dependencies
	Package struct {
		Name  string
		Build any // a path, or false
	}
	Workspace struct {
		dependencies
		Members, Exclude []string
	}
	Target                    map[string]dependencies
	Patch                     map[string]map[string]any
	Replace                   map[string]any
	Lib                       target
	Bin, Test, Bench, Example []target
}

type dependencies struct {
	Dependencies map[string]any
	Build        map[string]any `toml:"build-dependencies"`
	Dev          map[string]any `toml:"dev-dependencies"`
	OldBuild     map[string]any `toml:"build_dependencies"`
	OldDev       map[string]any `toml:"dev_dependencies"`
}

type target struct{ Name, Path string }

// Load reads the workspace in a folder. It returns nil if a manifest cannot be read, as one outside files cannot.
func Load(files fs.FS, dir string) *Workspace {
	w := &Workspace{Dir: dir, files: files, crates: map[string]*Crate{}, sources: map[string]source{},
		listed: map[string]listing{}, names: map[string]map[string]bool{}}
	var ok bool
	if w.root, ok = w.manifestIn(dir); !ok {
		return nil
	}
	w.patches = w.foldersOf(dir, w.root.Replace)
	for _, patch := range w.root.Patch {
		w.patches = append(w.patches, w.foldersOf(dir, patch)...)
	}
	members := w.listedMembers()
	for queue := slices.Concat(members, w.patches); len(queue) > 0; queue = queue[1:] {
		if w.crates[queue[0]] != nil {
			continue
		}
		c := w.readCrate(queue[0])
		if c == nil {
			return nil
		}
		w.crates[c.Dir] = c
		queue = slices.Concat(queue, c.needs, c.testsNeed)
	}
	for ; len(members) > 0; members = members[1:] {
		if c := w.crates[members[0]]; !slices.Contains(w.Members, c) {
			w.Members = append(w.Members, c)
			members = append(members, slices.DeleteFunc(slices.Concat(c.needs, c.testsNeed), w.excludes)...)
		}
	}
	return w
}

func (w *Workspace) listedMembers() (dirs []string) {
	if w.root.Package.Name != "" {
		dirs = append(dirs, w.Dir)
	}
	for _, pattern := range w.root.Workspace.Members {
		matches, _ := doublestar.Glob(w.files, path.Join(w.Dir, pattern, manifestName))
		for _, file := range matches {
			isNamed := path.Dir(file) == path.Join(w.Dir, pattern)
			if isNamed || !w.excludes(path.Dir(file)) {
				dirs = append(dirs, path.Dir(file))
			}
		}
	}
	return dirs
}

// excludes reports whether a crate is no member, unless the workspace names it.
func (w *Workspace) excludes(dir string) bool {
	return !within(w.Dir, dir) || slices.ContainsFunc(w.root.Workspace.Exclude, func(excluded string) bool {
		return within(path.Join(w.Dir, excluded), dir)
	})
}

func (w *Workspace) manifestIn(dir string) (m manifest, ok bool) {
	data, err := fs.ReadFile(w.files, path.Join(dir, manifestName))
	if err == nil {
		err = toml.Unmarshal([]byte(text.Decode(data)), &m)
	}
	return m, err == nil
}

func (w *Workspace) readCrate(dir string) *Crate {
	m, ok := w.manifestIn(dir)
	if !ok {
		return nil
	}
	c := &Crate{Dir: dir, Name: m.Package.Name, Library: strings.ReplaceAll(cmp.Or(m.Lib.Name, m.Package.Name), "-", "_")}
	tables := []dependencies{m.dependencies}
	for _, forTarget := range m.Target {
		tables = append(tables, forTarget)
	}
	for _, t := range tables {
		c.needs = append(c.needs, w.foldersOf(dir, t.Dependencies, t.Build, t.OldBuild)...)
		c.testsNeed = append(c.testsNeed, w.foldersOf(dir, t.Dev, t.OldDev)...)
	}
	script, _ := m.Package.Build.(string)
	for _, t := range slices.Concat([]target{m.Lib, {Path: script}}, m.Bin, m.Test, m.Bench, m.Example) {
		isProduct := t == m.Lib || t.Path == script || slices.Contains(m.Bin, t)
		inTestFolder := slices.Contains(testFolders, strings.Split(path.Clean(t.Path), "/")[0])
		if t.Path != "" && (isProduct || !inTestFolder) {
			c.targets = append(c.targets, join(dir, t.Path))
		}
	}
	for _, bin := range m.Bin {
		c.programs = append(c.programs, bin.Name)
	}
	if w.has(path.Join(dir, "src/main.rs")) {
		c.programs = append(c.programs, c.Name)
	}
	entries, _ := fs.ReadDir(w.files, path.Join(dir, "src/bin"))
	for _, entry := range entries {
		c.programs = append(c.programs, strings.TrimSuffix(entry.Name(), ".rs"))
	}
	return c
}

// foldersOf returns the folders of the path dependencies in tables of the manifest in dir.
func (w *Workspace) foldersOf(dir string, tables ...map[string]any) (dirs []string) {
	for _, table := range tables {
		for name, value := range table {
			base := dir
			details, _ := value.(map[string]any)
			if details["workspace"] == true {
				details, _ = w.root.Workspace.Dependencies[name].(map[string]any)
				if base = w.Dir; !within(w.Dir, dir) || w.root.Workspace.Dependencies[name] == nil {
					dirs = append(dirs, unknownFolder)
				}
			}
			if folder, ok := details["path"].(string); ok {
				dirs = append(dirs, join(base, folder))
			}
		}
	}
	slices.Sort(dirs)
	return dirs
}

// unknownFolder cannot be read. It stands for a dependency that another workspace declares.
const unknownFolder = "/"

// settings lists the files, present or not, that decide how every crate is built. A member's manifest
// is one, since cargo builds each dependency with the features that any member asks for.
func (w *Workspace) settings() []string {
	files := []string{path.Join(w.Dir, "Cargo.lock"), path.Join(w.Dir, ".config/nextest.toml")}
	for _, start := range append([]string{w.Dir}, w.folders()...) {
		for dir := start; ; dir = path.Dir(dir) {
			for _, name := range []string{manifestName, ".cargo/config", ".cargo/config.toml", "rust-toolchain",
				"rust-toolchain.toml", ".env"} {
				files = append(files, path.Join(dir, name))
			}
			if dir == "." {
				break
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (w *Workspace) folders() (dirs []string) {
	for dir := range w.crates {
		dirs = append(dirs, dir)
	}
	slices.Sort(dirs)
	return dirs
}

// has reads each folder once, since it is asked about every string in the sources.
func (w *Workspace) has(name string) bool {
	dir := path.Dir(name)
	if dir == name || !w.has(dir) {
		return name == "."
	}
	if w.names[dir] == nil {
		w.names[dir] = map[string]bool{}
		entries, _ := fs.ReadDir(w.files, dir)
		for _, entry := range entries {
			w.names[dir][entry.Name()] = true
		}
	}
	return w.names[dir][path.Base(name)]
}

// join is path.Join, but leaves an absolute name as it is.
func join(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
