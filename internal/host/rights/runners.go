package rights

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A toolchain has the usual ways to run a language's tests.
type toolchain struct {
	// A project uses it if a check names one of programs, or if one of files is there.
	programs, files string
	// A command is one of runners, after any launchers, or one of scripts. Each is a list with commas.
	launchers, runners, scripts string
}

var toolchains = [...]toolchain{
	{programs: "pytest py.test unittest tox nox", files: "pyproject.toml pytest.ini setup.cfg setup.py conftest.py",
		launchers: "python -m,python3 -m,py -m,uv run,poetry run,pdm run,pipenv run,hatch run",
		runners:   "pytest,py.test,unittest"},
	{programs: "npm pnpm yarn npx bun node jest vitest mocha", files: "package.json",
		launchers: "npx --no-install,npx,npm exec --,pnpm exec,pnpm,yarn run,yarn,bunx",
		runners:   "jest,vitest,mocha",
		scripts: "npm test,npm t,npm run test,pnpm test,pnpm run test,yarn test,yarn run test,bun test,bun run test," +
			"node --test"},
	{programs: "go gotestsum", files: "go.mod go.work", scripts: "go test"},
	{programs: "cargo", files: "Cargo.toml", scripts: "cargo test,cargo t,cargo nextest run"},
	{programs: "rspec rake rails", files: "Gemfile .rspec", launchers: "bundle exec",
		runners: "rspec,rake test,rake spec,rails test"},
	{programs: "phpunit pest composer", files: "composer.json", launchers: "php,composer exec",
		runners: "phpunit,pest,artisan test", scripts: "composer test"},
	{programs: "mvn mvnw", files: "pom.xml", scripts: "mvn test,mvn -q test,mvnw test,mvnw -q test"},
	{programs: "gradle gradlew", files: "build.gradle build.gradle.kts", scripts: "gradle test,gradlew test"},
	{programs: "dotnet", scripts: "dotnet test"},
}

// ownPrograms are the folders in which a project keeps its own copies of programs.
var ownPrograms = [...]string{"", "bin/", ".venv/bin/", "venv/bin/", "env/bin/", "node_modules/.bin/", "vendor/bin/"}

// runsTests reports whether a command is a test runner of the project, in any usual
// spelling, on the project's own files.
func (r Rights) runsTests(argv []string, cwd string) bool {
	if len(r.Checks) == 0 || slices.ContainsFunc(argv, namesProgram) {
		return false
	}
	var values []string
	for _, arg := range argv[1:] {
		_, value, _ := strings.Cut(arg, "=")
		values = append(values, arg, value)
	}
	return slices.ContainsFunc(toolchains[:], func(t toolchain) bool { return t.starts(argv) && r.uses(t, cwd) }) &&
		r.staysInside(values, cwd)
}

// namesProgram reports whether an option hands a runner another program to start.
func namesProgram(arg string) bool {
	option, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	isCargoRunner := strings.HasSuffix(strings.TrimSpace(option), ".runner") || strings.Contains(value, ".runner")
	return isCargoRunner || strings.HasPrefix(arg, "-") &&
		slices.Contains([]string{"exec", "toolexec", "vettool", "script-shell"}, option)
}

func (t toolchain) starts(argv []string) bool {
	if _, ok := cutAny(argv, t.scripts); ok {
		return true
	}
	for launched := true; launched; argv, launched = cutAny(argv, t.launchers) {
		if _, ok := cutAny(argv, t.runners); ok {
			return true
		}
	}
	return false
}

// cutAny takes the first command of a list that fits off the front of argv. The program
// may be the project's own copy, as in .venv/bin/pytest or ./gradlew.
func cutAny(argv []string, commands string) (rest []string, ok bool) {
	if len(argv) == 0 {
		return nil, false
	}
	plain := slices.Clone(argv)
	if dir, name := path.Split(argv[0]); slices.Contains(ownPrograms[:], strings.TrimPrefix(dir, "./")) {
		plain[0] = name
	}
	for command := range strings.SplitSeq(commands, ",") {
		if words := strings.Fields(command); len(words) > 0 && startsWith(plain, words) {
			return argv[len(words):], true
		}
	}
	return nil, false
}

func (r Rights) uses(t toolchain, cwd string) bool {
	for word := range strings.FieldsSeq(strings.Join(r.Checks, " ")) {
		if slices.Contains(strings.Fields(t.programs), filepath.Base(word)) {
			return true
		}
	}
	return slices.ContainsFunc(strings.Fields(t.files), func(name string) bool {
		_, errHere := os.Stat(filepath.Join(cwd, name))
		_, errAtRoot := os.Stat(filepath.Join(r.Dir, name))
		return errHere == nil || errAtRoot == nil
	})
}
