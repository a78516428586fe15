package runner

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/belay/belay/internal/check/runner/report"
)

// go test prints t.Error and t.Log alike, each after its file and line. So an
// entry counts as a fault by what the source calls on that line.

// countGoFaults adds to each failed test the entries that are surely failures.
func countGoFaults(rep *report.Report, modules goModuleFolders) {
	sources := goSources{}
	for i, sites := range rep.Logs {
		for site, entries := range sites {
			if sources.fails(modules.locate(rep.Tests[i].Suite, site.File), site) {
				rep.Tests[i].Faults += entries
			}
		}
	}
}

// goEffects says what a piece of Go source may do with a testing.T.
type goEffects struct{ fails, logs bool }

// goSources holds the packages that have been parsed, by absolute folder.
type goSources map[string]*goPackage

// fails reports whether a log entry from site, which lies in file, is surely a failure.
func (s goSources) fails(file string, site report.LogSite) bool {
	if !filepath.IsAbs(file) {
		return false
	}
	dir := filepath.Dir(file)
	if s[dir] == nil {
		s[dir] = parseGoTests(dir)
	}
	effects := s[dir].effectsAt(filepath.Base(file), site.Line)
	return (effects.fails || site.Traced) && !effects.logs
}

// A goPackage is what matters of a package's test files.
type goPackage struct {
	calls   map[report.LogSite][]*ast.CallExpr
	helpers map[string][]*ast.BlockStmt // the functions, methods and named closures
	handles map[string]bool             // the names given to a testing.T, B, F or TB
}

func parseGoTests(dir string) *goPackage {
	p := &goPackage{map[report.LogSite][]*ast.CallExpr{}, map[string][]*ast.BlockStmt{}, map[string]bool{}}
	set := token.NewFileSet()
	for _, name := range matching(dir, "*_test.go") {
		file, err := parser.ParseFile(set, name, nil, parser.SkipObjectResolution)
		if err != nil {
			continue // its entries stay unknown
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				site := report.LogSite{File: filepath.Base(name), Line: set.Position(call.Lparen).Line}
				p.calls[site] = append(p.calls[site], call)
			}
			p.declare(node)
		}
	}
	return p
}

func (p *goPackage) declare(node ast.Node) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Body != nil {
			p.helpers[node.Name.Name] = append(p.helpers[node.Name.Name], node.Body)
		}
	case *ast.AssignStmt:
		if closure, ok := node.Rhs[0].(*ast.FuncLit); ok {
			name := lastName(node.Lhs[0])
			p.helpers[name] = append(p.helpers[name], closure.Body)
		}
	case *ast.Field:
		kind := node.Type
		if pointer, ok := kind.(*ast.StarExpr); ok {
			kind = pointer.X
		}
		if qualified, ok := kind.(*ast.SelectorExpr); ok && lastName(qualified.X) == "testing" {
			for _, name := range node.Names {
				p.handles[name.Name] = true
			}
		}
	}
}

// lastName returns "c" for c and for a.b.c, and "" for any other expression.
func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return ""
}

// effectsAt follows the calls on a line into the package's helpers, since
// t.Helper gives a helper's entries to the line that called it.
func (p *goPackage) effectsAt(file string, line int) (effects goEffects) {
	todo := slices.Clone(p.calls[report.LogSite{File: file, Line: line}])
	followed := map[string]bool{}
	for i := 0; i < len(todo); i++ {
		name := lastName(todo[i].Fun)
		method, isMethod := todo[i].Fun.(*ast.SelectorExpr)
		switch {
		case isMethod && hasWord([]string{"Log", "Logf", "Skip", "Skipf"}, name):
			effects.logs = true
		case isMethod && p.handles[lastName(method.X)]:
			effects.fails = effects.fails || hasWord([]string{"Error", "Errorf", "Fatal", "Fatalf"}, name)
		case !followed[name]:
			followed[name] = true
			todo = append(todo, callsIn(p.helpers[name])...)
		}
	}
	return effects
}

func callsIn(bodies []*ast.BlockStmt) (calls []*ast.CallExpr) {
	for _, body := range bodies {
		for node := range ast.Preorder(body) {
			if call, ok := node.(*ast.CallExpr); ok {
				calls = append(calls, call)
			}
		}
	}
	return calls
}
