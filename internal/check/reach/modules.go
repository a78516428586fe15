package reach

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay/belay/internal/check/language"
)

// manifestOf returns the language of a file that makes its folder a module, or nil.
func manifestOf(file string) *language.Language {
	switch path.Base(file) {
	case "package.json":
		return &language.JavaScript
	case "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini":
		return &language.Python
	case "go.mod", "go.work":
		return &language.Go
	case "Cargo.toml":
		return &language.Rust
	case "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts":
		return &language.JVM
	case "Gemfile", ".rspec":
		return &language.Ruby
	case "composer.json":
		return &language.PHP
	}
	switch path.Ext(file) {
	case ".csproj", ".fsproj", ".vbproj", ".sln", ".slnx":
		return &language.DotNet
	case ".gemspec":
		return &language.Ruby
	}
	return nil
}

// languageOf returns the language of a source file or a manifest, or nil.
func languageOf(file string) *language.Language {
	if slices.Contains(language.JavaScript.Components, path.Ext(file)) {
		return &language.JavaScript
	}
	if l := manifestOf(file); l != nil {
		return l
	}
	return language.Testable(file)
}

// declaredNames returns the names by which other modules can ask for a manifest's package or its programs.
func declaredNames(file, content string) (names []string) {
	// A manifest that does not parse gives the names that were read so far.
	switch name := path.Base(file); name {
	case "package.json", "composer.json":
		var m struct {
			Name string
			Bin  map[string]any
		}
		_ = json.Unmarshal([]byte(content), &m)
		return slices.AppendSeq([]string{m.Name}, maps.Keys(m.Bin))
	case "pyproject.toml", "Cargo.toml":
		type project struct {
			Name    string
			Scripts map[string]any
		}
		var m struct {
			Project, Package project
			Bin              []project
			Tool             struct{ Poetry project }
		}
		_ = toml.Unmarshal([]byte(content), &m)
		for _, p := range append(m.Bin, m.Project, m.Package, m.Tool.Poetry) {
			names = slices.AppendSeq(append(names, p.Name), maps.Keys(p.Scripts))
		}
	case "pom.xml":
		var m struct {
			Artifact string `xml:"artifactId"`
		}
		_ = xml.Unmarshal([]byte(content[max(0, strings.Index(content, "<project")):]), &m)
		return []string{m.Artifact}
	case "go.mod":
		for line := range strings.Lines(content) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				return []string{strings.Trim(words[1], `"`)}
			}
		}
	default:
		if ext := path.Ext(name); ext == ".gemspec" || strings.HasSuffix(ext, "proj") {
			return []string{strings.TrimSuffix(name, ext)}
		}
	}
	return names
}

// importName returns the name under which Python or Ruby code can load a file of the module in dir, or "".
func importName(dir, file string) string {
	ext := path.Ext(file)
	if ext != ".py" && ext != ".rb" || language.InTestFolder(file) || language.IsTestFile(file) {
		return ""
	}
	name := strings.TrimSuffix(strings.TrimPrefix(file, dir+"/"), ext)
	name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "src/"), "lib/"), "/")
	return name
}

// normal spells a name as package managers compare it.
func normal(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
}

// isInherited reports whether tools read a file in a folder above the one in which they start.
func isInherited(file string) bool {
	name := path.Base(file)
	return language.IsSetting(file) || strings.HasPrefix(name, "Directory.") || strings.HasPrefix(name, ".env") ||
		slices.Contains([]string{"conftest.py", "tsconfig.json", "go.work", "settings.gradle", "settings.gradle.kts",
			"build.gradle", "build.gradle.kts", "pom.xml", "babel.config.js", "babel.config.json", "NuGet.config",
			"nuget.config"}, name)
}

// speaksOfOthers reports whether a file is apt to name every part of a project, and no runner reads it.
func speaksOfOthers(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.HasSuffix(name, "ignore") || strings.Contains(name, "dockerfile") ||
		slices.Contains([]string{"makefile", "justfile", "taskfile.yml", ".gitattributes", "codeowners", "compose.yml",
			"compose.yaml", "docker-compose.yml", "docker-compose.yaml"}, name)
}

// holdsParts reports whether a path leads through a folder in which a module keeps its code, tests or assets.
func holdsParts(file string) bool {
	return language.InTestFolder(file) || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool {
		return slices.Contains([]string{"src", "lib", "app", "vendor", "resources", "wwwroot", "public"}, name)
	})
}

func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// upwards yields a folder and those above it, up to the root.
func upwards(dir string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != path.Dir(at); {
			at = path.Dir(at)
		}
	}
}
