//go:build unix

package space

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/belay/belay/internal/platform/proc"
	"github.com/belay/belay/internal/platform/store"
)

// plant makes a file that was last written days ago, as were its folders up to root.
func plant(t *testing.T, root, name string, size int64, days time.Duration) {
	t.Helper()
	path, at := filepath.Join(root, name), time.Now().Add(-days*day)
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, noise(size), 0o600))
	for ; path != root; path = filepath.Dir(path) {
		err = errors.Join(err, os.Chtimes(path, at, at))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// noise takes its full size on a file system that compresses.
func noise(size int64) []byte {
	data := make([]byte, size)
	rand.Read(data)
	return data
}

// bound is the max_disk of scratchHome.
const bound = 2e6

func sweptTo(t *testing.T, home store.Home, root string, stays map[string]bool) {
	t.Helper()
	if err := errors.Join(sweep(home), fit(home, "", 0)); err != nil {
		t.Fatal(err)
	}
	for name, want := range stays {
		if _, err := os.Lstat(filepath.Join(root, name)); errors.Is(err, fs.ErrNotExist) == want {
			t.Errorf("%s: should stay is %v, got %v", name, want, err)
		}
	}
}

func scratchHome(t *testing.T) store.Home {
	home := store.Home(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	if err := os.WriteFile(home.Path("config.toml"), []byte(`max_disk = "2MB"`), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestTheSandboxsCachesAreBounded(t *testing.T) {
	home := scratchHome(t)
	cache := home.Path("sandbox-cache")
	plant(t, cache, "uv/wheels/a/b", bound*3/4, 2)
	plant(t, cache, "go/00/a", bound/2, 0)
	plant(t, cache, "unused/a", 1, 31)
	plant(t, cache, "tmp/old/a", 1, 8)
	unlock, err := proc.Lock(context.Background(), home.Path("worktrees", "a", "lock"), nil)
	if err = errors.Join(err, os.Chmod(filepath.Join(cache, "uv/wheels/a"), 0o500)); err != nil {
		t.Fatal(err)
	}
	sweptTo(t, home, cache, map[string]bool{"uv": true, "unused": true})
	unlock()
	sweptTo(t, home, cache, map[string]bool{"uv": false, "go": true, "unused": false, "tmp/old": false})
	plant(t, cache, "lately/deep/down/new", 1, 29)
	plant(t, cache, "lately/deep/old", 1, 40)
	plant(t, cache, "tmp/new/a", 1, 6)
	sweptTo(t, home, cache, map[string]bool{"lately/deep/old": true, "tmp/new": true})
	if left, _ := filepath.Glob(home.Path(store.PartialPrefix + "*")); left != nil {
		t.Errorf("left %q", left)
	}
}

func TestASweepFollowsNoLinkThatACheckLeft(t *testing.T) {
	home, own := scratchHome(t), t.TempDir()
	plant(t, own, "thesis/draft", 2*bound, 100)
	cache, err := home.Dir("sandbox-cache")
	if err = errors.Join(err, os.Symlink(own, cache+"/tmp"), os.Symlink(own, cache+"/uv")); err != nil {
		t.Fatal(err)
	}
	sweptTo(t, home, own, map[string]bool{"thesis/draft": true})
}

func TestWhatKilledProcessesLeftIsSwept(t *testing.T) {
	home := scratchHome(t)
	stays := map[string]bool{
		"belay-told-0123456789abcdef": false, "belay-untracked-0123456789abcdef": false,
		"belay-judge-2696624977/project/a": false, "belay-demo-696624977/a": false,
		"belay-demo-2026/a": true, "belay-judge-notes": true, "belay-told-me": true, "belay-fixture/a": true,
	}
	for name := range stays {
		plant(t, os.TempDir(), name, 0, 8)
	}
	plant(t, os.TempDir(), "belay-judge-1234567/a", 0, 6)
	stays["belay-judge-1234567/a"] = true
	sweptTo(t, home, os.TempDir(), stays)
}

func TestNothingStaysOfAWorktreeThatIsGone(t *testing.T) {
	home := scratchHome(t)
	stays := map[string]bool{"worktrees/gone/watch": false, "beside/codex-gone": false, "offers/gone": false,
		"beside/codex": true, "beside/codex-kept": true}
	for name := range stays {
		plant(t, home.Path(), name, 0, 31)
	}
	plant(t, home.Path(), "worktrees/kept/watch", 0, 1)
	sweptTo(t, home, home.Path(), stays)

	// A drive removes the folders of its own worktrees.
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`INSERT INTO verdict_state VALUES ('driven', '{}'), ('kept', '{}')`); err != nil {
		t.Fatal(err)
	}
	var left string
	if err := errors.Join(sweep(home),
		db.QueryRow(`SELECT group_concat(worktree) FROM verdict_state`).Scan(&left)); err != nil || left != "kept" {
		t.Errorf("states of %q: %v", left, err)
	}
}
