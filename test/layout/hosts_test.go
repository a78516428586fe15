package layout_test

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/belay/belay/internal/host/hosts"
)

// eachOutsideHost visits the code that must work for any host. The importer is
// left out, since the tools that it reads name hosts in their own files.
func eachOutsideHost(t *testing.T, visit func(name string, set *token.FileSet, file *ast.File)) {
	t.Helper()
	for _, dir := range []string{"cmd", "internal", "skills"} {
		eachSource(t, dir, func(name string, set *token.FileSet, file *ast.File) {
			if !strings.HasPrefix(name, "internal/host/") && !strings.HasPrefix(name, "internal/setup/importer/") {
				visit(name, set, file)
			}
		})
	}
}

// stringOf gives the value of a string literal, and "" for any other node.
func stringOf(node ast.Node) string {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return ""
	}
	value, _ := strconv.Unquote(literal.Value) // it parsed
	return value
}

// Any string that is exactly a host's name counts, so that a comparison cannot
// hide behind a constant, a map or a list. A sentence may name hosts.
func TestNoCodeOutsideHostNamesAHost(t *testing.T) {
	const promptInjectionWords = "internal/guard/warn/" // what planted text calls an agent
	names := hosts.Names(hosts.All())
	eachOutsideHost(t, func(name string, set *token.FileSet, file *ast.File) {
		ast.Inspect(file, func(node ast.Node) bool {
			value := stringOf(node)
			namesHost := slices.Contains(names, value) && !strings.HasPrefix(name, promptInjectionWords)
			if namesHost || strings.HasPrefix(value, "mcp__") {
				t.Errorf("%s:%d: %q; ask the host, through a trait or an interface", name,
					set.Position(node.Pos()).Line, value)
			}
			return true
		})
	})
}

func TestOnlyTheListImportsAHost(t *testing.T) {
	names := hosts.Names(hosts.All())
	for _, dir := range []string{"cmd", "internal", "skills"} {
		eachSource(t, dir, func(name string, _ *token.FileSet, file *ast.File) {
			for _, spec := range file.Imports {
				imported := stringOf(spec.Path)
				isHost := strings.HasSuffix(path.Dir(imported), "/internal/host") && slices.Contains(names, path.Base(imported))
				if isHost && name != "internal/host/hosts/hosts.go" {
					t.Errorf("%s imports %s", name, imported)
				}
			}
		})
	}
}

// An assertion without a check panics for a host that lacks the interface.
func TestOptionalInterfacesAreChecked(t *testing.T) {
	eachOutsideHost(t, func(name string, set *token.FileSet, file *ast.File) {
		checked := map[ast.Node]bool{}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.AssignStmt:
				checked[node.Rhs[0]] = len(node.Lhs) == 2 && len(node.Rhs) == 1
			case *ast.TypeAssertExpr:
				if isOfHost(node.Type) && !checked[node] {
					t.Errorf("%s:%d: check that the host has this interface", name, set.Position(node.Pos()).Line)
				}
			}
			return true
		})
	})
}

func isOfHost(typ ast.Expr) bool {
	selector, ok := typ.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	pkg, ok := selector.X.(*ast.Ident)
	return ok && (pkg.Name == "host" || pkg.Name == "survey")
}
