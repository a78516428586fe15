package layout_test

import (
	"go/ast"
	"go/token"
	"testing"
)

const maxOperands = 4

// operands counts the parts that && and || join in a condition.
func operands(expr ast.Expr) int {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BinaryExpr:
		if expr.Op == token.LAND || expr.Op == token.LOR {
			return operands(expr.X) + operands(expr.Y)
		}
	case *ast.UnaryExpr:
		return operands(expr.X)
	}
	return 1
}

// No linter counts a condition's operands.
func TestLongConditionsAreNamed(t *testing.T) {
	for _, dir := range []string{"cmd", "internal"} {
		eachSource(t, dir, func(name string, set *token.FileSet, file *ast.File) {
			ast.Inspect(file, func(node ast.Node) bool {
				expr, ok := node.(*ast.BinaryExpr)
				if !ok || operands(expr) <= maxOperands {
					return true
				}
				t.Errorf("%s:%d: %d operands; name its parts", name, set.Position(expr.Pos()).Line, operands(expr))
				return false
			})
		})
	}
}
