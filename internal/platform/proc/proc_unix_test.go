//go:build unix

package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary play the processes that the tests need.
func TestMain(m *testing.M) {
	switch os.Getenv("PROC_TEST_ROLE") {
	case "":
		os.Exit(m.Run())
	case "parent":
		_, _ = Run(context.Background(), Cmd{Argv: Shell(os.Args[1])})
	case "patient":
		ctx, _, _ := TakeOver(context.Background(), "watch")
		_, _ = Run(ctx, Cmd{Argv: Shell(os.Args[1]), Patience: time.Minute})
	case "daemon": // leaves a detached orphan that holds our output
		cmd := exec.Command("sh", "-c", `trap '' TERM; echo $$ > daemon.pid; exec sleep 300`)
		cmd.Stdout = os.Stdout
		Detach(cmd)
		_ = cmd.Start()
	case "ancestors":
		for _, a := range Ancestors() {
			if slices.Contains(a.Env, "MARK=here") {
				os.Stdout.WriteString(a.Args[len(a.Args)-1] + "\n")
			}
		}
	}
}

const (
	daemon = `PROC_TEST_ROLE=daemon "$SELF"; until [ -s daemon.pid ]; do sleep 0.01; done; `
	// family starts an orphan in another session, a child that ignores TERM, and one that cleans up.
	family = daemon + `
sh -c 'trap "" TERM; echo $$ > stubborn.pid; exec sleep 300' &
sh -c 'trap "echo > cleaned; exit" TERM; echo $$ > polite.pid; while :; do sleep 0.05; done' &
wait`
)

func environment(t *testing.T, more ...string) []string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return append(append(os.Environ(), "SELF="+self), more...)
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ok(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func pidOf(t *testing.T, dir, name string) (pid int) {
	t.Helper()
	eventually(t, name+" starts", func() bool {
		data, _ := os.ReadFile(filepath.Join(dir, name+".pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid > 0
	})
	t.Cleanup(func() {
		if alive(pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	return pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

// familyEnds waits for the family to start, calls end, and checks that none is left.
func familyEnds(t *testing.T, dir string, end func()) {
	t.Helper()
	pids := []int{pidOf(t, dir, "stubborn"), pidOf(t, dir, "polite")}
	if pid := pidOf(t, dir, "daemon"); runtime.GOOS == "linux" {
		pids = append(pids, pid)
	}
	if !alive(pids[0]) {
		t.Fatal("the family ended early")
	}
	end()
	eventually(t, "all descendants end", func() bool { return !slices.ContainsFunc(pids, alive) })
	if _, err := os.Stat(filepath.Join(dir, "cleaned")); err != nil {
		t.Error("no chance to clean up:", err)
	}
}

func TestCancelEndsEveryDescendant(t *testing.T) {
	t.Parallel()
	dir, env := t.TempDir(), environment(t)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := Run(ctx, Cmd{Argv: Shell(family), Dir: dir, Env: env, Stdout: io.Discard})
		done <- err
	}()
	familyEnds(t, dir, func() {
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestDeathOfTheCallerEndsEveryDescendant(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		parent := exec.Command(os.Args[0], family)
		parent.Path, _ = os.Executable()
		parent.Dir, parent.Env = t.TempDir(), environment(t, "PROC_TEST_ROLE=parent")
		Detach(parent)
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		familyEnds(t, parent.Dir, func() {
			_ = syscall.Kill(-parent.Process.Pid, sig) // the whole group, as a host does
			_ = parent.Wait()
		})
	}
}

func TestASuccessorWaitsForTheCommandOfAKilledCaller(t *testing.T) {
	t.Parallel()
	parent := exec.Command(os.Args[0], `echo $$ > sh.pid; until [ -e go ]; do sleep 0.01; done; echo > finished`)
	parent.Path, _ = os.Executable()
	dir := t.TempDir()
	parent.Dir, parent.Env = dir, environment(t, "PROC_TEST_ROLE=patient")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pidOf(t, dir, "sh")
	_ = parent.Process.Kill()
	_ = parent.Wait()

	soon, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, _, err := TakeOver(soon, filepath.Join(dir, "watch")); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("while the command ran, got %v", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, release, err := TakeOver(t.Context(), filepath.Join(dir, "watch"))
	if err != nil {
		t.Fatal(err)
	}
	release()
	if _, err := os.Stat(filepath.Join(dir, "finished")); err != nil {
		t.Error("it was not left to finish:", err)
	}
}

func TestADaemonKeepsNoSuccessorWaiting(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, release, err := TakeOver(t.Context(), filepath.Join(dir, "watch"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Run(ctx, Cmd{Argv: Shell(daemon), Dir: dir, Env: environment(t)}); err != nil {
		t.Fatal(err)
	}
	release()
	pid := pidOf(t, dir, "daemon")
	if _, release, err = TakeOver(t.Context(), filepath.Join(dir, "watch")); err != nil || !alive(pid) {
		t.Fatalf("got %v, daemon alive: %v", err, alive(pid))
	}
	release()
}

func TestPatienceRunsOut(t *testing.T) {
	t.Parallel()
	exit, err := Run(t.Context(),
		Cmd{Argv: Shell("sleep 300"), Timeout: time.Millisecond, Patience: 50 * time.Millisecond})
	if err != nil || !exit.TimedOut {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestTimeoutIsNeverExitZero(t *testing.T) {
	t.Parallel()
	exit, err := Run(t.Context(),
		Cmd{Argv: Shell(`trap 'exit 0' TERM; sleep 300 & wait`), Timeout: 200 * time.Millisecond})
	if err != nil || !exit.TimedOut || exit.Code == 0 {
		t.Errorf("got %+v, %v", exit, err)
	}
}

type slowWriter struct{ n int }

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(strayWait + 100*time.Millisecond)
	w.n += len(p)
	return len(p), nil
}

func TestNormalExitEndsTheGroupSparesDaemonsAndKeepsOutput(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), &slowWriter{}
	script := daemon + `sleep 300 & echo $! > left.pid; head -c 70000 /dev/zero; exit 3`
	exit, err := Run(t.Context(), Cmd{Argv: Shell(script), Dir: dir, Env: environment(t), Stdout: out})
	if err != nil || exit != (Exit{Code: 3}) || out.n != 70000 {
		t.Errorf("got %+v, %v, %d bytes", exit, err, out.n)
	}
	if left, daemon := alive(pidOf(t, dir, "left")), alive(pidOf(t, dir, "daemon")); left || !daemon {
		t.Errorf("alive: group member %v, daemon %v", left, daemon)
	}
}

func TestStreamsAndExitCodes(t *testing.T) {
	for _, c := range []struct {
		script, want string
		code         int
	}{
		{`cat; echo b >&2; echo c`, "a\nb\nc\n", 0},
		{`kill -9 $$`, "", 137},
		{`kill 0; sleep 300`, "", 143},
		{`kill -9 $PPID; sleep 300`, "", 137},
		{`{ true <&3 || true >&4 || true <&5 || echo closed; } 2>/dev/null`, "closed\n", 0},
	} {
		var out bytes.Buffer
		if strings.Contains(c.script, "PPID") {
			c.script = "sleep 0.3; " + c.script // the keeper reports the start first
		}
		exit, err := Run(t.Context(), Cmd{Argv: Shell(c.script), Stdin: strings.NewReader("a\n"), Stdout: &out, Stderr: &out})
		if err != nil || exit.Code != c.code || out.String() != c.want {
			t.Errorf("%s: got %+v, %v, %q", c.script, exit, err, &out)
		}
	}
}

func TestBlockedInputAndFailingOutputDoNotHang(t *testing.T) {
	never, w := io.Pipe()
	defer w.Close()
	r, broken := io.Pipe()
	r.Close()
	if exit, err := Run(t.Context(),
		Cmd{Argv: Shell("head -c 3000000 /dev/zero"), Stdin: never, Stdout: broken}); err != nil || exit.Code != 0 {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestProgramLookup(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"tool": "#!/bin/sh\nexit 7\n", "orphan": "#!/no/interpreter\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		program, path string
		want          error
	}{
		{"tool", "/nowhere:" + dir, nil},
		{"./tool", "", nil},
		{"tool", ".", exec.ErrNotFound},
		{"sh", dir, exec.ErrNotFound},
		{"./missing", dir, exec.ErrNotFound},
		{"orphan", dir, os.ErrNotExist},
	} {
		exit, err := Run(t.Context(), Cmd{Argv: []string{c.program}, Dir: dir, Env: []string{"PATH=/bin", "PATH=" + c.path}})
		if !errors.Is(err, c.want) || err == nil && exit.Code != 7 {
			t.Errorf("%s on %q: got %+v, %v", c.program, c.path, exit, err)
		}
	}
}

func TestAncestors(t *testing.T) {
	cmd := exec.Command("sh", "-c", `sh -c 'PROC_TEST_ROLE=ancestors "$SELF"; :' inner; :`, "outer")
	cmd.Env = environment(t, "MARK=here")
	if out, err := cmd.Output(); err != nil || string(out) != "inner\nouter\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := Lock(t.Context(), path, func() { t.Error("waited for a free lock") })
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Lock(ctx, path, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("a held lock gave %v", err)
	}
	if unlock, err = Lock(t.Context(), path, unlock); err != nil {
		t.Fatal(err)
	}
	unlock()
}

func BenchmarkKeeper(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			_ = exec.Command("true").Run()
		}
	})
	b.Run("kept", func(b *testing.B) {
		for b.Loop() {
			_, _ = Run(b.Context(), Cmd{Argv: []string{"true"}})
		}
	})
}
