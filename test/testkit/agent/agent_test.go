package agent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay/test/testkit"
)

func TestTurnsReachTheClient(t *testing.T) {
	Each(t, func(t *testing.T, a *Agent) {
		t.Parallel()
		a.Repo.Commit(testkit.Files{"old.txt": "old\n"})
		between := make(chan error, 1)
		got := a.Run("Work",
			Write("sub/new file.txt", "one\n\ntwo\n"),
			Write("old.txt", "replaced\n"),
			Shell("echo $((6*7))-heard > shell.txt; cat shell.txt; touch ~/escaped").Before(func() {
				_, err := os.Stat(filepath.Join(a.Dir, "sub", "new file.txt"))
				between <- err
			}),
			Say("finished"))
		if got.Exit != 0 || len(got.Requests) != 4 || got.Unused != 0 || got.FirstHeard("42-heard") != 3 {
			t.Fatalf("exit %d, %d requests, heard at %d\n%s\n%s", got.Exit, len(got.Requests), got.FirstHeard("42-heard"),
				got.Stdout, got.Stderr)
		}
		if err := <-between; err != nil {
			t.Error(err)
		}
		if content := a.Repo.Read("sub/new file.txt") + a.Repo.Read("old.txt"); content != "one\n\ntwo\nreplaced\n" {
			t.Errorf("wrote %q\n%s", content, got.Stdout)
		}
		if _, err := os.Stat(filepath.Join(a.Repo.Home, "escaped")); (err == nil) != (a.Host == "claude") {
			t.Errorf("only Codex's sandbox keeps the shell out of home, got %v", err)
		}

		a.FullAccess = true
		again := a.Resume("Commit", Shell("git add -A && git commit -qm second"), Error(400))
		if again.Session != got.Session || again.FirstHeard("42-heard") != 0 || again.Exit != 1 {
			t.Errorf("session %q after %q, exit %d\n%s\n%s", again.Session, got.Session, again.Exit, again.Stdout, again.Stderr)
		}
		if subject := a.Repo.Sh("git log -1 --format=%s"); subject != "second\n" {
			t.Errorf("last commit is %q", subject)
		}
	})
}
