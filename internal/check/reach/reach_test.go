package reach

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/check/runner"
)

type tree map[string]string

func (t tree) Files() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) ReadFile(name string) ([]byte, error) {
	if t[name] == "unreadable" {
		return nil, os.ErrPermission
	}
	return []byte(t[name]), nil
}

func monorepo(more tree) tree {
	all := tree{
		"README.md": "See web/ and api/.", "docs/guide.md": "", ".github/workflows/ci.yml": "", ".tool-versions": "",
		"Makefile": "all:\n\tcd web && npm test\n", ".gitignore": "web/dist\n",
		"pyproject.toml":  "[project]\nname = \"shop\"\n[project.scripts]\ntill = \"shop:main\"",
		"src/shop/tax.py": "# as in the web app\n", "tests/test_tax.py": "from shop import tax", "data/rates.csv": "",
		"web/package.json": `{"name": "@shop/web", "scripts": {"test": "vitest run"}}`, "web/README.md": "",
		"web/src/app.ts": "import x from '..'\nfetch('/api/users')\nconst dir = 'src'", "web/src/mail.md": "",
		"api/pom.xml":                 "<project><artifactId>shop-api</artifactId></project>",
		"api/src/main/java/Api.java":  "",
		"api/src/main/resources/a.md": "", "api/schema.json": "",
		"libs/money/pom.xml":            "<project><artifactId>shop-money</artifactId></project>",
		"libs/money/src/main/M.java":    "",
		"libs/ui/package.json":          `{"name": "@shop/kit"}`,
		"libs/ui/index.ts":              "",
		"libs/ui/button.ts":             "",
		"libs/dates/pyproject.toml":     "",
		"libs/dates/calendars/julia.py": "",
		"jobs/pyproject.toml":           "", "jobs/test_jobs.py": "",
		"cs/App/App.csproj": "", "cs/Core/Core.csproj": "", "cs/Core/C.cs": "",
	}
	maps.Copy(all, more)
	return all
}

func projectOf(files tree) *Project {
	isAside := func(file string) bool { return path.Ext(file) == ".md" || strings.HasPrefix(file, ".git") }
	return NewProject(footprint.Change{From: files, To: files}, nil, isAside)
}

var (
	python = runner.Check{Dir: ".", Command: "python -m pytest"}
	web    = runner.Check{Dir: "web", Command: "npm test"}
	api    = runner.Check{Dir: "api", Command: "mvn -B test"}
	jobs   = runner.Check{Dir: "jobs", Command: "pytest"}
	lint   = runner.Check{Dir: "web", Command: "eslint ."}
)

func TestWhatIsInReach(t *testing.T) {
	const app, tax, java = "web/src/app.ts", "src/shop/tax.py", "api/src/main/java/Api.java"
	const test, money, button = "tests/test_tax.py", "libs/money/src/main/M.java", "libs/ui/button.ts"
	for name, c := range map[string]struct {
		check   runner.Check
		files   tree
		in, out string
	}{
		"at the root": {python, nil, tax + " data/rates.csv web/tool.py libs/dates/x.json",
			app + " web/package.json README.md web/README.md " + java},
		"below the root": {web, nil, app + " web/src/mail.md .tool-versions",
			tax + " pyproject.toml data/rates.csv web/README.md docs/guide.md .github/workflows/ci.yml " + button + " " + java},
		"maven":           {api, nil, "api/src/main/resources/a.md api/schema.json", "api/README.md " + money + " " + app},
		"a linter":        {lint, nil, "web/README.md .tool-versions", java + " README.md"},
		"a custom root":   {runner.Check{Dir: ".", Command: "./ci"}, nil, "README.md " + app + " " + java, ""},
		"a further step":  {runner.Check{Dir: ".", Command: "mdl . && pytest"}, nil, "README.md " + app, ""},
		"in a container":  {runner.Check{Dir: ".", Command: "docker run x pytest"}, nil, app, ""},
		"a word of it":    {runner.Check{Dir: "web", Command: "check ../api"}, nil, java, money},
		"another folder":  {runner.Check{Dir: "web", Command: "cd ../api && mvn test"}, nil, java, ""},
		"no one's folder": {web, tree{"pyproject.toml": "-"}, "data/rates.csv", java},
		"a workspace's root": {web, tree{"package.json": `{"workspaces": ["web", "libs/*"]}`},
			"package.json package-lock.json patches/x.patch", button + " " + tax},
		"a package's name": {web,
			tree{"web/package.json": `{"scripts": {"test": "jest"}, "dependencies": {"@shop/kit": "*"}}`},
			button + " libs/ui/mails/welcome.md", java + " libs/ui/README.md"},
		"an undeclared import": {web, tree{app: "import b from '@shop/kit/button'"}, button, java},
		"a relative import":    {web, tree{app: "import b from '../../libs/ui/index.js'"}, button, money},
		"an inherited alias":   {web, tree{"tsconfig.json": `{"paths": {"~/*": ["libs/ui/*"]}}`}, button, money},
		"a link":               {web, tree{"web/src/ui": "../../libs/ui"}, button, money},
		"data alone":           {web, tree{app: "read('../api/schema.json')"}, "api/schema.json", java},
		"a path in parts":      {web, tree{app: "join(root, 'src', 'shop', 'tax.py')"}, tax + " src/shop/new.py", java},
		"a program":            {web, tree{app: "spawn('till')"}, tax, java},
		"all that is above":    {web, tree{app: "readdirSync(join(__dirname, '..', '..'))"}, java + " README.md", ""},
		"through a dependency": {web, tree{app: "import '@shop/kit'", button: "read(`${root}/api/schema.json`)"},
			"api/schema.json", ""},
		"built output": {python, tree{test: `open("web/dist/app.js")`}, app, java},
		"an embedded folder": {runner.Check{Dir: ".", Command: "go test ./..."},
			tree{"main.go": "//go:embed all:web docs"}, app + " docs/guide.md", java},
		"in a long string": {python, tree{test: "cat web/package.json README.md\n"}, app + " README.md", java},
		"by pathlib":       {python, tree{test: `ROOT / "web" / name`}, app, java},
		"a page":           {python, tree{test: `open("README.md")`}, "README.md", "docs/guide.md"},
		"a page to come":   {python, tree{test: `open("NEWS.md")`}, "NEWS.md", "README.md"},
		"every page":       {python, tree{test: `glob("**/*.md")`}, "docs/guide.md", app},
		"a path of words":  {python, tree{test: `open("docs/내 글.md")`, "docs/내 글.md": ""}, "docs/guide.md", app},
		"Python's import":  {jobs, tree{"jobs/test_jobs.py": "import calendars.julia"}, "libs/dates/calendars/julia.py", app},
		"an artifact":      {api, tree{"api/pom.xml": "<artifactId>shop-money</artifactId>"}, money, app},
		"a parent":         {api, tree{"api/pom.xml": "<relativePath>../libs/money/pom.xml</relativePath>"}, money, app},
		"a project reference": {runner.Check{Dir: "cs/App", Command: "dotnet test"},
			tree{"cs/App/App.csproj": "\ufeff<ProjectReference Include=\"..\\Core\\Core.csproj\" />\r\n"}, "cs/Core/C.cs", app},
		"a module among the sources": {api, tree{"api/src/main/front/package.json": ""}, "api/src/main/front/a.js", app},
		"a file that cannot be read": {web, tree{app: "unreadable"}, java + " README.md", ""},
	} {
		files := monorepo(c.files)
		maps.DeleteFunc(files, func(_, content string) bool { return content == "-" })
		for file := range strings.FieldsSeq(c.in + " " + c.out) {
			files[file] += ""
		}
		r := projectOf(files).Of(c.check)
		for file := range strings.FieldsSeq(c.in + " " + c.out) {
			if want := slices.Contains(strings.Fields(c.in), file); r.Has(file) != want {
				t.Errorf("%s: %s in reach is %v; named %v, needed %v", name, file, !want, r.named, r.needed)
			}
		}
	}
}

func TestWhichChecksDependOnOthers(t *testing.T) {
	p := projectOf(monorepo(tree{"web/e2e.ts": "spawn('mvn', {cwd: '../api'})"}))
	for _, c := range []struct {
		a, b runner.Check
		want bool
	}{{web, api, true}, {api, web, false}, {python, web, false}, {web, python, false}, {web, lint, true},
		{python, jobs, true}} {
		if got := p.Of(c.a).DependsOn(p.Of(c.b)); got != c.want {
			t.Errorf("%s depends on %s: %v", c.a.Command, c.b.Command, got)
		}
	}
}

func TestWhichModulesOfABuildRun(t *testing.T) {
	pom := func(name, more string) string {
		return "<project>\n<parent><artifactId>all</artifactId></parent>\n<artifactId>" + name + "</artifactId>\n" + more
	}
	files := tree{
		"pom.xml": "<project><artifactId>all</artifactId>\n<modules>\n<module>one</module>\n<module>two</module>\n" +
			"<module>three</module>\n</modules>\n<dependencyManagement>\n<artifactId>x-two</artifactId>\n" +
			"</dependencyManagement>\n</project>",
		"one/pom.xml": pom("x-one", "</project>"), "one/src/A.java": "", "one/rates.csv": "", "shared/rules.xml": "",
		"two/pom.xml":    pom("x-two", "<dependency><artifactId>x-one</artifactId></dependency></project>"),
		"two/src/B.java": "", "two/NOTES.md": "",
		"three/pom.xml": pom("x-three", "</project>"), "three/src/C.java": `read("../one/rates.csv", "../two/NOTES.md")`,
	}
	record := &footprint.Record{}
	for _, dir := range []string{"one", "two", "three"} {
		record.Number(footprint.Key{Kind: footprint.Code, Path: dir, Name: runner.ModuleKey})
	}
	for file, want := range map[string]string{
		"one/src/A.java": "one two", "two/src/B.java": "two", "one/rates.csv": "one three two", "two/NOTES.md": "three",
		"shared/rules.xml": "unexplained", "two/pom.xml": "unexplained",
	} {
		touched, err := Tracer(func(file string) bool { return path.Ext(file) == ".md" })(
			footprint.Change{Record: record, Dir: ".", From: files, To: files, Files: []footprint.Changed{{Path: file}}})
		var got []string
		for key := range touched.Keys {
			got = append(got, key.Path)
		}
		if slices.Sort(got); !touched.Explained[file] {
			got = []string{"unexplained"}
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: %v, %v; want %s", file, got, err, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("join('..', '..') ${a}/../b/*.md \"/\" ..\\x @a/b //..//")
	f.Fuzz(func(t *testing.T, content string) {
		files := monorepo(tree{"web/src/app.ts": content, "web/data": content, "api/pom.xml": content})
		files["web/src/app.ts"] += "\nread('../api/schema.json')"
		if !projectOf(files).Of(web).Has("api/schema.json") && !strings.Contains(content, "\x00") {
			t.Error("the text hides a later line")
		}
	})
}
