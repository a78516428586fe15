package runner

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// IsTestSide reports whether a file says what is tested and what is expected,
// and is not the code under test: tests, their helpers and data, the runners'
// settings, and the scripts that a check's command names. extra holds the
// project's own globs; one without a slash matches a name in any folder.
func IsTestSide(file string, checks []Check, extra []string) bool {
	for _, glob := range extra {
		glob = strings.TrimPrefix(strings.TrimSuffix(glob, "/"), "./")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		if matchGlob(glob, file) || matchGlob(glob+"/**", file) {
			return true
		}
	}
	return inTestFolder(file) || isTestFile(file) || isRunnerSetting(path.Base(file)) ||
		strings.HasSuffix(file, ".config/nextest.toml") ||
		bringsViteTests(checks, file) ||
		slices.ContainsFunc(checks, func(c Check) bool { return slices.Contains(c.Scripts, file) || drives(c, file) })
}

func matchGlob(glob, name string) bool {
	match, _ := doublestar.Match(glob, name)
	return match
}

// inTestFolder reports whether a file lies in a folder that is there for tests.
func inTestFolder(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	// A Go package may have any name; its tests are told by their own.
	goCode := strings.HasSuffix(file, ".go")
	for i, folder := range folders {
		inSrc := i > 0 && folders[i-1] == "src"
		if inSrc && folder == "main" && i+1 < len(folders) &&
			slices.Contains([]string{"java", "kotlin", "scala", "groovy", "resources"}, folders[i+1]) {
			return false // below this, folders are JVM packages
		}
		switch strings.ToLower(folder) {
		case "test", "tests", "__tests__", "__test__", "testdata", "test-data", "test_data", "__snapshots__", "__mocks__",
			"__fixtures__",
			"test-fixtures", "testfixtures", "unittests", "unit_tests", "unit-tests", "integration_tests",
			"integration-tests", "e2e", "cypress",
			"testutil", "testutils", "test-utils", "test_utils", "testhelper", "testhelpers", "test-helpers", "test_helpers":
			return true
		case "testing": // deeper down, it is often a library's own API
			if i == 0 && !goCode {
				return true
			}
		case "spec", "specs":
			if !goCode && !inSrc && !isProse(file) && !hasAnySuffix(file, ".py", ".rs", ".java") {
				return true
			}
		case "fixtures", "expected", "golden", "goldens", "snapshots", "cassettes":
			if !isCode(file) {
				return true
			}
		}
		if inSrc && strings.HasSuffix(folder, "Test") || // Gradle source sets
			hasAnySuffix(folder, ".Test", ".Specs") || strings.HasSuffix(folder, "Tests") { // .NET projects
			return true
		}
	}
	return false
}

func isCode(file string) bool {
	return isScript(file) ||
		hasAnySuffix(file, ".go", ".py", ".rs", ".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb", ".rb", ".php")
}

// isTestFile tells a test or its data by the file's name.
func isTestFile(file string) bool {
	ext := path.Ext(file)
	name := strings.TrimSuffix(path.Base(file), ext)
	if isScript(file) {
		return name == "test" || name == "tests" || containsAny(name+".", ".test.", ".spec.", ".test-d.", ".cy.") ||
			hasAnySuffix(name, "_test", "-test", "_spec", ".e2e-spec")
	}
	switch ext {
	case ".go":
		return strings.HasSuffix(name, "_test")
	case ".py":
		return name == "conftest" || name == "test" || name == "tests" || strings.HasPrefix(name, "test_") ||
			hasAnySuffix(name, "_test", "_tests")
	case ".rs":
		return name == "tests" || name == "test" || hasAnySuffix(name, "_test", "_tests")
	case ".rb":
		return hasAnySuffix(name, "_spec", "_test") || name == "spec_helper" || name == "test_helper"
	case ".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb", ".php":
		// Not ABTest, and nothing in a main source set.
		stem := strings.TrimSuffix(strings.TrimSuffix(name, "Tests"), "Test")
		return stem != name && stem != "" && !unicode.IsUpper(rune(stem[len(stem)-1])) &&
			!strings.Contains("/"+file, "/src/main/")
	case ".snap", ".golden", ".ambr", ".snapshot", ".phpt", ".bats", ".feature":
		return true
	}
	return hasAnySuffix(name, ".golden", ".approved", ".verified", "_expected", "-expected") ||
		strings.Contains(path.Base(file), ".expected") ||
		strings.HasPrefix(name, "expected") &&
			!hasAnySuffix(file, ".c", ".cc", ".cpp", ".h", ".hpp", ".swift", ".vue", ".svelte")
}

func isRunnerSetting(name string) bool {
	switch name {
	case "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py", "mocha.opts", ".rspec",
		"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml", "xunit.runner.json", "junit-platform.properties", "testng.xml":
		return true
	}
	return hasAnyPrefix(name, "jest.config.", "jest.setup.", "jest-setup.", "setupTests.", "vitest.config.",
		"vitest.setup.", "vitest.workspace.",
		".mocharc.", "karma.conf.", "playwright.config.", "cypress.config.") || strings.HasSuffix(name, ".runsettings")
}

// drives reports whether a check's command runs file as its script or recipe.
// A file that is only an argument, as of a linter, is code.
func drives(c Check, file string) bool {
	base := path.Base(file)
	recipe := slices.Contains([]string{"makefile", "gnumakefile", "justfile", "rakefile", "taskfile.yml",
		"taskfile.yaml"}, strings.ToLower(base))
	if !recipe && !strings.Contains(c.Command, base) {
		return false
	}
	dir := c.Dir
	for _, argv := range calls(c.Command) {
		for len(argv) > 1 && (slices.Contains([]string{"env", "exec", "time", "uv", "poetry", "run", "npx", "bundle"},
			argv[0]) || strings.Contains(argv[0], "=")) {
			argv = argv[1:]
		}
		var named string
		switch program := path.Base(argv[0]); strings.TrimRight(program, "0123456789.") {
		case "cd":
			dir = path.Join(dir, argv[len(argv)-1])
		case "make", "gmake", "just", "rake", "task":
			if named = after(argv, "-f"); named == "" &&
				strings.Contains(strings.ToLower(base), strings.TrimPrefix(program, "g")+"file") {
				named = base
			}
			if named != "" {
				named = path.Join(after(argv, "-C"), named)
			}
		case "sh", "bash", "zsh", "dash", "", "source", "python", "node", "tsx", "ruby", "php", "perl", "pwsh":
			if i := slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }); i >= 0 &&
				argv[i+1] != "manage.py" && !hasWord(argv[:i+1], "--check", "-l", "-n") {
				named = argv[i+1]
			}
		default:
			if strings.Contains(argv[0], "/") {
				named = argv[0]
			}
		}
		if named != "" && path.Join(dir, named) == file {
			return true
		}
	}
	return false
}

// after returns the word that follows flag, or "".
func after(argv []string, flag string) string {
	if i := slices.Index(argv, flag); i >= 0 && i+1 < len(argv) {
		return argv[i+1]
	}
	return ""
}

// IsInert reports whether a file is prose or belay's own, on which no test should depend.
func IsInert(file string) bool {
	if strings.HasPrefix(file, ".belay/") {
		return true
	}
	if IsTestSide(file, nil, nil) || isCode(file) {
		return false
	}
	ext := strings.ToLower(path.Ext(file))
	name := strings.ToUpper(path.Base(file))
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
	switch name {
	case "README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "CONTRIBUTORS", "CONTRIBUTING", "CHANGELOG",
		"CODEOWNERS":
		return isProse(file) || ext == ".txt" || ext == "" && strings.HasPrefix(path.Base(file), name)
	}
	// Markdown among the code may be a template or a prompt that the code loads.
	top, _, nested := strings.Cut(strings.ToLower(file), "/")
	inDocs := top == "docs" || top == "doc" || top == ".github"
	return isProse(file) && (!nested || inDocs) ||
		inDocs && slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"}, ext)
}

func isProse(file string) bool {
	return hasAnySuffix(strings.ToLower(file), ".md", ".markdown", ".rst", ".adoc")
}

// IsManifest reports whether a file declares or locks dependencies that a copy
// takes from the working tree's install. Go, Cargo and Maven resolve theirs per tree.
func IsManifest(file string) bool {
	name := path.Base(file)
	switch name {
	case "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml",
		"yarn.lock", "bun.lock", "bun.lockb",
		"pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile",
		"Pipfile.lock",
		"Gemfile", "Gemfile.lock", "composer.json", "composer.lock":
		return true
	}
	return strings.HasSuffix(name, ".gemspec") ||
		hasAnySuffix(name, ".txt", ".in") &&
			(strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements")
}
