package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/footprint"
)

// A goLog is what the tests of a package opened, from the log that Go keeps for its own cache.
// That log has a started program as an opened file.
type goLog struct {
	keys    []footprint.Key
	program string // one that was started
	// A program that a test has made is gone by now. It counts if a file is gone, and something hints at a program.
	gone, hint bool
}

// goFiles turns the paths that tests use into keys.
type goFiles struct {
	run   *run
	aside []string // folders whose files are not recorded, unless they are the project's
	keys  map[string][]footprint.Key
	kinds map[string]goKind
}

func newGoFiles(r *run) *goFiles {
	aside := []string{r.opts.Temp, r.goModuleCache(), "/tmp", "/var/tmp", "/var/folders", "/private", "/dev", "/proc",
		"/sys", "/run", "/usr/share", "/etc/ssl", "/etc/pki", r.getenv("TMPDIR"), r.goSetting("GOTMPDIR"),
		r.goSetting("GOROOT"), r.goSetting("GOCACHE")}
	for i, dir := range aside {
		aside[i] = filepath.Clean(dir)
	}
	aside = slices.DeleteFunc(aside, func(dir string) bool { return !filepath.IsAbs(dir) })
	return &goFiles{run: r, aside: aside, keys: map[string][]footprint.Key{}, kinds: map[string]goKind{}}
}

// keysOf takes an absolute path. A link stands for itself and for what it leads to.
func (f *goFiles) keysOf(name string) []footprint.Key {
	keys, known := f.keys[name]
	if known {
		return keys
	}
	info, err := os.Stat(name)
	real, _ := filepath.EvalSymlinks(name)
	for _, form := range slices.Compact([]string{name, cmp.Or(real, name)}) {
		rel := f.run.relative(f.run.dir, form)
		if filepath.IsAbs(rel) && slices.ContainsFunc(f.aside, func(dir string) bool { return within(dir, form) }) {
			continue
		}
		if err == nil && info.IsDir() {
			keys = append(keys, footprint.Key{Kind: footprint.Folder, Path: rel})
		} else {
			keys = append(keys, footprint.Key{Path: rel})
		}
	}
	f.keys[name] = keys
	return keys
}

// readLog fails for a log that is not whole. home is where the binary started.
func (f *goFiles) readLog(content, home string) (log goLog, ok bool) {
	content, ok = strings.CutPrefix(content, "# test log\n")
	if isCut := content != "" && !strings.HasSuffix(content, "\n"); !ok || isCut || strings.Contains(content, "\x00") {
		return log, false
	}
	dir, relative := home, "" // relative is the latest such path that was opened
	seen := map[string]bool{}
	for line := range strings.Lines(content) {
		action, given, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name := filepath.Clean(given)
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		switch action {
		case "chdir":
			dir = name
		case "stat":
			// A program's folder is looked at as it starts, and its path may be relative to that.
			if relative != "" && f.kindOf(filepath.Join(name, relative)) == goProgram {
				log.noteOpened(relative, goProgram)
			}
			log.keys = append(log.keys, f.keysOfStat(name, home)...)
		case "open":
			if !filepath.IsAbs(given) {
				relative = given
			}
			if !seen[name] {
				seen[name], log.keys = true, append(log.keys, f.keysOf(name)...)
				log.noteOpened(name, f.kindOf(name))
			}
		}
	}
	return log, true
}

// keysOfStat is keysOf for a path of which a test only learns whether and what it is.
func (f *goFiles) keysOfStat(name, home string) []footprint.Key {
	if within(name, home) || name == "/" || filepath.Base(name) == ".git" { // these are always there
		return nil
	}
	keys := slices.Clone(f.keysOf(name))
	for i := range keys {
		keys[i].Kind = footprint.File
	}
	return keys
}

// A goKind says whether a file can be a program.
type goKind int

const (
	goData goKind = iota + 1
	goAbsent
	goCode    // it has a program's content, so a copy could be started
	goProgram // it may also be executed
)

func (f *goFiles) kindOf(name string) goKind {
	if f.kinds[name] == 0 {
		f.kinds[name] = readGoKind(name)
	}
	return f.kinds[name]
}

func readGoKind(name string) goKind {
	info, err := os.Stat(name)
	if err != nil {
		return goAbsent
	}
	if !info.Mode().IsRegular() {
		return goData
	}
	file, err := os.Open(name)
	start := make([]byte, 4)
	if err == nil {
		_, _ = file.Read(start) // a short file leaves zeros
		file.Close()
	}
	switch {
	case err == nil && !hasAnyPrefix(string(start), "#!", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90"):
		return goData
	case info.Mode()&0o111 == 0:
		return goCode
	}
	return goProgram
}

func (log *goLog) noteOpened(name string, kind goKind) {
	isTestBinary := kind == goAbsent && filepath.Ext(name) == ".test" && strings.Contains(name, "go-build")
	if kind == goProgram || isTestBinary {
		log.program = cmp.Or(log.program, filepath.Base(name))
	}
	log.gone = log.gone || kind == goAbsent
	log.hint = log.hint || kind == goCode || name == os.DevNull // os/exec opens that for a stream that is not set
}
