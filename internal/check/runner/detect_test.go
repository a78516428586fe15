package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	const (
		pyTest = "def test_a(): pass\n"
		jest   = `{"scripts": {"test": "jest"}}`
	)
	workspace := func(script string) treeOf {
		return treeOf{
			"package.json": `{"workspaces": ["packages/*"], "scripts": {"test": "` + script +
				`", "all": "npm test --workspaces"}}`,
			"packages/a/package.json": `{"name": "@shop/a", "scripts": {"test": "jest"}}`, "packages/a/a.test.js": "",
			"packages/b/package.json": jest, "packages/b/b.test.js": "",
		}
	}
	for name, tc := range map[string]struct {
		tree treeOf
		want []string
	}{
		"no tests": {treeOf{"go.mod": "", "a.go": "", "pyproject.toml": "", "a.py": "", "package.json": jest,
			"test_data.py": "x = 1"}, nil},
		"go modules": {treeOf{"go.mod": "", "a_test.go": "", "-b/go.mod": "", "-b/b_test.go": "", "c/go.mod": "",
			"testdata/go.mod": "", "testdata/a_test.go": "", "examples/x/go.mod": "", "examples/x/a_test.go": ""},
			[]string{"go: go test ./...", "-b:go: go test ./..."}},
		"go.work": {treeOf{"go.work": "\ufeffuse (\r\n\t./users // ours\r\n)\r\n", "users/go.mod": "",
			"users/a_test.go": "", "b/go.mod": "", "b/b_test.go": ""},
			[]string{"b:go: GOWORK=off go test ./...", "users:go: go test ./..."}},
		"python packages": {treeOf{
			"tests/test_a.py":        pyTest,
			"tests/requirements.txt": "",
			"my lib/pyproject.toml":  "",
			"my lib/test_b.py":       pyTest,
		},
			[]string{"pytest: .venv/bin/python -m pytest '--ignore=my lib'", "my lib:pytest: ../.venv/bin/python -m pytest"}},
		"testpaths": {treeOf{"pytest.ini": "[pytest]\ntestpaths = libs/*/tests\n", "libs/a/pyproject.toml": "",
			"libs/a/tests/test_b.py": pyTest},
			[]string{"pytest: .venv/bin/python -m pytest"}},
		"unittest that pytest would miss": {treeOf{"tests.py": unittestShop},
			[]string{"unittest: .venv/bin/python -m unittest discover"}},
		"placeholder": {treeOf{
			"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`,
		}, nil},
		"no script": {treeOf{"a.test.mjs": "import test from 'node:test'"},
			[]string{"node: node --test"}},
		"no script, odd name": {treeOf{"tests/a.mjs": "import test from 'node:test'"},
			[]string{"node: node --test ./tests/a.mjs"}},
		"only a dependency": {treeOf{
			"package.json": `{"devDependencies": {"vitest": "3"}}`, "a.test.ts": "",
		}, []string{"vitest: npx vitest run"}},
		"watcher": {treeOf{
			"package.json": `{"scripts": {"test": "nodemon -x mocha", "test:ci": "mocha"}}`, "test/a.js": "",
		}, []string{"npm: npm run test:ci"}},
		"damaged package.json": {treeOf{"package.json": `{"scripts": {"test": "jest",}}`, "a.test.js": ""},
			[]string{"npm: npm test"}},
		"pnpm": {treeOf{
			"pnpm-lock.yaml": "", "web/package.json": "\ufeff" + jest, "web/a.test.js": "",
		}, []string{"web:pnpm: pnpm test"}},
		"yarn": {treeOf{"yarn.lock": "", "package.json": jest, "a.test.js": ""},
			[]string{"yarn: yarn test"}},
		"workspaces on their own":     {workspace(""), []string{"packages/a:npm: npm test", "packages/b:npm: npm test"}},
		"workspaces through the root": {workspace("npm run all"), []string{"npm: npm test"}},
		"workspaces swept by jest":    {workspace("jest"), []string{"npm: npm test"}},
		"one workspace through the root": {workspace("npm test -w @shop/a"),
			[]string{"npm: npm test", "packages/b:npm: npm test"}},
		"another runner inside": {treeOf{
			"package.json":     `{"scripts": {"test": "mocha"}}`,
			"test/a.js":        "",
			"web/package.json": jest,
			"web/a.test.js":    "",
		},
			[]string{"npm: npm test", "web:npm: npm test"}},
		"make":          {treeOf{"Makefile": "all test: a\n\t./t.sh\n"}, []string{"make: make test"}},
		"make variable": {treeOf{"Makefile": "test := 1\n.PHONY: test\n"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			if err := os.MkdirAll(filepath.Join(root, ".venv/lib/python3.12/site-packages/pytest"), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(root, ".venv/pyvenv.cfg"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, c := range Detect(tc.tree, root) {
				got = append(got, c.Name+": "+c.Command)
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(tc.want, "\n"))
			}
		})
	}
}
