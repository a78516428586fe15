// Package testkit gives tests real parts to work with: a git repository, a
// home folder and an environment of their own, and the belay binary.
// Only tests import it.
package testkit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Missing skips the test for want of something, or fails it under .ci/run,
// which installs everything.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("BELAY_CI") == "1" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing", what)
}

// Slow leaves a test out of `go test -short`. Call it in a test that takes more than about a second of CPU.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// quickPrograms start in milliseconds. A test that needs any other program is [Slow].
var quickPrograms = []string{"bash", "curl", "go", "groff", "make", "node", "od", "python3", "sh", "tar", "tmux"}

// Need requires programs on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if !slices.Contains(quickPrograms, program) {
			Slow(t)
		}
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program)
		}
	}
}

// Shared returns the path of third-party test data, which lives beside the
// checkout and not in it. The test is skipped without it.
func Shared(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(ModuleRoot(), "..", "shared", rel)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("no third-party data at %s", path)
	}
	return path
}

// ModuleRoot is the folder of belay's go.mod.
func ModuleRoot() string { return moduleRoot }

// A test starts in its package's folder, and may leave it later.
var moduleRoot = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Binary builds belay as it is released and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// One path per checkout lets the go command skip the link when nothing changed.
// Packages are tested at once, so they take turns: the first links, and the others find the binary up to date.
var build = sync.OnceValues(func() (string, error) {
	if err := dependOnSources(); err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(ModuleRoot()))
	dir := filepath.Join(cache, "belay-test", hex.EncodeToString(sum[:6])) + string(filepath.Separator)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", dir, "./cmd/belay")
	cmd.Dir, cmd.Env = ModuleRoot(), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building belay: %w\n%s", err, out)
	}
	return exec.LookPath(filepath.Join(dir, "belay"))
})

// dependOnSources lists the folders that the binary is built from. `go test` reuses a result until a file or folder
// that the test opened changes, and it does not see what `go build` opens.
func dependOnSources() error {
	for _, name := range []string{"go.mod", "cmd/belay", "internal"} {
		err := filepath.WalkDir(filepath.Join(ModuleRoot(), name), func(_ string, _ fs.DirEntry, err error) error {
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// toolEnv lets toolchains find their installs and caches from a scratch home.
var toolEnv = sync.OnceValue(func() []string {
	env := []string{"GOPROXY=off", "GOTOOLCHAIN=local"}
	out, _ := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if dirs := strings.Split(strings.TrimSpace(string(out)), "\n"); len(dirs) == 2 {
		env = append(env, "GOCACHE="+dirs[0], "GOMODCACHE="+dirs[1])
	}
	if home, err := os.UserHomeDir(); err == nil {
		env = append(env, "RUSTUP_HOME="+filepath.Join(home, ".rustup"))
	}
	return env
})
