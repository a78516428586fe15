package reach

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/check/language"
)

// This file reads text in any language for the paths and the modules that it names. It errs toward naming.

var (
	// joint is what stands between the parts of a path in join("a", "b") and in Path("a") / "b".
	joint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`["']\)?\s*(?:,|/|\.\w+\()\s*["']`) })
	// variable is a gap in a string, which may be filled with a folder.
	variable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[$#]?\{[\w.]*\}|\$\(\w+\)|\$\w+|<rootDir>|%[sv]`)
	})
)

// gap stands for a variable.
const gap = "*"

// A line is one line of a file that is being read.
type line struct {
	file    string
	isCode  bool // in which a bare word names nothing
	imports bool
	// fromFile is set if its relative paths start at the file, and not in the folder of the command.
	fromFile bool
	// lists is set where a build names its modules or their versions, and stillLists if the next line goes on with that.
	lists, stillLists bool
}

// A mention is a word that may name a part of the project.
type mention struct {
	line
	word string
}

// mentions reads a file once for all checks.
func (p *Project) mentions(file string) []mention {
	all, known := p.mentioned[file]
	if !known {
		for _, content := range p.versions(file) {
			all = append(all, p.scan(file, content)...)
		}
		p.mentioned[file] = all
	}
	return all
}

func (p *Project) scan(file, content string) (all []mention) {
	if strings.Contains(content[:min(len(content), 8000)], "\x00") {
		return nil
	}
	l := line{file: file, isCode: language.Testable(file) != nil}
	if strings.Contains(content, "--show-toplevel") {
		all = append(all, mention{l, strings.Repeat("../", strings.Count(file, "/")+1)})
	}
	seen := map[mention]bool{}
	for text := range strings.Lines(content) {
		l.next(strings.TrimSpace(text))
		for _, word := range l.words(text) {
			if m := (mention{l, word}); !seen[m] && p.mayName(m) {
				seen[m], all = true, append(all, m)
			}
		}
	}
	return all
}

func (l *line) next(text string) {
	l.imports = hasPrefix(text, "import ", "from ", "} from ", "export * ", "require") ||
		strings.HasPrefix(text, "export {") && strings.Contains(text, " from ")
	l.fromFile = l.imports || containsAny(text, "require(", "__dirname", "import.meta", "__dir__", "__DIR__", "__file__")
	switch name := path.Base(l.file); {
	case strings.HasPrefix(name, "settings.gradle"):
		l.lists = true
	case name == "pom.xml":
		manages := l.stillLists || text == "<dependencyManagement>"
		l.lists = manages || hasPrefix(text, "<module", "<subproject") && !strings.Contains(text, "<dependenc")
		l.stillLists = manages && !strings.Contains(text, "</dependencyManagement")
	}
}

// mayName passes over most words at little cost.
func (p *Project) mayName(m mention) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(m.word, "/"+gap), "/")
	if first != "" && (first[0] == '.' || p.parts()[first]) {
		return true
	}
	return strings.Contains(m.word, "..") || isPagePattern(m.word) || len(p.modulesCalled(m)) > 0
}

func isPagePattern(word string) bool {
	ending := word[strings.LastIndex(word, gap)+1:]
	return ending == path.Ext(ending) && language.IsProse(ending)
}

// words returns those of a line that could be a path or a module's name.
func (l line) words(text string) (words []string) {
	if containsAny(text, "{", "$", "<root", "%") {
		text = variable().ReplaceAllLiteralString(text, gap)
	}
	if strings.Count(text, `"`)+strings.Count(text, "'") >= 4 {
		text += " " + joint().ReplaceAllLiteralString(text, "/")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, `\\`, "/"), `\`, "/")
	quoted, start := !l.isCode || l.imports || strings.HasPrefix(text, "//go:embed"), 0
	for i := 0; i <= len(text); i++ {
		if i < len(text) && isPathByte(text[i]) {
			continue
		}
		word := text[start:i]
		looksLikePath := strings.Contains(word, "/") || language.IsProse(word)
		if word != "" && len(word) < 400 && (quoted || looksLikePath) {
			words = append(words, word)
		}
		start, quoted = i+1, quoted || i < len(text) && strings.IndexByte("\"'`", text[i]) >= 0
	}
	return words
}

func isPathByte(b byte) bool {
	isLetter := b|0x20 >= 'a' && b|0x20 <= 'z'
	return isLetter || b >= 0x80 || strings.IndexByte("0123456789._-/@*", b) >= 0
}

func (r *Reach) add(mentions []mention) {
	for _, m := range mentions {
		if m.lists && r.isPart {
			continue
		}
		r.anyPage = r.anyPage || isPagePattern(m.word)
		for _, module := range r.modulesCalled(m) {
			r.need(module)
		}
		r.path(m.line, m.word)
	}
}

// path adds what a word names as a path.
func (r *Reach) path(l line, word string) {
	parts := strings.Split(word, "/")
	up := 0 // the number of parts up to the last ".."
	for i, part := range parts {
		if part == ".." {
			up = i + 1
		}
	}
	tail := parts[up:]
	for len(tail) > 0 && strings.Trim(tail[0], "."+gap) == "" {
		tail = tail[1:]
	}
	if i := slices.IndexFunc(tail, func(part string) bool { return strings.Contains(part, gap) }); i >= 0 {
		tail = tail[:i]
	}
	switch name := path.Join(tail...); {
	case name == "" && up > 0:
		r.climb(l, path.Join(slices.DeleteFunc(parts[:up], func(part string) bool { return part != ".." })...))
	case name == "":
	case l.fromFile && strings.HasPrefix(word, ".") && r.nameAll(r.find(path.Join(path.Dir(l.file), word))):
	case l.imports && up == 0 && len(parts) == 1: // a package, and no path
	default:
		// "/api/users" is more likely an address than a file that git ignores.
		r.relativePath(l, name, up > 0, up > 0 || word[0] != '/')
	}
}

// modulesCalled returns the modules that go by a word, or by its first parts.
func (p *Project) modulesCalled(m mention) (modules []string) {
	word := normal(m.word)
	for end := range len(word) + 1 {
		if end < len(word) && strings.IndexByte("/.@", word[end]) < 0 {
			continue
		}
		modules = append(modules, p.names()[word[:end]]...)
		loadable := p.names()[path.Ext(m.file)+" "+word[:end]]
		if len(loadable) > 0 && !slices.Contains(loadable, p.moduleOf(m.file)) {
			modules = append(modules, loadable...)
		}
	}
	return modules
}

// climb adds the folder that a path of dots alone leads to, if that lies outside the file's module.
func (r *Reach) climb(l line, dots string) {
	starts := []string{path.Dir(l.file)}
	if !l.fromFile {
		starts = append(starts, r.dirs...)
	}
	for _, start := range starts {
		place := path.Join(start, dots)
		if strings.HasPrefix(place, "..") {
			place = "."
		}
		if module := r.moduleOf(l.file); module == "" || !within(module, place) {
			r.name(place)
		}
	}
}

// relativePath adds what a path names from the file's folder, the command's, or any above them. Unless it
// goes up, the nearest is meant. If partly is set, a folder on its way counts where the rest is missing.
func (r *Reach) relativePath(l line, name string, goesUp, partly bool) {
	for ; name != "."; name = path.Dir(name) {
		found := r.nameAbove(path.Dir(l.file), name, goesUp)
		for _, dir := range r.dirs {
			if !within(dir, l.file) {
				found = r.nameAbove(dir, name, goesUp) || found
			}
		}
		if found || !partly {
			return
		}
	}
}

func (r *Reach) nameAbove(start, name string, all bool) (found bool) {
	for dir := range upwards(start) {
		if found = r.nameAll(r.find(path.Join(dir, name))) || found; found && !all {
			break
		}
	}
	return found
}

func (r *Reach) nameAll(places []string) bool {
	for _, place := range places {
		r.name(place)
	}
	return len(places) > 0
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
