package store

import (
	"bufio"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/test/testkit"
)

var steps = []string{"CREATE TABLE counter (n INTEGER)", "INSERT INTO counter VALUES (0)"}

// TestMain lets the test binary play a process that adds to the counter, once
// or until it is killed.
func TestMain(m *testing.M) {
	role := os.Getenv("STORE_TEST_ROLE")
	if role == "" {
		os.Exit(m.Run())
	}
	db, err := Open(Home(os.Args[1]))
	if err == nil {
		err = db.Migrate("test", steps...)
	}
	for err == nil {
		if err = increment(db); err == nil && role == "once" {
			db.Close()
			return
		} else if err == nil {
			fmt.Println("done")
		}
	}
	panic(err)
}

func increment(db *DB) error {
	return db.Tx(func(tx *sql.Tx) error {
		var n int
		if err := tx.QueryRow("SELECT n FROM counter").Scan(&n); err != nil {
			return err
		}
		_, err := tx.Exec("UPDATE counter SET n = ?", n+1)
		return err
	})
}

func child(h Home, role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], string(h))
	cmd.Env, cmd.Stderr = append(os.Environ(), "STORE_TEST_ROLE="+role), os.Stderr
	return cmd
}

func open(t testing.TB, h Home) *DB {
	t.Helper()
	db, err := Open(h)
	testkit.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	testkit.NoError(t, db.Migrate("test", steps...))
	return db
}

func count(t *testing.T, db *DB) (n int) {
	t.Helper()
	testkit.NoError(t, db.QueryRow("SELECT sum(n) FROM counter").Scan(&n))
	return n
}

func TestTwentyProcessesCreateAndWrite(t *testing.T) {
	h := Home(filepath.Join(t.TempDir(), "new"))
	var all []*exec.Cmd
	for range 20 {
		all = append(all, child(h, "once"))
		testkit.NoError(t, all[len(all)-1].Start())
	}
	for _, cmd := range all {
		testkit.NoError(t, cmd.Wait())
	}
	if n := count(t, open(t, h)); n != 20 {
		t.Errorf("counted %d", n)
	}
}

func TestKillLosesNoAcknowledgedWrite(t *testing.T) {
	h := Home(t.TempDir())
	cmd := child(h, "forever")
	out, err := cmd.StdoutPipe()
	testkit.NoError(t, err)
	testkit.NoError(t, cmd.Start())
	acknowledged := 0
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if acknowledged++; acknowledged == 200 {
			testkit.NoError(t, cmd.Process.Kill())
		}
	}
	_ = cmd.Wait()
	db := open(t, h)
	testkit.NoError(t, db.Sound())
	if n := count(t, db); n < max(200, acknowledged) {
		t.Errorf("%d of %d writes are left", n, acknowledged)
	}
}

func TestOddPathAndPrivateFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no modes, and no ? in a path")
	}
	h := Home(filepath.Join(t.TempDir(), "내 집 ?mode=ro#a%20b"))
	open(t, h)
	for name, want := range map[string]os.FileMode{"": 0o700, "belay.db": 0o600, "belay.db-wal": 0o600} {
		info, err := os.Stat(h.Path(name))
		testkit.NoError(t, err)
		if info.Mode().Perm() != want || info.Size() == 0 {
			t.Errorf("%q: mode %v, size %d", name, info.Mode(), info.Size())
		}
	}
}

func TestNewerOrDamagedStoreIsLeftAlone(t *testing.T) {
	execute := func(statement string) func(*DB) {
		return func(db *DB) { _, err := db.Exec(statement); testkit.NoError(t, err); db.Close() }
	}
	overwrite := func(from int) func(*DB) {
		return func(db *DB) {
			db.Close()
			data, _ := os.ReadFile(db.path)
			copy(data[from:], bytes.Repeat([]byte("junk"), 1024))
			testkit.NoError(t, os.WriteFile(db.path, data, 0o600))
		}
	}
	for name, c := range map[string]struct {
		spoil func(*DB)
		want  error
	}{
		"newer file":    {execute("PRAGMA user_version = 2"), ErrNewer},
		"newer feature": {execute("UPDATE migrations SET steps = 3"), ErrNewer},
		"foreign":       {execute("PRAGMA user_version = 0"), ErrDamaged},
		"header":        {overwrite(0), ErrDamaged},
		"table":         {overwrite(8192), ErrDamaged},
	} {
		h := Home(t.TempDir())
		c.spoil(open(t, h))
		before, _ := os.ReadFile(h.Path("belay.db"))
		db, err := Open(h)
		if err == nil {
			err = errors.Join(db.Migrate("test", steps...), db.Sound(), db.Close())
		}
		after, _ := os.ReadFile(h.Path("belay.db"))
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), "belay.db") || !bytes.Equal(before, after) {
			t.Errorf("%s: got %v; unchanged: %v", name, err, bytes.Equal(before, after))
		}
	}
}

func TestMigrateRunsNewStepsAllOrNone(t *testing.T) {
	db := open(t, Home(t.TempDir()))
	more := []string{steps[0], steps[1], "UPDATE counter SET n = n + 1; UPDATE counter SET n = n + 4"}
	if err := db.Migrate("test", append(more, "nonsense")...); err == nil || count(t, db) != 0 {
		t.Errorf("a failed step gave %v and left %d", err, count(t, db))
	}
	testkit.NoError(t, db.Migrate("test", more...))
	testkit.NoError(t, db.Migrate("test", more...))
	if n := count(t, db); n != 5 {
		t.Errorf("counted %d", n)
	}
}

func TestFindHome(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	for value, want := range map[string]string{"": ".belay", "~/state": "state", filepath.Join(user, "a b"): "a b"} {
		t.Setenv("BELAY_HOME", value)
		if h, err := FindHome(); err != nil || h.Path() != filepath.Join(user, want) {
			t.Errorf("%q: got %q, %v", value, h, err)
		}
	}
	if made, _ := os.ReadDir(user); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestWriteFileKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	t.Chdir(t.TempDir())
	testkit.NoError(t, os.MkdirAll("dotfiles/host", 0o700))
	testkit.NoError(t, os.Symlink("dotfiles/host", "host"))
	testkit.NoError(t, os.Symlink("../real", "host/link")) // dangling, and relative to the real folder
	testkit.NoError(t, WriteFile("host/link", []byte("one"), 0o600))
	testkit.NoError(t, os.Chmod("dotfiles/real", 0o666))
	testkit.NoError(t, WriteFile("host/link", []byte("two"), 0o600))
	data, _ := os.ReadFile("dotfiles/real")
	info, _ := os.Stat("dotfiles/real")
	if entries, _ := os.ReadDir("dotfiles"); string(data) != "two" || info.Mode() != 0o666 || len(entries) != 2 {
		t.Errorf("got %q, %v, %v", data, info.Mode(), entries)
	}
	testkit.NoError(t, os.Symlink("loop", "loop"))
	if WriteFile("loop", nil, 0o600) == nil || WriteFile("dotfiles", nil, 0o600) == nil {
		t.Error("wrote over a loop or a folder")
	}

	for _, modified := range []time.Time{time.Unix(1e9, 0), time.Unix(time.Now().Unix()+3600, 0)} {
		testkit.NoError(t, os.Chtimes("host/link", modified, modified))
		now, _ := os.Stat("host/link")
		if got := ChangedAt(now); got.Before(modified) || got.Before(info.ModTime()) {
			t.Errorf("modified %v gives %v", modified, got)
		}
	}
}

func BenchmarkOpenUseClose(b *testing.B) {
	h := Home(b.TempDir())
	open(b, h).Close()
	for _, name := range []string{"read", "write", "write unsynced"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				db := open(b, h)
				if name == "write unsynced" {
					_, _ = db.Exec("PRAGMA synchronous = OFF")
				}
				if name != "read" {
					testkit.NoError(b, increment(db))
				}
				db.Close()
			}
		})
	}
}
