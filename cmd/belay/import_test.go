//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/migrate"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/testkit"
)

func TestImportKeepsClaimsApartAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	const plan = "\ufeff<!-- forge-slug: pay-1of2 -->\r\n<!-- part: 1/2 -->\r\n<!-- tdd: on -->\r\n# Pay\r\n## Goal\r\nUse ::before here\r\n```\r\n"
	w := newWorld(t, files{
		".forge/backlog/a.md":                     plan,
		".forge/branch/x/y/backlog/b.md":          "<!-- forge-slug: pay-2of2 -->\n<!-- part: 2/2 -->\n<!-- tdd: on -->\n# 환불\n- [ ] S1. 두 번 환불되지 않는다\n",
		".forge/done/260101-101010-old/plan.md":   "# Old\n- [ ] S1. It works\n",
		".forge/done/260101-101010-old/STATUS.md": "verified: yes\n",
		".forge/retro/260101-101010-old.md":       "Lock the row first. ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5\n",
		".gbc/defers.json":                        `[{"item": "cut`,
		".gbc/api-key":                            "hunter2",
		".planning/gate-cmd":                      "make old\n",
		".planning/e2e-gate-cmd":                  "make e2e\n",
		".planning/tasks.json":                    `{"tasks": [{"id": "T-01", "title": "Count", "acceptance": ["It counts"], "passes": true, "owner": "x"}]}`,
		".belay/config.toml":                      "test = \"echo mine\"\n",
	})
	w.belay(0, "init", "--yes")
	before := w.State()
	contains(t, w.belay(2, "import", "."), "defers.json: is damaged", "api-key: keys never come in", "tasks.owner", "test is set already", "--yes")
	if w.State() != before {
		t.Fatal("the preview changed the project")
	}
	w.belay(1, "import", ".", "--yes")
	w.isIn("pay-1of2", task.Planned)
	w.isIn("t-01-count", task.Claimed)
	contains(t, w.Read(".belay/tasks/pay-2of2.md"), "needs: [pay-1of2]", "않는다 ::test")
	contains(t, w.Read(".belay/done/old.md"), "is a claim", "Lock the row first. [masked]")
	contains(t, w.Read(".belay/config.toml"), "echo mine", "make e2e")
	contains(t, w.belay(0, "approve"), "make e2e", "pay-1of2")
	w.Sh("git diff --exit-code .forge .gbc .planning && rm .belay/tasks/pay-1of2.md && mv .belay/tasks/pay-2of2.md .belay/done/renamed.md")
	contains(t, w.belay(1, "import", ".", "--yes"), "0 added")
}

func TestImportAccountsForEverySample(t *testing.T) {
	t.Parallel()
	for tool, items := range map[string]int{"forge": 15, "gbc": 6, "floop": 7, "forgen": 7} {
		folder := testkit.Shared(t, "formats/"+tool)
		w := newWorld(t, files{"a.txt": "a"})
		done := decode[migrate.Result](t, w.run("", "import", folder, "--yes", "--json").stdout)
		if done.Added != items || done.Failed+done.Unreadable > 0 {
			t.Errorf("%s: %d added, want %d; %d failed, %d unreadable", tool, done.Added, items, done.Failed, done.Unreadable)
		}
		listed := map[string]bool{}
		for _, f := range done.Files {
			listed[f.Path] = true
		}
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() && !listed[name] && filepath.Ext(name) != ".gz" {
				t.Errorf("%s is not accounted for", name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		contains(t, w.belay(0, "import", folder), "0 added")
	}
}
