package language

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// hasNone lists the tables that a language with a runner leaves empty on purpose.
var hasNone = map[string][]string{
	"Go":   {"Settings", "InstallFiles", "OutputFolders"},
	"Rust": {"InstallFiles"},
	"JVM":  {"Manifests", "InstallFiles", "DependencyFolders"},
	".NET": {"Manifests", "InstallFiles", "DependencyFolders"},
}

func TestEachLanguageIsComplete(t *testing.T) {
	for _, l := range All {
		if l.Name == "" || len(l.Source) == 0 {
			t.Errorf("%+v lacks its Name or Source", l)
		}
		if len(l.Runners) == 0 {
			if len(l.Tests) > 0 {
				t.Errorf("%s lacks Runners, without which its Tests are not read", l.Name)
			}
			continue
		}
		for field, table := range map[string][]string{
			"Tests": l.Tests, "Settings": l.Settings, "Manifests": l.Manifests, "InstallFiles": l.InstallFiles,
			"DependencyFolders": l.DependencyFolders, "OutputFolders": l.OutputFolders,
		} {
			if excused := slices.Contains(hasNone[l.Name], field); len(table) == 0 && !excused {
				t.Errorf("%s lacks %s; if it has none, say so in hasNone", l.Name, field)
			} else if len(table) > 0 && excused {
				t.Errorf("%s has %s; take that out of hasNone", l.Name, field)
			}
		}
	}
}

func TestTablesAreWellFormed(t *testing.T) {
	owners := map[string]string{}
	for _, l := range All {
		for _, ext := range slices.Concat(l.Source, l.Components) {
			if path.Ext(ext) != ext || owners[ext] != "" {
				t.Errorf("%s: %q is no extension, or also that of %q", l.Name, ext, owners[ext])
			}
			owners[ext] = l.Name
		}
		for _, pattern := range slices.Concat(l.Tests, l.TestData, l.Settings, l.TestFolders, l.PlainCode, l.InstallFiles) {
			if _, err := path.Match(pattern, ""); err != nil {
				t.Errorf("%s: %q: %v", l.Name, pattern, err)
			}
		}
		for _, folder := range l.DependencyFolders {
			if IsOutputFolder(folder) {
				t.Errorf("%s: %s is also an output folder, which the base's copy leaves out", l.Name, folder)
			}
		}
		if plain := "shop" + l.Source[0]; !IsSource(plain) || IsTestFile(plain) || IsSetting(plain) {
			t.Errorf("%s: %s is not plain source", l.Name, plain)
		}
	}
}

func TestEveryTableIsListed(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	tables := 0
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.CompositeLit); ok {
				if kind, ok := literal.Type.(*ast.Ident); ok && kind.Name == "Language" {
					tables++
				}
			}
		}
	}
	if tables != len(All) {
		t.Errorf("there are %d tables, and All lists %d", tables, len(All))
	}
}

func TestNames(t *testing.T) {
	for name, c := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"source":     {IsSource, "a.go web/App.vue x/a.hpp run.sh", "a.md go.mod a.go/x Makefile"},
		"setting":    {IsSetting, "a/jest.config.ts .config/nextest.toml a/.config/nextest.toml", "nextest.toml jest.js"},
		"manifest":   {IsManifest, "go.work a/Cargo.toml", "go.sum package-lock.json"},
		"dependency": {IsDependencyFolder, "node_modules vendor", "src .tox"},
		"output":     {IsOutputFolder, "target __pycache__ .gradle", "src bin"},
		"built":      {IsOutputFile, "a.pyc .coverage .phpunit.result.cache A.class", "a.go a.so a.cache"},
	} {
		for want, files := range map[bool]string{true: c.yes, false: c.no} {
			for file := range strings.FieldsSeq(files) {
				if c.is(file) != want {
					t.Errorf("%s: %s: got %v", name, file, !want)
				}
			}
		}
	}
}
