package shell

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Lister is an Observer that lets find look through folders. Without one, or
// where it declines, what find would list is Unknown.
type Lister interface {
	// Lists reports whether the files that find selects under dir matter one by one.
	Lists(s *Shell, dir string) bool
}

// A predicate is one test of find. A test that is not understood passes.
type predicate func(path string, entry fs.DirEntry) bool

// finder reads find's expression.
type finder struct {
	args               []string
	actions            [][]string // each a command with {} in it
	minDepth, maxDepth int
	names              []string // the patterns that select by name
	prints             bool
	prune, selected    bool // what the expression did to the latest entry
}

func (c *Call) find() {
	args := c.Args
	for len(args) > 0 && Among(args[0], "-H -L -P -E -x") {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if n < 0 {
		n = len(args)
	}
	roots := args[:n]
	if n == 0 {
		roots = []string{"."}
	}
	f := &finder{args: args[n:], maxDepth: 1 << 20}
	if len(f.args) > 1000 {
		c.overrun = true
		return
	}
	test := f.or()
	here := c.With(nil)
	here.Shell = c.sub() // the list is made later, maybe after a cd
	listing := c.deferListing(func() []string { return here.found(f, test, roots) })
	c.Out = ""
	if len(f.actions) == 0 || f.prints {
		c.Out = listing + "\n"
	}
	for _, action := range f.actions {
		if len(action) > 0 {
			c.Out += c.forEach(action, "{}", []string{listing})
		}
	}
}

// found lists what find selects. Where it cannot look, it gives paths with Unknown in them.
func (c *Call) found(f *finder, test predicate, roots []string) (paths []string) {
	lister, _ := c.observer.(Lister)
	for _, root := range roots {
		vague := []string{root + "/" + Unknown}
		if len(f.names) > 0 {
			vague = nil
			for _, name := range f.names {
				vague = append(vague, root+"/"+Unknown+"/"+name)
			}
		}
		if c.Remote != "" || !Known(root) || lister == nil || !lister.Lists(c.Shell, root) {
			paths = append(paths, vague...)
		} else if listed, whole := f.walk(c.Abs(root), root, test); whole {
			paths = append(paths, listed...)
		} else {
			paths = append(paths, vague...)
		}
	}
	return paths
}

func (f *finder) walk(dir, root string, test predicate) (paths []string, whole bool) {
	const maxEntries = 50_000
	seen := 0
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		seen++
		if seen > maxEntries {
			return fs.SkipAll
		}
		if err != nil {
			return nil // like find, go on past what cannot be read
		}
		rel := filepath.ToSlash(file[len(dir):])
		depth, shown := strings.Count(rel, "/"), strings.TrimSuffix(root, "/")+rel
		f.prune, f.selected = false, false
		if depth >= f.minDepth && (test(shown, entry) && !f.hasAction() || f.selected) {
			paths = append(paths, shown)
		}
		isDependencies := depth > 0 && entry.Name() == "node_modules"
		if entry.IsDir() && (f.prune || depth >= f.maxDepth || isDependencies) {
			return fs.SkipDir
		}
		return nil
	})
	return paths, seen <= maxEntries
}

func (f *finder) hasAction() bool { return len(f.actions) > 0 || f.prints }

func (f *finder) next() (arg string) {
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	return arg
}

func (f *finder) or() predicate {
	left := f.and()
	if len(f.args) == 0 || !Among(f.args[0], "-o -or") {
		return left
	}
	f.next()
	right := f.or()
	return func(p string, e fs.DirEntry) bool { return left(p, e) || right(p, e) }
}

func (f *finder) and() predicate {
	var all []predicate
	for len(f.args) > 0 && !Among(f.args[0], "-o -or )") {
		all = append(all, f.test(false))
	}
	return func(p string, e fs.DirEntry) bool {
		return !slices.ContainsFunc(all, func(test predicate) bool { return !test(p, e) })
	}
}

func (f *finder) test(negated bool) predicate {
	decides := func(test predicate) predicate {
		return func(p string, e fs.DirEntry) bool { return test(p, e) != negated }
	}
	selects := func(string, fs.DirEntry) bool { f.selected = true; return true }
	switch arg := f.next(); arg {
	case "!", "-not":
		return f.test(!negated)
	case "(":
		defer f.next()
		known := len(f.names)
		inner := f.or()
		if negated {
			f.names = f.names[:known]
		}
		return decides(inner)
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		pattern := f.next()
		byName := strings.HasSuffix(arg, "name") && arg != "-wholename"
		if byName && !negated {
			f.names = append(f.names, pattern)
		}
		return decides(func(p string, _ fs.DirEntry) bool {
			if byName {
				p = path.Base(p)
			}
			// In find's patterns a star also matches a slash.
			p, want := strings.ReplaceAll(p, "/", "\x01"), strings.ReplaceAll(pattern, "/", "\x01")
			if arg[1] == 'i' {
				p, want = strings.ToLower(p), strings.ToLower(want)
			}
			ok, err := path.Match(want, p)
			return ok || err != nil || !Known(pattern)
		})
	case "-type":
		kind := f.next()
		return decides(func(_ string, e fs.DirEntry) bool { return hasType(e, kind) })
	case "-empty": // nothing in them to lose
		return decides(func(string, fs.DirEntry) bool { return false })
	case "-maxdepth":
		f.maxDepth = number(f.next())
	case "-mindepth":
		f.minDepth = number(f.next())
	case "-prune":
		return func(string, fs.DirEntry) bool { f.prune = true; return true }
	case "-print", "-print0":
		f.prints = true
		return selects
	case "-delete":
		f.actions = append(f.actions, []string{"rm", "-d", "--", "{}"})
		return selects
	case "-exec", "-execdir", "-ok", "-okdir":
		var command []string
		for word := f.next(); word != ";" && word != "+" && (word != "" || len(f.args) > 0); word = f.next() {
			command = append(command, word)
		}
		f.actions = append(f.actions, command)
		return selects
	default:
		if len(f.args) > 0 && Among(arg, "-mtime -mmin -atime -amin -ctime -cmin -size -newer -newermt -user -group -perm "+
			"-regex -iregex -printf -links -lname -xtype -regextype") {
			f.next()
		}
	}
	return func(string, fs.DirEntry) bool { return true }
}

// hasType reports whether an entry is of a type that the letters of -type name.
func hasType(e fs.DirEntry, letters string) bool {
	switch {
	case e.IsDir():
		return strings.Contains(letters, "d")
	case e.Type().IsRegular():
		return strings.Contains(letters, "f")
	}
	return e.Type()&fs.ModeSymlink != 0 && strings.Contains(letters, "l")
}

func number(s string) (n int) {
	for _, r := range s[:min(len(s), 6)] {
		n = n*10 + int(r-'0')
	}
	return n
}
