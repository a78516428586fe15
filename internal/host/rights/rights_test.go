package rights

import (
	"os"
	"path/filepath"
	"testing"
)

func TestShellRights(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "project")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	r := Rights{Dir: dir, Allow: []string{"Bash(git add:*)", "Bash(make lint)"},
		Checks: []string{"go test ./...", "cd web && npm test", "uv run pytest -q", "rm -rf out && make all",
			"ruff check test"}}
	for want, lines := range map[bool][]string{
		true: {"go test ./... -v 2>&1 | tail -5", "go test -run '^TestA$' ./a",
			"cd web && npx jest --runTestsByPath a.js -t '^a$'",
			"uv run pytest 'a.py::b[1]'", "rm -rf out && make all", "git add", "git add a && git diff", "make lint",
			"grep -rn '/api/x' . 2>/dev/null", "sed -n 1,20p a.go", `find . -name "*.go"`},
		false: {"", "go run .", "go test ./... && touch a", "go test $(touch a)", "go test ./... > a", "go test ./... &",
			"A=b go test ./...",
			"rm -rf out src", "git addx", "git push", "make lint install", "cd .. && go test ./...", "ls ..", "cat $A",
			"npx other",
			"sed -n 1p -i a", "sort -ro a a", "find . -delete", "git diff --output=a", "for a in b; do ls; done", "ls '"},
	} {
		for _, line := range lines {
			if r.Shell(line, dir) != want {
				t.Errorf("%q: want %v", line, want)
			}
		}
	}
}

func TestEditRights(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	for link, to := range map[string]string{"out": out, "dangling": filepath.Join(out, "new")} {
		if err := os.Symlink(to, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	r := Rights{Dir: dir, Allow: []string{"Edit(.claude/skills/**)", "Edit(/" + filepath.ToSlash(out) + "/docs/**)"}}
	for path, want := range map[string]bool{
		"새 폴더/a.go": true, ".claude/skills/a/SKILL.md": true, "out/docs/a": true,
		"../a": false, "out/a": false, "dangling": false, ".git/config": false, ".Claude/settings.json": false,
	} {
		if r.Edit(Absolute(dir, path)) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func FuzzCalls(f *testing.F) {
	f.Add("A=b go test 'x' 2>&1 | tail")
	f.Add("a[1]=b; c=(d); >x")
	f.Fuzz(func(t *testing.T, line string) {
		if (Rights{Dir: "/"}).Command(line) {
			t.Errorf("%q is allowed without a rule", line)
		}
	})
}
