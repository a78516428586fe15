package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/belay/belay/internal/check/language"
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
	return isTestByName(file) || language.IsSetting(file) || bringsViteTests(checks, file) ||
		slices.ContainsFunc(checks, func(c Check) bool { return slices.Contains(c.Scripts, file) || drives(c, file) })
}

func isTestByName(file string) bool { return language.InTestFolder(file) || language.IsTestFile(file) }

// isCode reports whether a file is source in a language whose tests belay can run.
func isCode(file string) bool { return language.Testable(file) != nil }

func matchGlob(glob, name string) bool {
	match, _ := doublestar.Match(glob, name)
	return match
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
		return language.IsProse(file) || ext == ".txt" || ext == "" && strings.HasPrefix(path.Base(file), name)
	}
	// Markdown among the code may be a template or a prompt that the code loads.
	top, _, nested := strings.Cut(strings.ToLower(file), "/")
	inDocs := top == "docs" || top == "doc" || top == ".github"
	isPicture := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"}, ext)
	if inDocs {
		return isPicture || language.IsProse(file)
	}
	return !nested && language.IsProse(file)
}

// IsManifest reports whether a file declares or locks dependencies that a copy takes from the working tree's install.
func IsManifest(file string) bool { return language.IsInstallFile(file) }
