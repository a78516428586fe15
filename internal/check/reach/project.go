// Package reach says which files of a project can matter to a check, from its modules and what they name.
// It needs no footprints, and so serves every runner and every custom command.
package reach

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/check/language"
	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/text"
)

// A Project is the modules of a worktree, in one tree or across a change.
type Project struct {
	from, to footprint.Tree
	changed  map[string]bool
	isAside  func(file string) bool
	files    []string // of both trees, sorted
	// modules has the folders that hold a manifest or a check, with the languages of the manifests.
	modules map[string][]*language.Language
	names   func() map[string][]string // the modules that go by each name
	// parts has each name of a file or a folder, also up to each of its dots.
	parts     func() map[string]bool
	mentioned map[string][]mention // by file
	unread    bool                 // a file could not be read, so nothing is known
}

// NewProject finds the modules. isAside tells the files that matter only to a test which reads them, such as pages.
func NewProject(change footprint.Change, checks []runner.Check, isAside func(file string) bool) *Project {
	p := &Project{from: change.From, to: change.To, isAside: isAside, changed: map[string]bool{},
		modules: map[string][]*language.Language{}}
	p.files = slices.Clone(p.to.Files())
	for _, file := range change.Files {
		p.changed[file.Path], p.files = true, append(p.files, file.Path)
	}
	slices.Sort(p.files)
	p.files = slices.Compact(p.files)
	for _, c := range checks {
		p.modules[path.Clean(c.Dir)] = nil
	}
	for _, file := range p.files {
		if l := manifestOf(file); l != nil && !language.InTestFolder(file) {
			p.modules[path.Dir(file)] = append(p.modules[path.Dir(file)], l)
		}
	}
	p.names = sync.OnceValue(p.findNames)
	p.parts, p.mentioned = sync.OnceValue(p.findParts), map[string][]mention{}
	return p
}

func (p *Project) findParts() map[string]bool {
	parts := map[string]bool{}
	for _, file := range p.files {
		for part := range strings.SplitSeq(file, "/") {
			for ; !parts[part]; part = strings.TrimSuffix(part, path.Ext(part)) {
				parts[part] = true
			}
		}
	}
	return parts
}

func (p *Project) findNames() map[string][]string {
	names := map[string][]string{}
	add := func(name, dir string) {
		if name = normal(name); name != "" && name != "." && !slices.Contains(names[name], dir) {
			names[name] = append(names[name], dir)
		}
	}
	for dir := range p.modules {
		add(path.Base(dir), dir)
	}
	for _, file := range p.files {
		dir := p.moduleOf(file)
		if name := importName(dir, file); name != "" && dir != "" {
			add(path.Ext(file)+" "+name, dir)
		}
		if manifestOf(file) != nil && dir == path.Dir(file) {
			for _, content := range p.versions(file) {
				for _, name := range declaredNames(file, content) {
					add(name, dir)
				}
			}
		}
	}
	return names
}

// moduleOf returns the folder of the innermost module that holds a file, or "".
func (p *Project) moduleOf(file string) string {
	for dir := range upwards(path.Dir(file)) {
		if _, isModule := p.modules[dir]; isModule {
			return dir
		}
	}
	return ""
}

// versions returns the text that a file has in each tree. That of a link is its target, as a string.
func (p *Project) versions(file string) (texts []string) {
	trees := []footprint.Tree{p.to}
	if p.changed[file] {
		trees = append(trees, p.from)
	}
	for _, tree := range trees {
		if _, has := slices.BinarySearch(tree.Files(), file); has {
			if target := linkIn(tree, file); target != "" {
				texts = append(texts, strconv.Quote(target))
				continue
			}
			data, err := tree.ReadFile(file)
			p.unread = p.unread || err != nil
			texts = append(texts, text.Decode(data))
		}
	}
	return texts
}

// linkIn returns where a symbolic link leads, and "" for any other file.
func linkIn(tree footprint.Tree, file string) (target string) {
	if links, ok := tree.(interface{ Link(name string) string }); ok {
		return links.Link(file)
	}
	return ""
}

// startingWith returns the files whose path starts with prefix.
func (p *Project) startingWith(prefix string) []string {
	from, _ := slices.BinarySearch(p.files, prefix)
	to, _ := slices.BinarySearch(p.files, prefix+"\xff")
	return p.files[from:to]
}

// at returns the file of that name, or those below the folder.
func (p *Project) at(place string) []string {
	if place == "." {
		return p.files
	}
	if i, isFile := slices.BinarySearch(p.files, place); isFile {
		return p.files[i : i+1]
	}
	return p.startingWith(place + "/")
}

// find returns the places that a path stands for: itself, or the sources that it names without their extension.
func (p *Project) find(place string) []string {
	if len(p.at(place)) > 0 {
		return []string{place}
	}
	stem := strings.TrimSuffix(place, ".js") // TypeScript's way to name a .ts file
	return slices.DeleteFunc(slices.Clone(p.startingWith(stem+".")), func(file string) bool {
		return path.Dir(file) != path.Dir(place) || !language.IsSource(file) && path.Ext(file) != ".json"
	})
}
