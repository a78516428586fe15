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
	perhaps string // a file that is gone, and may have been one
}

// goFiles turns the paths that tests use into keys.
type goFiles struct {
	run   *run
	aside []string // folders whose files are not recorded, unless they are the project's
	keys  map[string][]footprint.Key
}

func newGoFiles(r *run) *goFiles {
	aside := []string{r.opts.Temp, r.goModuleCache(), "/tmp", "/var/tmp", "/var/folders", "/private", "/dev", "/proc",
		"/sys", "/run", "/usr/share", "/etc/ssl", "/etc/pki", r.getenv("TMPDIR"), r.goSetting("GOTMPDIR"),
		r.goSetting("GOROOT"), r.goSetting("GOCACHE")}
	for i, dir := range aside {
		aside[i] = filepath.Clean(dir)
	}
	aside = slices.DeleteFunc(aside, func(dir string) bool { return !filepath.IsAbs(dir) })
	return &goFiles{run: r, aside: aside, keys: map[string][]footprint.Key{}}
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

// readLog fails for a log that is not whole. dir is where the binary started.
func (f *goFiles) readLog(content, dir string) (log goLog, ok bool) {
	content, ok = strings.CutPrefix(content, "# test log\n")
	if isCut := content != "" && !strings.HasSuffix(content, "\n"); !ok || isCut || strings.Contains(content, "\x00") {
		return log, false
	}
	home := dir
	seen, folders := map[string]bool{}, map[string]bool{}
	var opened []string
	for line := range strings.Lines(content) {
		action, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		name = filepath.Clean(name)
		if action == "chdir" {
			dir, folders[name] = name, true
		}
		// The folders around the package are always there, and finding the working folder looks at them.
		isAround := action == "stat" && (within(name, home) || name == "/")
		if action == "chdir" || action == "getenv" || isAround || seen[action+name] {
			continue
		}
		seen[action+name], folders[filepath.Dir(name)] = true, true
		log.keys = append(log.keys, f.keysOf(name)...)
		if action == "open" {
			opened = append(opened, name)
		}
	}
	for _, name := range opened {
		if !folders[name] {
			log.noteProgram(name)
		}
	}
	return log, true
}

func (log *goLog) noteProgram(name string) {
	const data = ".json .yaml .yml .toml .txt .md .xml .html .csv .go .mod .sum .golden .pem .log .db .conf .ini " +
		".lock .gz .zip .tar .png .jpg .sql .tmpl"
	if hasWord(strings.Fields(data), filepath.Ext(name)) {
		return
	}
	info, err := os.Stat(name)
	isExecutable := err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
	isTestBinary := err != nil && filepath.Ext(name) == ".test" && strings.Contains(name, "go-build")
	if isExecutable || isTestBinary {
		log.program = cmp.Or(log.program, filepath.Base(name))
	} else if err != nil {
		log.perhaps = "a program"
	}
}
