//go:build linux

package project

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/project/git"
	"github.com/belay/belay/test/testkit"
)

// linkedID links the project at dir, and returns its id.
func linkedID(t *testing.T, home store.Home, dir string) string {
	t.Helper()
	place, err := Locate(home, dir)
	if err != nil && !errors.Is(err, git.ErrNoRepo) {
		t.Fatal(err)
	}
	p, err := place.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	scope, err := p.Link(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return scope.ID
}

func TestAMoveKeepsTheIDAndACopyDoesNot(t *testing.T) {
	const made, copied = "git init -q a", "git init -q template; cp -a template a"
	for _, c := range []struct{ name, before, after, same, other string }{
		{"renamed", made, "mv a b", "b", ""},
		{"renamed twice", made, "mv a b; mv b c", "c", ""},
		{"a plain folder", "mkdir a", "mv a b", "b", ""},
		{"a plain folder that became a repository", "mkdir a", "mv a b && git init -q b", "b", ""},
		{"to another disk, twice", made, "cp -a a b && rm -rf a; cp -a b c && rm -rf b", "c", ""},
		{"a copy of a template", copied, "mv a b", "b", "template"},
		{"its old name taken", made, "mv a b && git init -q a", "b", "a"},
		{"away while its copy was first seen", made, "cp -a a b && mv a away; mv away a", "a b a b", ""},
		{"a copy beside it", made, "cp -a a b", "a", "b"},
		{"a copy that outlives it", made, "cp -a a b; rm -rf a", "", "b"},
		{"another copy of a template", copied, "rm -rf a && cp -a template b", "", "b"},
		{"another repository", made + " && git init -q c", "rm -rf a && git init -q b", "", "b c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := testkit.NewRepo(t)
			parent := filepath.Dir(r.Dir)
			id := func(name string) string {
				t.Helper()
				return linkedID(t, store.Home(filepath.Join(r.Home, ".belay")), filepath.Join(parent, name))
			}
			// A folder is known by its time of birth, so each step gets a later one.
			run := func(step string) {
				testkit.AwaitFileClock(t, time.Now())
				r.Sh("cd .. && " + step)
			}
			for step := range strings.SplitSeq(c.before, ";") {
				run(step)
			}
			if store.BornAt(parent).IsZero() {
				t.Skip("this file system keeps no times of birth")
			}
			first := id("a")
			for step := range strings.SplitSeq(c.after, ";") {
				run(step)
				if _, err := os.Stat(filepath.Join(parent, "b")); err == nil {
					id("b")
				}
			}
			for name := range strings.FieldsSeq(c.same) {
				if id(name) != first {
					t.Errorf("%s lost its id", name)
				}
			}
			for name := range strings.FieldsSeq(c.other) {
				if id(name) == first {
					t.Errorf("%s took the id", name)
				}
			}
		})
	}
}
