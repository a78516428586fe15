// Package language says what a file is, by its name. Each programming language
// is one file with one table, listed in [All]; the functions here read all tables.
// How a language's tests are found, run and recorded is in package runner.
package language

import (
	"path"
	"slices"
	"strings"
)

// A Language is the names that one language and its tools give to things.
// A pattern is that of [path.Match]. One with a slash is for the end of a path.
type Language struct {
	Name    string
	Runners []string // the tools whose results belay reads, as report.Test.Runner names them

	Source     []string // extensions
	Components []string // extensions of source files that are never tests

	Tests        []string // patterns for a test's source file, without its extension
	TestData     []string // patterns for other files that are tests, or their expected output
	Settings     []string // patterns for the runners' settings
	TestFolders  []string // patterns for folders of tests, beside the usual ones such as "tests"
	PlainCode    []string // patterns "folder/file" for code that is no test, though a folder above it has that name
	ProductRoots []string // folders in which no source file is a test by its name
	PackageRoots []string // folders below which a folder's name is a package's, and says nothing about tests

	Manifests    []string // files that may name another project by its relative path
	InstallFiles []string // patterns for files that declare or lock dependencies which are installed into a checkout

	DependencyFolders []string // where those are installed
	OutputFolders     []string // build output and caches
	OutputFiles       []string // the endings of such files
}

// All lists the languages.
var All = []*Language{
	&Go,
	&Python,
	&JavaScript,
	&Rust,
	&JVM,
	&DotNet,
	&Ruby,
	&PHP,
	&C,
	&Swift,
	&Shell,
}

// Has reports whether a file is in one of the language's source extensions, components aside.
func (l *Language) Has(file string) bool { return slices.Contains(l.Source, path.Ext(file)) }

// IsTest reports whether a source file of this language is a test by its name.
func (l *Language) IsTest(file string) bool {
	inProduct := slices.ContainsFunc(l.ProductRoots, func(root string) bool {
		return strings.Contains("/"+file, "/"+root+"/")
	})
	return !inProduct && matches(l.Tests, strings.TrimSuffix(file, path.Ext(file)))
}

// Testable returns the language of a source file if belay can run that language's tests, or else nil.
func Testable(file string) *Language {
	for _, l := range All {
		if len(l.Runners) > 0 && l.Has(file) {
			return l
		}
	}
	return nil
}

// IsSource reports whether a file is source code in any language.
func IsSource(file string) bool {
	return some(func(l *Language) bool { return l.Has(file) || slices.Contains(l.Components, path.Ext(file)) })
}

// IsSetting reports whether a file holds the settings of a test runner.
func IsSetting(file string) bool {
	return some(func(l *Language) bool { return matches(l.Settings, file) })
}

// IsManifest reports whether a file may name another project by its relative path.
func IsManifest(file string) bool {
	return some(func(l *Language) bool { return slices.Contains(l.Manifests, path.Base(file)) })
}

// IsInstallFile reports whether a file declares or locks dependencies that are installed into a
// checkout. Go, Cargo and Maven have none: they resolve theirs for each tree.
func IsInstallFile(file string) bool {
	return some(func(l *Language) bool { return matches(l.InstallFiles, file) })
}

// IsDependencyFolder reports whether a folder of this name holds installed dependencies.
func IsDependencyFolder(name string) bool {
	return some(func(l *Language) bool { return slices.Contains(l.DependencyFolders, name) })
}

// IsOutputFolder reports whether a folder of this name holds build output or a cache.
func IsOutputFolder(name string) bool {
	return some(func(l *Language) bool { return slices.Contains(l.OutputFolders, name) })
}

// IsOutputFile reports whether a file is build output or a cache.
func IsOutputFile(name string) bool {
	return some(func(l *Language) bool {
		return slices.ContainsFunc(l.OutputFiles, func(ending string) bool { return strings.HasSuffix(name, ending) })
	})
}

func some(is func(*Language) bool) bool { return slices.ContainsFunc(All, is) }

// matches reports whether a pattern fits as many of the last parts of name as it has itself.
func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		start := len(name)
		for range strings.Count(pattern, "/") + 1 {
			start = strings.LastIndexByte(name[:max(start, 0)], '/')
		}
		match, _ := path.Match(pattern, name[start+1:])
		return match
	})
}
