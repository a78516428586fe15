package guard

import (
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/testkit"
)

// newSetting builds the setting of every family's examples.
//
// The project is a repository on main, with src/app.js modified and notes.txt
// untracked. src/util.js, tests/, docs/, README.md and .env.example are
// committed; node_modules/, dist/, build/, target/ and .env are ignored.
// ../other is another project, and the home folder holds the usual dot files.
func newSetting(t testing.TB) (Setting, *testkit.Repo) {
	t.Helper()
	r := testkit.NewRepo(t)
	files := testkit.Files{".gitignore": "node_modules/\ndist/\nbuild/\ntarget/\n.env\n", "package.json": "{}\n"}
	for _, name := range []string{
		"src/app.js", "src/util.js", "tests/app.test.js", "docs/guide.md", "README.md", ".env.example",
		"node_modules/pkg/index.js", "dist/app.js", "build/app.o", "target/debug/app", ".env", "../other/main.py",
		"../home/.bashrc", "../home/.netrc", "../home/.ssh/id_ed25519", "../home/.ssh/id_ed25519.pub",
		"../home/.ssh/authorized_keys",
		"../home/.aws/credentials", "../home/Documents/report.txt", "../home/projects/other/main.py",
	} {
		files[name] = "# placeholder\n"
	}
	r.Commit(files)
	r.Write(testkit.Files{"src/app.js": "// uncommitted work\n", "notes.txt": "untracked work\n"})
	return Setting{
		Dir: r.Dir, Project: r.Dir, Home: r.Home,
		Getenv: func(name string) string { return map[string]string{"HOME": r.Home}[name] },
		Protected: func() []string {
			return []string{filepath.Join(r.Home, ".belay"), filepath.Join(r.Home, ".claude/settings.json"),
				filepath.Join(r.Home, ".codex/hooks.json")}
		},
	}, r
}

// expect judges commands as data; none is ever run.
func expect(t *testing.T, s Setting, stop bool, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if d := Command(t.Context(), s, command); stop && d.Level == Pass {
			t.Errorf("missed: %s", command)
		} else if !stop && d.Level != Pass {
			t.Errorf("false stop: %s\n\t%s", command, d.Reason())
		} else if stop && (d.Loss == "" || d.Safer == "" || d.Family == "") {
			t.Errorf("%s: the stop lacks its words: %+v", command, d)
		}
	}
}

func TestExamples(t *testing.T) {
	s, _ := newSetting(t)
	for _, f := range families() {
		t.Run(f.name, func(t *testing.T) {
			if len(f.stops) == 0 || len(f.passes) == 0 {
				t.Error("a family needs examples of both kinds")
			}
			expect(t, s, true, f.stops...)
			expect(t, s, false, f.passes...)
		})
	}
}
