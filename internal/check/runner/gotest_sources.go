package runner

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/belay/belay/internal/check/footprint/golang"
)

// goSourcesOf tells package golang where the imports of a call's packages lie.
func (r *run) goSourcesOf(dir string, folders []goFolder) *golang.Sources {
	modules := goModules(dir, r.opts.Root)
	var manifests []string
	for _, parent := range upwards(dir, r.opts.Root) {
		manifests = append(manifests, filepath.Join(parent, "go.work"))
	}
	for _, folder := range folders {
		home := filepath.Dir(folder.module)
		inside := strings.TrimPrefix(filepath.ToSlash(folder.dir), filepath.ToSlash(home))
		modules[strings.TrimSuffix(folder.importPath, inside)] = home
	}
	for _, home := range modules {
		manifests = append(manifests, filepath.Join(home, "go.mod"))
	}
	slices.Sort(manifests)
	required := map[string]string{}
	for _, manifest := range manifests {
		readGoRequirements(manifest, modules, required)
	}
	sources := &golang.Sources{Root: r.opts.Root, Module: golang.Module(r.relative(dir, folders[0].module)),
		Modules: map[string]string{}}
	for module, home := range modules {
		sources.Modules[module] = r.relative(dir, home)
	}
	cache := r.goModuleCache()
	sources.Installed = func(importPath string) string {
		if vendored := filepath.Join(filepath.Dir(folders[0].module), "vendor", importPath); exists(vendored) {
			return vendored
		}
		for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
			if version := required[module]; version != "" {
				return filepath.Join(cache, inGoCache(version), importPath[len(module):])
			}
		}
		return ""
	}
	return sources
}

// readGoRequirements adds the modules that a go.mod or go.work replaces by folders to local, and the
// others to required, as "path@version".
func readGoRequirements(manifest string, local goModuleFolders, required map[string]string) {
	content := readText(manifest)
	for _, line := range goDirectiveLines(content, "require") {
		if words := strings.Fields(strings.ReplaceAll(line, `"`, "")); len(words) == 2 {
			required[words[0]] = cmp.Or(required[words[0]], words[0]+"@"+words[1])
		}
	}
	for _, line := range goDirectiveLines(content, "replace") {
		from, to, _ := strings.Cut(strings.ReplaceAll(line, `"`, ""), "=>")
		words, to := strings.Fields(from), strings.TrimSpace(to)
		switch {
		case len(words) == 0:
		case filepath.IsAbs(to):
			local[words[0]] = to
		case strings.HasPrefix(to, "."):
			local[words[0]] = filepath.Join(filepath.Dir(manifest), to)
		default:
			required[words[0]] = strings.Join(strings.Fields(to), "@")
		}
	}
}

// hasOuterGoWork reports whether go may use a go.work that is not the project's, and so other local modules.
func (r *run) hasOuterGoWork(dir string) bool {
	if setting := r.goSetting("GOWORK"); setting != "" && setting != "auto" {
		return setting != "off"
	}
	for ; !exists(filepath.Join(dir, "go.work")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}
	return !within(r.opts.Root, dir)
}

func (r *run) goModuleCache() string {
	first, _, _ := strings.Cut(r.goSetting("GOPATH"), string(filepath.ListSeparator))
	return cmp.Or(r.goSetting("GOMODCACHE"),
		filepath.Join(cmp.Or(first, filepath.Join(r.getenv("HOME"), "go")), "pkg/mod"))
}

// inGoCache spells a module as the cache does, where a capital is "!" and its small letter.
func inGoCache(module string) string {
	return strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(module, "!$0"))
}
