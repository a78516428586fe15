package javascript

import (
	"path"
	"slices"
	"strings"
)

// An edge is a file's import or load of a module.
type edge struct{ file, from string }

// A graph says who imports what, among the files that tests loaded. It does not know the runner's aliases, so an
// import that is neither relative nor of an installed package may mean any file.
type graph struct {
	relative map[string][]edge // by stem
	aliased  map[string][]edge // by their last word
	vague    []edge            // the same edges
	// recognized has the last words that fit a loaded file.
	recognized map[string]bool
	packages   map[string]string // the names of the project's own, by folder

	computing []string // files that compute the name of a module
	opaque    []string // files without an outline
	rewired   bool     // whether tests reach into modules for their private variables
}

func graphOf(p *project, loaded []string) *graph {
	g := &graph{relative: map[string][]edge{}, aliased: map[string][]edge{}, recognized: map[string]bool{}}
	p.readAll(loaded)
	var installed map[string]bool
	installed, g.packages = p.packages()
	for _, file := range loaded {
		for _, word := range g.wordsFor(file) {
			g.recognized[word] = true
		}
		o := p.outline(file)
		if !o.readable && path.Ext(file) != ".json" {
			g.opaque = append(g.opaque, file)
		}
		for _, from := range o.named() {
			g.rewired = g.rewired || from == "rewire"
			if !isBuiltIn(from) && !installed[packageOf(from)] {
				g.add(p, edge{file, from})
			}
		}
	}
	return g
}

func (g *graph) add(p *project, e edge) {
	switch stem := stemFor(e.file, e.from); {
	case e.from == "":
		g.computing = append(g.computing, e.file)
	case isRelative(e.from):
		g.relative[stem] = append(g.relative[stem], e)
		if p.has(path.Join(stem, "package.json")) {
			g.vague = append(g.vague, e)
		}
	default:
		g.aliased[lastWord(e.from)], g.vague = append(g.aliased[lastWord(e.from)], e), append(g.vague, e)
	}
}

func lastWord(from string) string { return path.Base(withoutExtension(from)) }

// wordsFor lists what an alias for a file is likely to end in: "ui" for "packages/ui/src/index.ts".
func (g *graph) wordsFor(file string) (words []string) {
	for _, stem := range stemsOf(file) {
		words = append(words, path.Base(stem))
		if base := path.Base(stem); base == "src" || base == "lib" {
			stem = path.Dir(stem)
			words = append(words, path.Base(stem))
		}
		if name := g.packages[stem]; name != "" {
			words = append(words, lastWord(name))
		}
	}
	return words
}

// surelyTo lists the relative imports of a file.
func (g *graph) surelyTo(file string) (edges []edge) {
	for _, stem := range stemsOf(file) {
		edges = append(edges, g.relative[stem]...)
	}
	return edges
}

// likelyTo adds the aliases that fit its name.
func (g *graph) likelyTo(file string) []edge {
	edges := g.surelyTo(file)
	for _, word := range g.wordsFor(file) {
		edges = append(edges, g.aliased[word]...)
	}
	return edges
}

// hasUnseenImporter reports whether a file got to some unit by a way that the source does not show, as a set-up
// file, a mock or a framework's plugin does.
func (t *tracing) hasUnseenImporter(file string) bool {
	var importers []string
	for _, e := range t.graph.likelyTo(file) {
		if e.file != file {
			importers = append(importers, e.file)
		}
	}
	return isMock(file) || t.usage.loadedWithout(file, importers)
}

func isMock(file string) bool { return slices.Contains(strings.Split(file, "/"), "__mocks__") }
