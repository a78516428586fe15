package basecopy

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

func isManifest(path string) bool {
	switch filepath.Base(path) {
	case "go.mod", "go.work", "Cargo.toml", "package.json", "pyproject.toml", "Gemfile", "composer.json":
		return true
	}
	return false
}

// upwardPath matches a relative path that starts by going up, quoted or as a
// word: `=> ../x`, `path = "../x"`, `"file:../x"`.
var upwardPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`["'](?:file:|link:|portal:)?((?:\./)?\.\./[^"'\r\n]+)["']|(?m:(?:=>|use|^)[ \t]*(\.\./[^\s"']+))`)
})

// addSiblings plans the projects outside the working tree that its manifests
// name by a relative path, and those that theirs name in turn.
func (p *plan) addSiblings(ctx context.Context, manifests map[string][]byte) error {
	var copied []string
	for queue := slices.Sorted(maps.Keys(manifests)); len(queue) > 0; queue = queue[1:] {
		for _, match := range upwardPath().FindAllSubmatch(manifests[queue[0]], -1) {
			from := filepath.Join(filepath.Dir(queue[0]), string(match[1])+string(match[2]))
			from = cargoWorkspace(from, p.origin)
			real, err := filepath.EvalSymlinks(from)
			if err != nil || !within(from, p.top) || within(from, p.origin) || within(p.origin, real) ||
				slices.ContainsFunc(copied, func(done string) bool { return within(from, done) }) {
				continue
			}
			copied = append(copied, from)
			to := p.mirror(from)
			p.moves.add(from, to)
			p.moves.add(real, to)
			w := &walker{plan: p, sibling: true}
			if info, err := os.Stat(real); err == nil && info.IsDir() {
				w.walkChildren(ctx, real, to, false)
			} else {
				w.walk(ctx, real, to, false)
			}
			if err := w.commit(ctx, from); err != nil {
				return err
			}
			for _, f := range w.found {
				if !f.installed && isManifest(f.from) {
					name := filepath.Join(from, f.from[len(real):])
					manifests[name], _ = os.ReadFile(f.from)
					queue = append(queue, name)
				}
			}
		}
	}
	return nil
}

// addInherited plans the packages that Node finds above a worktree which lies
// inside the main checkout and has none of its own.
func (p *plan) addInherited(ctx context.Context) error {
	if !exists(p.origin, "package.json") || exists(p.origin, "node_modules") {
		return nil
	}
	for up := filepath.Dir(p.origin); up != p.top; up = filepath.Dir(up) {
		if from := filepath.Join(up, "node_modules"); exists(from) && exists(up, ".git") {
			p.moves.add(from, p.mirror(from))
			p.moves.add(up, p.root)
			return p.addIgnored(ctx, from, p.mirror(from))
		}
	}
	return nil
}

// cargoWorkspace widens a crate to the workspace that it inherits settings from.
func cargoWorkspace(crate, origin string) string {
	if exists(crate, "Cargo.toml") && !within(crate, origin) {
		for up := filepath.Dir(crate); !within(origin, up); up = filepath.Dir(up) {
			if exists(up, "Cargo.toml") {
				crate = up
			}
		}
	}
	return crate
}
