package git

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

type files = testkit.Files

type fixture struct {
	*testkit.Repo
	t     testing.TB
	store *Store
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newFixture runs a script in a new repository, and opens the one at ../at.
func newFixture(t testing.TB, script, at string) *fixture {
	r := testkit.NewRepo(t)
	t.Setenv("HOME", r.Home)
	t.Setenv("XDG_CONFIG_HOME", r.Home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r.Sh("git config --global protocol.file.allow always; git config --global init.defaultBranch main")
	f := &fixture{Repo: r, t: t}
	f.do(script)
	r.Dir = filepath.Join(r.Dir, "..", at)
	f.store = must(OpenStore(must(Find(r.Dir)), filepath.Join(r.Home, "store")))
	return f
}

// do runs a script in which `w NAME TEXT` writes a file and `c` commits all.
func (f *fixture) do(script string) string {
	f.t.Helper()
	return f.Sh(`set -e
		w() { mkdir -p "$(dirname "./$1")"; printf "$2" >"./$1"; }
		c() { git add -A; git commit -qm work "$@"; }
		` + script)
}

func (f *fixture) snapshot() Tree { return must(f.store.Snapshot(f.t.Context())) }

func (f *fixture) expect(tree Tree, want files) {
	f.t.Helper()
	fsys := must(f.store.FS(f.t.Context(), tree))
	defer fsys.Close()
	got := files{}
	for _, name := range fsys.Files() {
		if data := must(fsys.ReadFile(name)); IsStub(data) {
			got[name] = "stub"
		} else if !strings.HasPrefix(filepath.Base(name), ".git") {
			got[name] = string(data)
		}
	}
	if !maps.Equal(got, want) {
		f.t.Fatalf("tree holds %q, want %q", got, want)
	}
}

const withSubmodule = `git init -q ../lib; (cd ../lib; w l 1; c); w a 1; git submodule -q add ../lib sub; c;`

func TestSnapshot(t *testing.T) {
	for _, tc := range []struct {
		name, script, at, then string
		want                   files
	}{
		{"empty", "", "project", "", files{}},
		{"unborn", "w a 1", "project", "w d/b 2", files{"a": "1", "d/b": "2"}},
		{"same second and size", "w a 1; c", "project", "w a 2", files{"a": "2"}},
		{"tracked but ignored", "w a 1; c; w .gitignore 'a\nb'; w b 1; rm a", "project", "w a 2", files{"a": "2"}},
		{"newly ignored", "w a 1; c; w b 1", "project", "w .gitignore b", files{"a": "1"}},
		{"assume-unchanged", "w a 1; c; git update-index --assume-unchanged a", "project", "w a 2", files{"a": "2"}},
		{"skip-worktree", "w a 1; c; git update-index --skip-worktree a", "project", "w a 2", files{"a": "2"}},
		{"sparse", "w i/a 1; w o/b 1; c; git sparse-checkout set --cone --sparse-index i", "project", "w i/a 2",
			files{"i/a": "2", "o/b": "1"}},
		{"conflict", "w a 1; c; git checkout -qb x; w a 2; c; git checkout -q main; w a 3; c; git merge x || true",
			"project", "w a 4", files{"a": "4"}},
		{"intent to add", "w a 1; git add -N a", "project", "", files{"a": "1"}},
		{"split index", "git config core.splitIndex true; w a 1; w b 1; c", "project", "w a 2", files{"a": "2", "b": "1"}},
		{"sha256", "git init -q --object-format=sha256 ../x; cd ../x; w a 1; c", "x", "w b 2", files{"a": "1", "b": "2"}},
		{"shallow", "w a 0; c; w a 1; c; git clone -q --depth 1 file://$PWD ../x", "x", "w b 2", files{"a": "1", "b": "2"}},
		{"linked worktree", "w a 1; c; git worktree add -q ../x", "x", "w a 2", files{"a": "2"}},
		{"worktree inside", "w a 1; c; git worktree add -q trees/x", "project", "", files{"a": "1"}},
		{"pruned worktree inside", "w a 1; c; git worktree add -q trees/x", "project", "rm -r .git/worktrees",
			files{"a": "1"}},
		{"worktree inside a moved project", "w a 1; c; git worktree add -q trees/x; cp -R . ../x; rm -r .git/worktrees",
			"x", "", files{"a": "1"}},
		{"dirty submodule", withSubmodule, "project", "w sub/l 2; w sub/m 3", files{"a": "1", "sub/l": "2", "sub/m": "3"}},
		{"uninitialised submodule", withSubmodule + "git submodule -q deinit sub", "project", "", files{"a": "1"}},
		{"nested repository", "w a 1; c; git init -q n; w n/b 1", "project", "w n/b 2", files{"a": "1", "n/b": "2"}},
		{"file becomes folder", "w a 1; w d/b 1; c", "project", "rm -r a d; w a/x 2; w d 3", files{"a/x": "2", "d": "3"}},
		{"odd names", "w '한 글' 1; w '*' 1; c", "project", `w '-x' 2; w ':(a)"	
b' 3`, files{"한 글": "1", "*": "1", "-x": "2", ":(a)\"\t\nb": "3"}},
		{"stubs", "w .env A=1; w big 1", "project", "head -c 6000000 /dev/zero >big", files{".env": "stub", "big": "stub"}},
		{"generated", "w a 1; w pom.xml 1", "project",
			"for f in x/node_modules/a e/pyvenv.cfg e/lib/a __pycache__/a t/CACHEDIR.TAG t/d/a target/a; do w $f 1; done",
			files{"a": "1", "pom.xml": "1"}},
		{"user config", `w a 1; c; w .git/hooks/post-index-change '#!/bin/sh\ntouch hooked'; chmod +x .git/hooks/*
			git config core.autocrlf true; git config core.safecrlf true; git config core.ignoreStat true`, "project",
			`w a '2\n'`, files{"a": "2\n"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFixture(t, tc.script, tc.at)
			t.Setenv("GIT_DIR", "/nowhere")
			t.Setenv("GIT_INDEX_FILE", filepath.Join(f.Dir, "inherited"))
			f.snapshot()
			f.do(tc.then)
			const state = "find . ../project -type f -exec cksum {} + | sort"
			before := f.Sh(state)
			tree := f.snapshot()
			f.expect(tree, tc.want)
			if again := f.snapshot(); again != tree || !f.store.Has(t.Context(), tree) {
				t.Errorf("tree %s is incomplete or became %s", tree, again)
			}
			if after := f.Sh(state); after != before {
				t.Errorf("the project changed from\n%s\nto\n%s", before, after)
			}
		})
	}
}

func TestSnapshotMatchesGitAfterRandomSteps(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t, "w a 0; w d/x 0; c", "project")
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"a", "b", "d", "d/x", "d/y", "a/z"}
	for i := range 80 {
		name := names[random.IntN(len(names))]
		write := fmt.Sprintf("rm -rf %s 2>/dev/null || true; test ! -f %[2]s || rm %[2]s; w %[1]s %[3]d", name,
			filepath.Dir(name), i%10)
		steps := []string{write, write, write, "rm -rf " + name + " || true", "git add -A", "c --allow-empty",
			"git checkout -q -- . || true", "git reset -q"}
		step := steps[random.IntN(len(steps))]
		f.do(step)
		want := f.do("export GIT_INDEX_FILE=../plain; rm -f ../plain; git add -A; git write-tree")
		if got := f.snapshot(); string(got)+"\n" != want {
			t.Fatalf("step %d (%s): got %s, want %s", i, step, got, want)
		}
	}
}

// Hard links stand in for a file system on which two spellings name one file.
func TestAnotherSpellingOfAFileIsNotIgnored(t *testing.T) {
	const composed, decomposed = "\ud55c", "\u1112\u1161\u11ab"
	f := newFixture(t, "w Notes.md 1; w Other 1; w "+composed+" 1; c; w .git/info/exclude '*'", "project")
	if exists(filepath.Join(f.Dir, "other")) {
		t.Skip("this file system cannot hold both spellings")
	}
	f.do("ln Notes.md notes.md; ln " + composed + " " + decomposed + "; w other 2")
	if got := must(f.store.Ignored(t.Context())); !slices.Equal(got, []string{"other"}) {
		t.Errorf("ignored: %q", got)
	}
}

func TestSnapshotsAtOnce(t *testing.T) {
	f := newFixture(t, "w a 1; c; w b 2", "project")
	trees := make([]Tree, 6)
	var wg sync.WaitGroup
	for i := range trees {
		wg.Go(func() { trees[i] = must(must(OpenStore(f.store.repo, f.store.dir)).Snapshot(t.Context())) })
	}
	wg.Wait()
	f.do("for i in ../home/store/tmp/index-*; do echo damaged >$i; done")
	for _, tree := range append(trees, f.snapshot()) {
		f.expect(tree, files{"a": "1", "b": "2"})
	}
}

func TestStubFollowsContent(t *testing.T) {
	f := newFixture(t, "w .env A=1", "project")
	first := f.snapshot()
	if f.do("w .env A=2"); f.snapshot() == first {
		t.Error("a changed secret left the snapshot as it was")
	}
	f.do("! GIT_OBJECT_DIRECTORY=../home/store/objects git cat-file -e $(git hash-object .env)")
}

func TestTreeOfCleanCheckout(t *testing.T) {
	for _, script := range []string{"", "w a 1; ln -s a b; chmod +x a; c", withSubmodule,
		withSubmodule + "git submodule -q deinit sub", "w a 1; c; git worktree add -q trees/x; c"} {
		f := newFixture(t, script, "project")
		if got := must(f.store.TreeOf(t.Context(), must(f.store.repo.Head(t.Context())))); got != f.snapshot() {
			t.Errorf("after %q the commit's tree differs from the snapshot", script)
		}
	}
}

func TestDiffPatchOverlay(t *testing.T) {
	f, ctx := newFixture(t, "w m 1; w old moved; w '*' 1; c; git config diff.external false; "+
		"git config diff.noprefix true", "project"), t.Context()
	a := f.snapshot()
	f.do("w m 2; mv old new; rm '*'; w add 3")
	b := f.snapshot()
	var got []string
	for _, c := range must(f.store.Diff(ctx, a, b)) {
		blobs := must(f.store.Blobs(ctx, c.Old, c.New))
		got = append(got, fmt.Sprintf("%c %s>%s %s>%s", c.Kind, c.From, c.Path, blobs[c.Old], blobs[c.New]))
	}
	if want := []string{"D >* 1>", "A >add >3", "M >m 1>2", "R old>new moved>moved"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if patch := must(f.store.Patch(ctx, a, b, "*")); strings.Count(patch, "diff --git") != 1 ||
		!strings.Contains(patch, "--- a/*") {
		t.Errorf("patch of one path:\n%s", patch)
	}
	mixed := must(f.store.Overlay(ctx, b, a, []string{"m", "add"}, map[string][]byte{"d/e": nil}))
	f.expect(mixed, files{"m": "1", "new": "moved", "d/e": ""})
	if err := f.store.CheckoutPaths(ctx, mixed, filepath.Join(f.Home, "out"), []string{"m"}); err != nil ||
		f.Read("../home/out/m") != "1" {
		t.Errorf("checkout: %v", err)
	}
	if _, err := must(f.store.FS(ctx, a)).ReadFile("add"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a missing file: %v", err)
	}
}

func TestExpire(t *testing.T) {
	f, ctx := newFixture(t, "w shared 0", "project"), t.Context()
	var trees []Tree
	for i := range 4 {
		if i == 2 {
			f.do("find ../home/store/objects -type f -exec touch -t 200101010000 {} +")
		}
		f.do(fmt.Sprint("w d/a 1", i))
		trees = append(trees, f.snapshot())
	}
	if err := f.store.Expire(ctx, []Tree{trees[0], Tree(strings.Repeat("1", 40))}, time.Hour); err != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{true, false, true, true} {
		if f.store.Has(ctx, trees[i]) != want {
			t.Errorf("tree %d: want present = %v", i, want)
		}
	}
}

func TestRepo(t *testing.T) {
	f, ctx := newFixture(t, "w d/a 1; c; git checkout -qb x; w b 1; c; "+
		"git remote add origin https://u:p@Example.com/o/r.git", "project"), t.Context()
	r, main := must(Find(filepath.Join(f.Dir, "d"))), strings.TrimSpace(f.Sh("git rev-parse main"))
	if commit, label, err := r.DefaultBase(ctx); commit != main || label != "main" ||
		must(r.Resolve(ctx, "HEAD~")) != main {
		t.Errorf("default base: %s %s %v", commit, label, err)
	}
	for _, ref := range []string{"--all", "", "nope", "HEAD:b", "^HEAD"} {
		if id, err := r.Resolve(ctx, ref); err == nil {
			t.Errorf("%q resolved to %s", ref, id)
		}
	}
	f.Sh("git remote add b git@example.com:o/r; git remote add c ssh://git@example.com:22/o/r.git/; " +
		"git remote add d ../local")
	if got := must(r.Remotes(ctx)); !slices.Equal(got, []string{"example.com/o/r"}) {
		t.Errorf("remotes: %q", got)
	}
	if _, err := Find(f.Home); !errors.Is(err, ErrNoRepo) {
		t.Errorf("outside a repository: %v", err)
	}
}

func FuzzRemoteName(f *testing.F) {
	f.Add("p/a#s@s")
	f.Fuzz(func(t *testing.T, password string) {
		if got := RemoteName("https://user:" + password + "@example.com/o/r"); got != "example.com/o/r" {
			t.Errorf("got %q", got)
		}
	})
}

func BenchmarkSnapshot(b *testing.B) {
	f := newFixture(b, "git config gc.auto 0", "project")
	all := files{}
	for i := range 50_000 {
		all[fmt.Sprintf("src/p%03d/file%d.go", i/100, i)] = fmt.Sprint(i % 1000)
	}
	f.Commit(all)
	// Git rereads a file that was written in the same second as its index.
	testkit.AwaitFileClock(b, time.Now().Truncate(time.Second).Add(time.Second))
	f.Sh("git status")
	f.snapshot()
	var status, snapshot time.Duration
	for i := 0; b.Loop(); i++ {
		if err := os.WriteFile(filepath.Join(f.Dir, "src/p000/file0.go"), fmt.Append(nil, "edit", i), 0o644); err != nil {
			b.Fatal(err)
		}
		start := time.Now()
		f.Sh("git status")
		middle := time.Now()
		f.snapshot()
		status, snapshot = status+middle.Sub(start), snapshot+time.Since(middle)
	}
	b.ReportMetric(float64(snapshot)/float64(status), "x-git-status")
}
