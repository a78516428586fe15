package layout_test

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"
	"testing"
)

// A verdict rests on its evidence alone, so package compare reaches neither the machine nor the clock.
func TestCompareDoesNoIO(t *testing.T) {
	barred := []string{"os", "context", "database/sql", "net", "github.com/belay/belay/internal/platform/store"}
	eachSource(t, "internal/check/compare", func(name string, set *token.FileSet, file *ast.File) {
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if slices.Contains(barred, imported) || slices.Contains(barred, path.Dir(imported)) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		for node := range ast.Preorder(file) {
			use, ok := node.(*ast.SelectorExpr)
			if !ok || !slices.Contains([]string{"Now", "Since", "Until"}, use.Sel.Name) {
				continue
			}
			if from, ok := use.X.(*ast.Ident); ok && from.Name == "time" {
				t.Errorf("%s reads the clock", set.Position(use.Pos()))
			}
		}
	})
}
