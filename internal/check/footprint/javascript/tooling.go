package javascript

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/belay/belay/internal/check/language"
)

// isConfig reports whether a source file is named like one that some tool finds and loads by itself.
func isConfig(file string) bool {
	base := path.Base(file)
	return strings.HasPrefix(base, ".") || containsAny(base, ".config.", ".conf.", "-preset.") || language.IsSetting(file)
}

// configuresTests reports whether a file has settings of a test runner, or of its compiler.
func configuresTests(file string) bool {
	base := path.Base(file)
	isSettings := isConfig(file) || path.Ext(base) == ".json"
	return isManifest(file) || isSettings && containsAny(base, "jest", "vite", "mocha", "babel")
}

// findTooling lists the source that a runner may load outside any test, where no footprint shows it: its
// settings, the files that they name, such as a global set-up or a transformer, and all that those import.
func (t *tracing) findTooling() map[string]bool {
	found := map[string]bool{}
	var add func(file string)
	add = func(file string) {
		if found[file] {
			return
		}
		found[file] = true
		for _, from := range t.from.outline(file).named() {
			for _, target := range t.from.resolve(file, from) {
				add(target)
			}
		}
	}
	for _, file := range t.from.Files() {
		isSetUp := t.usage.isLoaded(file) && !strings.Contains(path.Base(file), "config")
		if !configuresTests(file) || isSetUp {
			continue
		}
		if isSource(file) {
			add(file)
		}
		for _, named := range t.namedBy(file) {
			if !t.usage.isLoaded(named) && !language.IsTestFile(named) {
				add(named)
			}
		}
	}
	return found
}

var settingsWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w@.!<>/-]+)(["']?\s*:)?`) })

// namedBy lists the source files whose paths are in a settings file, other than as something to build or measure.
func (t *tracing) namedBy(file string) (files []string) {
	settings := t.from.outline(file).source
	if isManifest(file) {
		settings = ""
		for name, value := range t.from.felt(file) {
			if containsAny(name, "jest", "mocha", "babel") || isScriptOfRunner(name, value) {
				settings += " field: " + value
			}
		}
	}
	listing := false
	for _, match := range settingsWord().FindAllStringSubmatch(settings, -1) {
		word := strings.TrimPrefix(match[1], "<rootDir>")
		if match[2] != "" {
			listing = containsAny(strings.ToLower(word), "include", "exclude", "ignore", "coveragefrom", "entry", "input")
		} else if !listing && strings.ContainsAny(word, "./") && strings.Trim(word, "./") != "" {
			for _, dir := range []string{path.Dir(file), t.Dir, "."} {
				files = append(files, t.from.byStem[withoutExtension(path.Join(dir, word))]...)
			}
		}
	}
	return files
}

func isScriptOfRunner(field, command string) bool {
	return strings.HasPrefix(field, "scripts.") && containsAny(command, "jest", "vitest", "mocha", "--test")
}
