package basecopy

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/belay/belay/internal/check/language"
)

func isManifest(path string) bool { return language.IsManifest(filepath.Base(path)) }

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
			isCopied := slices.ContainsFunc(copied, func(done string) bool { return within(from, done) })
			if err != nil || isCopied || !p.isSibling(from, real) {
				continue
			}
			copied = append(copied, from)
			added, err := p.addSibling(ctx, from, real, manifests)
			if err != nil {
				return err
			}
			queue = append(queue, added...)
		}
	}
	return nil
}

// isSibling reports whether from, which resolves to real, lies beside the
// working tree and near enough for the copy to have a place for it.
func (p *plan) isSibling(from, real string) bool {
	return within(from, p.top) && !within(from, p.origin) && !within(p.origin, real)
}

// addSibling plans one sibling. It adds the manifests in it to manifests, and returns their paths.
func (p *plan) addSibling(ctx context.Context, from, real string, manifests map[string][]byte) ([]string, error) {
	to := p.mirror(from)
	p.moves.add(from, to)
	p.moves.add(real, to)
	w := &walker{plan: p, sibling: true}
	if info, err := os.Stat(real); err == nil && info.IsDir() {
		w.walkChildren(ctx, real, to, false)
	} else {
		w.walk(ctx, real, to, false)
	}
	var added []string
	for _, f := range w.found {
		if !f.installed && isManifest(f.from) {
			name := filepath.Join(from, f.from[len(real):])
			manifests[name], _ = os.ReadFile(f.from)
			added = append(added, name)
		}
	}
	return added, w.commit(ctx, from)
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
