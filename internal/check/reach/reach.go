package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/language"
	"github.com/belay/belay/internal/check/runner"
	"github.com/belay/belay/internal/platform/list"
)

// A Reach is what can matter to one check. It reads the project's files only when it has to.
type Reach struct {
	*Project
	check   runner.Check
	outline runner.Outline
	dirs    []string // in which the command starts programs

	// isPart is set for one module of a build, to which the build's list of modules means nothing.
	isPart bool

	followed  bool
	needed    map[string]bool // the modules that it depends on
	named     map[string]bool // the files and folders that its files name
	anyPage   bool            // one of its files has a pattern for pages
	queued    map[string]bool
	unscanned []string
}

// Of returns the reach of a check.
func (p *Project) Of(check runner.Check) *Reach {
	r := &Reach{Project: p, check: check, outline: runner.OutlineOf(check, p.to), dirs: []string{path.Clean(check.Dir)},
		needed: map[string]bool{}, named: map[string]bool{}, queued: map[string]bool{}}
	for _, call := range r.outline.Calls {
		if strings.HasPrefix(call.Dir, "..") {
			call.Dir = "."
		}
		if !slices.Contains(r.dirs, call.Dir) {
			r.dirs = append(r.dirs, call.Dir)
		}
	}
	return r
}

// Has reports whether a change of the file can matter to the check.
func (r *Reach) Has(file string) bool {
	if r.owns(file) || !r.isApart(file) {
		return true
	}
	r.follow()
	for place := range upwards(file) {
		if r.named[place] {
			return true
		}
	}
	fitsPattern := r.anyPage && language.IsProse(file)
	return r.unread || fitsPattern || r.inNeededModule(file) && !r.isPageOf(".", file)
}

// DependsOn reports whether the check has use for the code of another.
func (r *Reach) DependsOn(other *Reach) bool {
	return slices.ContainsFunc(other.dirs, func(dir string) bool {
		holds := func(own string) bool { return own == dir || r.isCustom() && within(own, dir) }
		return slices.ContainsFunc(r.dirs, holds) || slices.ContainsFunc(r.at(dir), func(file string) bool {
			return language.IsSource(file) && other.owns(file) && r.Has(file)
		})
	})
}

// isCustom reports whether the command starts a program that belay cannot follow.
func (r *Reach) isCustom() bool { return len(r.outline.Languages) == 0 }

func (r *Reach) speaks(l *language.Language) bool {
	if r.isCustom() {
		return slices.ContainsFunc(r.dirs, func(dir string) bool {
			return len(r.modules[dir]) == 0 || slices.Contains(r.modules[dir], l)
		})
	}
	return slices.Contains(r.outline.Languages, l)
}

// owns reports whether a file is the check's own: in its folder, and neither a page nor another language's module.
func (r *Reach) owns(file string) bool {
	return slices.Contains(r.outline.Scripts, file) || slices.ContainsFunc(r.dirs, func(dir string) bool {
		return within(dir, file) && (r.isCustom() || !r.isPageOf(dir, file) && !r.inGuestOf(dir, file))
	})
}

// isPageOf reports whether a file is a page or the like, and not among a module's code, where it may be a template.
func (r *Reach) isPageOf(dir, file string) bool {
	if module := r.moduleOf(file); within(dir, module) && module != "" {
		dir = module
	}
	name := strings.TrimPrefix(file, dir+"/")
	isCodeOrTest := language.IsSource(file) || language.InTestFolder(file)
	return r.isAside(file) && !isCodeOrTest && (runner.IsInert(name) || name[0] == '.')
}

// inGuestOf reports whether a file lies in a module below dir which is in none of the check's languages.
func (r *Reach) inGuestOf(dir, file string) bool {
	module := r.moduleOf(file)
	if module == "" || within(module, dir) || holdsParts(strings.TrimPrefix(module, dir+"/")+"/x") {
		return false
	}
	if l := languageOf(file); l != nil && r.speaks(l) {
		return false
	}
	for between := range upwards(module) {
		if between == dir || r.isOurs(between) {
			return between == dir && len(r.modules[module]) > 0
		}
	}
	return false
}

// isOurs reports whether a folder has a manifest in one of the check's languages.
func (r *Reach) isOurs(dir string) bool { return slices.ContainsFunc(r.modules[dir], r.speaks) }

// isApart reports whether a file that the check does not own matters only if the check's files lead to it.
func (r *Reach) isApart(file string) bool {
	module := r.moduleOf(file)
	holds := func(folder string) bool {
		return slices.ContainsFunc(r.dirs, func(dir string) bool { return within(folder, dir) })
	}
	switch l := languageOf(file); {
	case r.isAside(file) && !r.isCustom():
		return r.isPageOf(".", file) || module != "" && !holds(module)
	case module == "":
		return r.isPageOf(".", file) && language.IsProse(file)
	case !holds(module):
		return true
	case l != nil && !r.speaks(l) && !r.isCustom():
		return true
	case holds(path.Dir(file)) || strings.Contains("/"+file, "/."): // tools look for settings in the folders above
		return r.isPageOf(".", file) && language.IsProse(file)
	}
	return !r.isOurs(module) && len(r.modules[module]) > 0
}

func (r *Reach) inNeededModule(file string) bool {
	for dir := range upwards(path.Dir(file)) {
		if r.needed[dir] {
			// A module holds those within it, unless it is one that also holds the check.
			if dir == r.moduleOf(file) || !within(dir, r.dirs[0]) {
				return true
			}
		}
	}
	return false
}

// follow finds all that the command and the check's files lead to.
func (r *Reach) follow() {
	if r.followed {
		return
	}
	r.followed = true
	r.add(r.scan(path.Join(r.dirs[0], "command"), r.check.Command))
	for _, call := range r.outline.Calls {
		r.add(r.scan(path.Join(call.Dir, "command"), strings.Join(call.Argv, " ")))
	}
	for _, file := range r.files {
		isAbove := slices.ContainsFunc(r.dirs, func(dir string) bool { return within(path.Dir(file), dir) })
		isIdle := !r.isCustom() && speaksOfOthers(file) && !slices.Contains(r.outline.Scripts, file)
		if r.owns(file) && !isIdle && !r.isPageOf(".", file) || r.inherits(file, isAbove) {
			r.queue(file)
		}
	}
	for ; len(r.unscanned) > 0; r.unscanned = r.unscanned[1:] {
		r.add(r.mentions(r.unscanned[0]))
	}
}

func (r *Reach) inherits(file string, isAbove bool) bool {
	return isAbove && isInherited(file) && !r.isApart(file)
}

func (r *Reach) queue(files ...string) {
	for _, file := range files {
		if !r.queued[file] {
			r.queued[file], r.unscanned = true, append(r.unscanned, file)
		}
	}
}

// need adds a module, other than one that the check runs in.
func (r *Reach) need(module string) {
	if module == "" || r.needed[module] || slices.Contains(r.dirs, module) {
		return
	}
	r.needed[module] = true
	r.queue(list.Filter(r.at(module), func(file string) bool {
		return r.inNeededModule(file) && !r.isAside(file) && !speaksOfOthers(file)
	})...)
}

// name adds a file or a folder. Code brings its whole module, which it can load.
func (r *Reach) name(place string) {
	if r.named[place] {
		return
	}
	r.named[place] = true
	for _, file := range r.at(place) {
		if languageOf(file) != nil && !r.owns(file) {
			r.need(r.moduleOf(file))
		}
		if !r.isAside(file) {
			r.queue(file)
		}
	}
}
