package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/guard/shell"
)

// disk is what a command line has done to the files so far.
type disk struct {
	contents  map[string]string // of the files that it wrote
	moved     map[string]string // from a new place to the old one
	gone      map[string]bool   // moved away, or copied, so that losing them loses nothing
	repos     map[string]*worktree
	real      map[string]string
	protected []string
	globbed   map[string]bool // deleted by pattern
	deadline  time.Time       // for git
	gits      gitLine
}

// A zone is whose a path is.
type zone int

const (
	inProject zone = iota
	inScratch      // temporary files, caches, a container that is thrown away
	outside
	remote
)

// A target is a path that a command acts on.
type target struct {
	machine string // set if the path is on another one
	zone    zone
	// path is absolute, with the links above it resolved. If vague is set, the
	// target is something in that folder, of which only name may be known.
	path  string
	vague bool
	name  string
	shown string
}

// locate finds what a path, as written, leads to. With through it also follows
// a link at the end, as writing does and deleting does not.
func (j *judge) locate(s *shell.Shell, written string, through bool) target {
	path := s.Abs(written)
	t := target{path: path, name: filepath.Base(path), shown: shell.Show(written)}
	if s.Remote != "" {
		mounted, local := throughMounts(path, s.Mounts)
		if !local {
			t.shown, t.machine = t.shown+" on "+s.Remote, s.Remote
			if t.zone = remote; s.Mounts != nil && mounted == "" || isRemoteScratch(path) {
				t.zone = inScratch
			}
			return t
		}
		path = mounted
	}
	if !shell.Known(path) {
		t.vague, path = true, filepath.Dir(shell.Before(path)+"x")
	}
	if through || t.vague || strings.HasSuffix(written, "/") || strings.HasSuffix(written, "/.") {
		t.path = j.realPath(path)
	} else {
		t.path = filepath.Join(j.realPath(filepath.Dir(path)), filepath.Base(path))
	}
	t.zone = j.zoneOf(t.path, t.vague && shell.Bare(t.name) != "" && t.name != "*")
	return t
}

// throughMounts maps a container's path to this machine. mounted is Unknown
// for a volume, and empty for the container's own files.
func throughMounts(path string, mounts map[string]string) (mounted string, local bool) {
	for inside, here := range mounts {
		if within(path, inside) && here != shell.Unknown {
			return here + path[len(inside):], true
		} else if within(path, inside) || within(inside, path) {
			mounted = shell.Unknown
		}
	}
	return mounted, false
}

// realPath resolves the links in as much of path as exists.
func (j *judge) realPath(path string) string {
	if resolved, ok := j.real[path]; ok || len(path) > 4096 {
		return cmp.Or(resolved, path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		if resolved = path; filepath.Dir(path) != path {
			resolved = filepath.Join(j.realPath(filepath.Dir(path)), filepath.Base(path))
		}
	}
	put(&j.real, path, resolved)
	return resolved
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// within reports whether path is dir or lies under it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && dir != "" && (rest == "" || os.IsPathSeparator(rest[0]))
}

// zoneOf places a real path; with contents, what lies in that folder.
func (j *judge) zoneOf(path string, contents bool) zone {
	project, home := j.realPath(j.Project), j.realPath(j.Home)
	if within(path, project) && !within(home, project) {
		return inProject
	}
	if contents {
		path = filepath.Join(path, "x")
	}
	for _, cache := range [...]string{".cache", "Library/Caches", ".npm/_cacache", ".npm/_npx", ".npm/_logs",
		".gradle/caches", ".m2/repository",
		".cargo/registry", "go/pkg/mod", ".pnpm-store", ".yarn/cache", ".nuget/packages",
		"Library/Developer/Xcode/DerivedData"} {
		if dir := filepath.Join(home, cache); within(path, dir) && (path != dir || strings.Contains(cache, "/")) {
			return inScratch
		}
	}
	if slices.ContainsFunc([]string{"/var/lib/apt/lists", "/var/cache/apt", "/var/cache/apk", "/var/cache/dnf",
		"/var/cache/yum"}, func(dir string) bool { return within(path, dir) }) {
		return inScratch
	}
	for _, temp := range [...]string{"/tmp", "/var/tmp", "/dev/shm", j.Getenv("TMPDIR"), j.Getenv("TEMP")} {
		if !filepath.IsAbs(temp) {
			continue
		}
		if temp = j.realPath(filepath.Clean(temp)); !within(path, temp) || path == temp ||
			within(home, temp) && within(path, home) {
			continue
		}
		// A project or a home that is itself kept there has neighbours, not scratch files.
		top, _, _ := strings.Cut(path[len(temp)+1:], string(filepath.Separator))
		if top = filepath.Join(temp, top); !within(project, top) && !within(home, top) {
			return inScratch
		}
	}
	return outside
}

func isRemoteScratch(path string) bool {
	return slices.ContainsFunc([]string{"/tmp/", "/var/tmp/", "/var/cache/", "/var/lib/apt/lists/"},
		func(dir string) bool { return strings.HasPrefix(path, dir) }) ||
		isDerived(path) || strings.Contains(path, "/.cache/")
}

// isDerived reports whether a path, or a folder on it, is by its name something
// that a build, an install or a run makes again.
func isDerived(path string) bool {
	const folders = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox " +
		".nox .venv venv .eggs htmlcov " +
		"dist build _build target out obj coverage .nyc_output .next .nuxt .svelte-kit .turbo .vite .parcel-cache .cache " +
		".gradle .terraform .dart_tool " +
		"tmp temp .tmp test-results playwright-report storybook-static Pods DerivedData CMakeFiles " +
		".DS_Store Thumbs.db .coverage coverage.xml coverage.out lcov.info .eslintcache nohup.out a.out CMakeCache.txt " +
		"package-lock.json yarn.lock pnpm-lock.yaml poetry.lock uv.lock Cargo.lock Gemfile.lock composer.lock go.sum"
	const endings = ".pyc .pyo .o .obj .class .log .tmp .swp .swo .orig .rej .bak .pid .prof .egg-info .tsbuildinfo " +
		".map .gcda .gcno .sock"
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if shell.Among(name, folders) || shell.Among(filepath.Ext(name), endings) || strings.HasSuffix(name, "~") {
			return true
		}
	}
	return false
}

// isKeptData reports whether a path that git ignores holds, by its name, what
// nothing can make again.
func isKeptData(path string) bool {
	name := filepath.Base(path)
	return !isDerived(path) &&
		(shell.Among(filepath.Ext(name), ".db .sqlite .sqlite3 .dump .md") || strings.Contains(name, ".local") ||
			slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(part string) bool {
				return shell.Among(part, "data pgdata uploads media backups backup notes")
			})) && !strings.HasPrefix(name, "test")
}

// madeHere reports whether this command line or this session made a path.
func (j *judge) madeHere(path string) bool {
	return slices.ContainsFunc(j.decision.Creates, func(made string) bool { return within(path, made) }) ||
		j.Session != nil && j.Session.Created(path)
}

// mostNoted bounds the lists of paths in a Decision.
const mostNoted = 200

// create notes that a path will exist, and returns what is there already, or nil.
func (j *judge) create(t target) os.FileInfo {
	if t.vague || t.zone == remote {
		return nil
	}
	if info, err := os.Lstat(t.path); err == nil {
		return info
	}
	if len(j.decision.Creates) < mostNoted && !slices.Contains(j.decision.Creates, t.path) {
		j.decision.Creates = append(j.decision.Creates, t.path)
	}
	return nil
}
