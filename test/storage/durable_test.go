//go:build linux

package storage_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

var logSync = regexp.MustCompile(`sync\(\d+<[^>]*belay\.db-wal>`)

// traced runs belay, and returns the system calls by which it wrote to the database, renamed or waited for the disk.
func traced(w *scenario.World, stdin string, args ...string) string {
	w.T.Helper()
	file := filepath.Join(w.T.TempDir(), "calls")
	cmd := w.Command("strace", append([]string{"-fy", "--seccomp-bpf", "-s", "5000", "-o", file,
		"-e", "trace=/^(pwrite64|fsync|fdatasync|rename.*)$", w.Exe}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		w.T.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(testkit.Must(os.ReadFile(file)))
}

// after returns the calls that follow the first one with the given words.
func after(t *testing.T, calls, words string) string {
	t.Helper()
	_, rest, found := strings.Cut(calls, words)
	if !found {
		t.Errorf("no call has %q", words)
	}
	return rest
}

func TestAcknowledgedWritesWaitForTheDisk(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "strace")
	w := scenario.NewWorld(t, scenario.ShShop)
	chat := w.Chat("one")
	chat.Send("Stop", scenario.Fields{})
	// The last process to close the database syncs it anyway, so one stays, as an MCP server does.
	db := testkit.Must(store.Open(store.Home(filepath.Join(w.Home, ".belay"))))
	defer db.Close()
	waits := func(words string, args ...string) string {
		t.Helper()
		calls := traced(w, "", args...)
		if !logSync.MatchString(after(t, calls, words)) {
			t.Errorf("%v does not wait for the disk", args)
		}
		return calls
	}
	id := w.Remembered("Invoices are mailed on Fridays")
	waits("quokka", "remember", "The host is quokka")
	waits("wombat", "memory", "confirm", id, "--verified-by", "wombat")
	waits("haiku", "rule", "add", "Answer in haiku")
	rows := filepath.Join(t.TempDir(), "rows.jsonl")
	testkit.NoError(t, os.WriteFile(rows, []byte(`{"text":"Otters like coffee"}`), 0o600))
	waits("Otters", "import", rows, "--yes")
	old := t.TempDir()
	testkit.NoError(t, os.MkdirAll(filepath.Join(old, ".forge/retro"), 0o700))
	testkit.NoError(t, os.WriteFile(filepath.Join(old, ".forge/retro/a.md"), []byte("Badgers like tea\n"), 0o600))
	waits("Badgers", "import", old, "--yes")

	w.Write(testkit.Files{".belay/tasks/levy.md": "# Levy\n- The levy stays ::keeps tax\n"})
	waits("The levy stays", "approve", "levy", "--yes")
	w.Belay(0, "task", "start", "levy")
	sealing := waits("1. verified", "task", "done")
	if !regexp.MustCompile(`fsync\(\d+<[^>]*/\.belay/done>`).MatchString(after(t, sealing, `/done/levy.md"`)) {
		t.Error("the move into done/ does not wait for the disk")
	}

	prompt := chat.Payload("UserPromptSubmit", scenario.Fields{"prompt": "Where does the pelican live?"})
	if logSync.MatchString(after(t, traced(w, prompt, "hook", "claude"), "pelican live")) {
		t.Error("a hook waits for the disk")
	}
}
