package golang

import (
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Starters tells which tests of the packages that were read can reach code that starts a program.
func (s *Sources) Starters() func(dir, test string) bool {
	sp := spread{load: s.load, dirs: map[string][]string{}, importers: map[string][]string{}, seed: s.seedStarts}
	read := slices.Sorted(maps.Keys(s.packages))
	s.eachImport(func(importer, importPath, dir string) {
		sp.dirs[importPath], sp.importers[dir] = []string{dir}, append(sp.importers[dir], importer)
	})
	binaries := sp.from(read)
	return func(dir, test string) bool {
		m := binaries[dir]
		return m == nil || m.whole != "" || m.names[test] != ""
	}
}

func (s *Sources) seedStarts(p *pkg, tests bool, m *marks) {
	const cause = "starts"
	for _, f := range part(p.files, tests) {
		// What a blank import registers, such as a driver, is called under other names.
		registersStarter := func(in imported) bool { return in.alias == "_" && s.importsStarter(in.path) }
		if f.opaque || slices.ContainsFunc(f.imports, registersStarter) {
			m.add(startUp, cause)
		}
		starts := func(mention mention) bool {
			return slices.ContainsFunc(f.behind(mention.from), func(importPath string) bool {
				return startsProgram(importPath, mention.name) || s.importsStarter(importPath)
			})
		}
		for _, d := range f.decls {
			if slices.ContainsFunc(d.mentions, starts) {
				m.mark(d, cause)
			}
		}
	}
}

// importsStarter reports whether a dependency may start a program, by its text and that of its imports.
func (s *Sources) importsStarter(importPath string) bool {
	if isStandard(importPath) || strings.HasPrefix(importPath, "golang.org/x/sys/") {
		return false
	}
	if s.starters == nil {
		s.starters = map[string]bool{}
	}
	starts, known := s.starters[importPath]
	if !known {
		s.starters[importPath] = true // until it is known, should imports go in a circle
		starts = s.Dir(importPath) == "" && s.folderStarts(s.Installed(importPath))
		s.starters[importPath] = starts
	}
	return starts
}

func (s *Sources) folderStarts(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		name := entry.Name()
		isBuilt := IsSource(name) && !strings.HasSuffix(name, "_test.go") && !isForWindows(name)
		return isBuilt && s.fileStarts(filepath.Join(dir, name))
	})
}

func isForWindows(name string) bool { return strings.HasSuffix(name, "_windows.go") }

func (s *Sources) fileStarts(name string) bool {
	source, _ := os.ReadFile(name) // no text does not parse
	tree, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		return true
	}
	if tree.Name.Name == "main" {
		return false // a generator, which no package can import
	}
	if strings.Contains(string(source), "os.StartProcess(") {
		return true
	}
	for _, spec := range tree.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // it parsed
		if startsProgram(importPath, "Command") || importPath != "C" && s.importsStarter(importPath) {
			return true
		}
	}
	return false
}
