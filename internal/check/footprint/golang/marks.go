package golang

import (
	"cmp"
	"maps"
	"slices"
)

// A pkg is the Go files of one folder, whatever their build constraints.
type pkg struct {
	dir   string
	files []*file
	// opaque is set if it has code that cannot be followed: assembly, or a file that git ignores.
	opaque bool
}

// part returns the files of the library alone, or with those of its tests.
func part(files []*file, tests bool) []*file {
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.test && !tests })
}

// isCalled reports whether the package has this name, where an import gives it none.
func (p *pkg) isCalled(name string) bool {
	return slices.ContainsFunc(p.files, func(f *file) bool { return f.pkg == name })
}

// marks are what a cause has reached in a package. Each has that cause as its value.
type marks struct {
	names map[string]string
	whole string // it has reached code that runs at start-up, or that cannot be followed
	some  string // it has reached a declaration, perhaps one without a name
}

func (m *marks) add(name, cause string) {
	m.some = cmp.Or(m.some, cause)
	if name == startUp {
		m.whole = cmp.Or(m.whole, cause)
	} else if m.names[name] == "" {
		m.names[name] = cause
	}
}

// A spread carries marks from declarations to those that mention them.
type spread struct {
	load      func(dir string) *pkg
	dirs      map[string][]string // by import path
	importers map[string][]string // by folder
	seed      func(p *pkg, tests bool, m *marks)

	libraries map[string]*marks
}

// from spreads the seeds of some folders. It returns the marks of each package that it came to, with its tests.
func (s *spread) from(dirs []string) map[string]*marks {
	s.libraries = map[string]*marks{}
	for todo := slices.Clone(dirs); len(todo) > 0; {
		dir := todo[0]
		todo = todo[1:]
		if !s.growLibrary(dir) {
			continue
		}
		for _, importer := range s.importers[dir] {
			if !slices.Contains(todo, importer) {
				todo = append(todo, importer)
			}
		}
	}
	binaries := map[string]*marks{}
	for dir, library := range s.libraries {
		m := &marks{names: maps.Clone(library.names), whole: library.whole, some: library.some}
		s.seed(s.load(dir), true, m)
		s.fill(s.load(dir), true, m)
		binaries[dir] = m
	}
	return binaries
}

// growLibrary reports whether a package has new marks for its importers.
func (s *spread) growLibrary(dir string) bool {
	m, known := s.libraries[dir]
	if !known {
		m = &marks{names: map[string]string{}}
		s.libraries[dir] = m
	}
	names, whole := len(m.names), m.whole
	if !known {
		s.seed(s.load(dir), false, m)
	}
	s.fill(s.load(dir), false, m)
	return len(m.names) > names || m.whole != whole
}

// fill marks the declarations of a package until no more mention a mark.
func (s *spread) fill(p *pkg, tests bool, m *marks) {
	files := part(p.files, tests)
	var open []*decl
	views := map[*file][]view{}
	opaque := p.opaque
	for _, f := range files {
		open, opaque, views[f] = append(open, f.decls...), opaque || f.opaque, s.views(p, f, m)
		for _, v := range views[f] {
			m.whole = cmp.Or(m.whole, v.marks.whole)
		}
	}
	for before := -1; len(open) != before && m.whole == ""; {
		before = len(open)
		open = slices.DeleteFunc(open, func(d *decl) bool {
			cause := d.cause(m, views[d.file])
			if cause != "" {
				m.mark(d, cause)
			}
			return cause != ""
		})
	}
	if opaque {
		m.whole = cmp.Or(m.whole, m.some, s.importedCause(p))
	}
	if tests {
		m.markGrafts(files)
	}
	m.some = cmp.Or(m.some, m.whole)
}

// importedCause goes by the known graph, which also has the imports of files that cannot be read here.
func (s *spread) importedCause(p *pkg) (cause string) {
	for _, dir := range slices.Sorted(maps.Keys(s.libraries)) {
		if slices.Contains(s.importers[dir], p.dir) {
			cause = cmp.Or(cause, s.libraries[dir].some)
		}
	}
	return cause
}

func (m *marks) mark(d *decl, cause string) {
	m.some = cmp.Or(m.some, cause)
	for _, name := range d.names {
		m.add(name, cause)
	}
	if d.early {
		m.add(startUp, cause)
	}
}

// markGrafts marks all tests if a test file has a method on a marked type of the library. Values of
// that type may come through other packages, which know nothing of the method.
func (m *marks) markGrafts(files []*file) {
	grafted := map[string]bool{}
	for _, f := range files {
		for _, d := range f.decls {
			if f.test && d.receiver != "" && m.names[d.receiver] != "" {
				grafted[f.pkg+"."+d.receiver] = true
			}
		}
	}
	for _, f := range part(files, false) {
		for _, d := range f.decls {
			if len(d.names) == 1 && grafted[f.pkg+"."+d.names[0]] {
				m.add(startUp, m.names[d.names[0]])
			}
		}
	}
}

// A view is a package with marks, as a file imports it.
type view struct {
	alias string
	pkg   *pkg
	marks *marks
}

func (s *spread) views(p *pkg, f *file, own *marks) (views []view) {
	for _, in := range f.imports {
		for _, dir := range s.dirs[in.path] {
			if dir == p.dir {
				views = append(views, view{in.alias, p, own})
			} else if m := s.libraries[dir]; m != nil && m.some != "" {
				views = append(views, view{in.alias, s.load(dir), m})
			}
		}
	}
	return views
}

// isMeant reports whether a mention's qualifier stands for a package that is imported under an alias, or none.
func isMeant(p *pkg, alias, from string) bool {
	if from == "" {
		return alias == "."
	}
	return alias == from || alias == "" && p.isCalled(from)
}

// cause returns that of the first mark which a declaration mentions.
func (d *decl) cause(own *marks, views []view) string {
	for _, m := range d.mentions {
		if cause := own.names[m.name]; cause != "" && m.from == "" {
			return cause
		}
		for _, v := range views {
			if cause := v.marks.names[m.name]; cause != "" && isMeant(v.pkg, v.alias, m.from) {
				return cause
			}
		}
	}
	return ""
}
