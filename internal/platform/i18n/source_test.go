package i18n

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const internal = "github.com/belay/belay/internal/"

type listed struct {
	ImportPath, Dir, Export string
	GoFiles, EmbedFiles     []string
}

// wordings maps each Text in belay's code and pages to the folder of internal/
// that says it; of several, the first by name.
func wordings(t *testing.T) map[string]string {
	out, err := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles,EmbedFiles",
		"../../../cmd/belay").Output()
	if err != nil {
		t.Fatal(err)
	}
	var own []listed
	exports := map[string]string{}
	for in := json.NewDecoder(bytes.NewReader(out)); in.More(); {
		var p listed
		if err := in.Decode(&p); err != nil {
			t.Fatal(err)
		}
		exports[p.ImportPath] = p.Export
		if strings.HasPrefix(p.ImportPath, internal) {
			own = append(own, p)
		}
	}
	set := token.NewFileSet()
	checker := types.Config{Importer: importer.ForCompiler(set, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	found := map[string]string{}
	for _, p := range own {
		folder := catalogueName(p.ImportPath)
		for _, english := range append(inCode(t, set, &checker, p), inPages(t, p)...) {
			if first, ok := found[english]; english != "" && (!ok || folder < first) {
				found[english] = folder
			}
		}
	}
	return found
}

func inCode(t *testing.T, set *token.FileSet, checker *types.Config, p listed) (said []string) {
	var sources []*ast.File
	for _, name := range p.GoFiles {
		source, err := parser.ParseFile(set, filepath.Join(p.Dir, name), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	info := types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	if _, err := checker.Check(p.ImportPath, set, sources, &info); err != nil {
		t.Fatal(err)
	}
	for _, source := range sources {
		ast.Inspect(source, func(node ast.Node) bool {
			expr, _ := node.(ast.Expr)
			at := info.Types[expr]
			if isText(at.Type) && at.Value != nil {
				said = append(said, constant.StringVal(at.Value))
				return false
			}
			if sum, ok := expr.(*ast.BinaryExpr); ok && sum.Op == token.ADD && isText(at.Type) {
				t.Errorf("%s: a Text that is put together has no translation; use i18n.F", set.Position(sum.Pos()))
			}
			if call, ok := expr.(*ast.CallExpr); ok {
				checkArguments(t, set, &info, call)
			}
			return true
		})
	}
	return said
}

func isText(kind types.Type) bool {
	return kind != nil && kind.String() == internal+"platform/i18n.Text"
}

// checkArguments counts the arguments of a format that is a Text, which vet does not do.
func checkArguments(t *testing.T, set *token.FileSet, info *types.Info, call *ast.CallExpr) {
	sig, ok := info.TypeOf(call.Fun).(*types.Signature)
	if !ok || call.Ellipsis != token.NoPos || !sig.Variadic() || sig.Params().Len() < 2 {
		return
	}
	i := sig.Params().Len() - 2
	format := info.Types[call.Args[i]]
	if !isText(format.Type) || format.Value == nil || sig.Params().At(i+1).Type().String() != "[]any" {
		return
	}
	if want, got := len(verbs(constant.StringVal(format.Value))), len(call.Args)-i-1; want != got {
		t.Errorf("%s: the format takes %d arguments, and has %d", set.Position(call.Pos()), want, got)
	}
}

// In a template, `t "words" ARGS` is F, and `count N "%d word"` is Count.
var inTemplate = regexp.MustCompile(`(?:\{\{-? *|\()(?:t|count (?:\([^"]*?\)|\S+)) ("(?:[^"\\]|\\.)*")`)

func inPages(t *testing.T, p listed) (said []string) {
	for _, name := range p.EmbedFiles {
		if filepath.Ext(name) != ".html" {
			continue
		}
		page, err := os.ReadFile(filepath.Join(p.Dir, name))
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range inTemplate.FindAllSubmatch(page, -1) {
			english, err := strconv.Unquote(string(match[1]))
			if err != nil {
				t.Fatalf("%s: %s: %v", name, match[1], err)
			}
			said = append(said, english)
		}
	}
	return said
}

// catalogueName names a package's file in the catalogue: "check" or "check-runner".
func catalogueName(importPath string) string {
	parts := strings.Split(strings.TrimPrefix(importPath, internal), "/")
	return strings.Join(parts[:min(2, len(parts))], "-")
}
