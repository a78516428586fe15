// Package layout_test holds the source to the shape that docs/architecture.md describes.
package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/testkit"
)

// folders lists the folders of internal/ from the top down. A package imports
// only from its own folder and from those after it.
var folders = []string{
	"ui", "hook", "setup", "team", "task", "check", "memory", "guard", "turn", "project", "host", "platform",
}

// eachSource parses every Go file under dir that is no test. The name is relative to the module's root.
func eachSource(t *testing.T, dir string, visit func(name string, set *token.FileSet, file *ast.File)) {
	t.Helper()
	seen := 0
	err := fs.WalkDir(os.DirFS(testkit.ModuleRoot()), dir, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		set := token.NewFileSet()
		file, err := parser.ParseFile(set, filepath.Join(testkit.ModuleRoot(), name), nil, parser.ParseComments)
		if err == nil {
			seen++
			visit(name, set, file)
		}
		return err
	})
	if err != nil || seen == 0 {
		t.Fatalf("read %d files: %v", seen, err)
	}
}

func TestImportsPointDown(t *testing.T) {
	const module = `"github.com/belay/belay/`
	level := func(path string) int { return slices.Index(folders, strings.Split(path, "/")[1]) }
	eachSource(t, "internal", func(name string, _ *token.FileSet, file *ast.File) {
		if level(name) < 0 {
			t.Errorf("%s is in none of the twelve folders", name)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(strings.TrimPrefix(spec.Path.Value, module), `"`)
			if strings.HasPrefix(imported, "internal/") && level(imported) < level(name) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	})
}
